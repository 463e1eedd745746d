"""From a developer's settings to a brain. Every mistake in them is raised here, at start-up."""

import inspect
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_args

from supafone_sidecar.audit.location import Default, Where, open_store
from supafone_sidecar.audit.store import DEFAULT_TENANT, Store
from supafone_sidecar.audit.writer import Discarder, Writer
from supafone_sidecar.config.loading import load_settings
from supafone_sidecar.config.scenarios import (
    BUNDLED,
    ScenarioSource,
    bundled_scenario,
    load_scenario,
)
from supafone_sidecar.core.reflex import Reflex
from supafone_sidecar.live.adapter import adapter_for
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.callbacks import check_function
from supafone_sidecar.live.calls.host import Host, Limits, Reviewer, When
from supafone_sidecar.live.calls.setups import check_reflex_names, with_reasoner, with_runtime
from supafone_sidecar.live.calls.transform import Transform, TransformRunner
from supafone_sidecar.live.delivery.notices import Callback
from supafone_sidecar.live.remote.client import Remote
from supafone_sidecar.live.warm_up import begin_loading, load_unless_on_a_loop
from supafone_sidecar.nlu.corrections import corrector_for
from supafone_sidecar.reasoner import reasoner_for
from supafone_sidecar.redaction.redactor import Redact
from supafone_sidecar.reflexes import with_built_in
from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.settings import unknown
from supafone_sidecar.schema.setup import Mode, Setup
from supafone_sidecar.schema.tools import ToolSpec

ContractSource = DirectiveContract | Mapping[str, Any] | str | os.PathLike[str] | None


def supercharge(
    agent: Any = None,
    *,
    scenario: ScenarioSource = None,
    directive_contract: ContractSource = None,
    directive_transform: Transform | None = None,
    llm: Any = None,
    reason: When = "every_turn",
    audit: Where = Default.FILE,
    redact: Redact | None = None,
    mode: Mode = "apply",
    tools: Iterable[ToolSpec | Mapping[str, Any] | str] = (),
    reflexes: Sequence[type[Reflex]] = (),
    on_directive: Callback | None = None,
    on_finding: Callback | None = None,
    on_report: Callback | None = None,
    limits: Limits | None = None,
    remote: Remote | str | None = None,
    runtime: str | None = None,
    call_id: str | None = None,
    **attach_options: Any,
) -> Brain:
    """Supervise `agent`: a runtime's session, any object with `inject(steer)`, or `None`."""
    _check_choice("reason", reason, get_args(When))
    _check_audit(audit)
    if directive_transform is not None:
        check_function("directive_transform", directive_transform, "directive", "belief", "state")
    if redact is not None:
        check_function("redact", redact, "text")
    if inspect.iscoroutinefunction(redact):
        raise ConfigError("redact: should not be async; it runs on the call's own path")
    if runtime is None:
        runtime = "generic" if agent is None else adapter_for(agent).name
    if runtime == "generic" and (stray := set(attach_options) - {"interrupt", "sees_tools"}):
        if "hold" in stray:
            raise ConfigError("hold: needs a framework's session; in your own loop, use hold_text")
        raise ConfigError(
            unknown("argument", stray.pop(), inspect.signature(supercharge).parameters)
        )
    limits = limits or Limits()
    if not isinstance(limits, Limits):
        raise ConfigError(f"limits: should be a Limits, not {type(limits).__name__}")
    setup = make_setup(
        scenario, directive_contract, mode, tools, reflexes, has_transform=bool(directive_transform)
    )
    setup = with_runtime(setup, runtime)
    load_unless_on_a_loop()
    if remote is None:
        reasoner = make_reasoner(llm)
        setup = with_reasoner(setup, reasoner is not None)
        writer = Writer(open_store(audit, outlasts_outage=True))
    else:
        _check_left_to_the_server(setup, llm, audit, reflexes)
        reasoner, writer = None, Discarder(open_store(None))
    host = Host(DEFAULT_TENANT, setup, with_built_in(reflexes), writer, limits)
    host.redact, host.reasoner, host.reason = redact, reasoner, reason
    host.closes_reasoner = reasoner is not llm
    if directive_transform:
        host.transform = TransformRunner(directive_transform, limits.transform_seconds)
    brain = _brain(host, audit, remote)
    for register, callback in (
        (brain.on_directive, on_directive),
        (brain.on_finding, on_finding),
        (brain.on_report, on_report),
    ):
        if callback is not None:
            register(callback)
    if agent is not None or call_id is not None or attach_options:
        brain.call = brain.attach(agent, call_id, runtime=runtime, **attach_options)
        if runtime == "generic" and call_id is None:
            host.link, host.setup = brain.call.link, brain.call.setup
    begin_loading()  # Last, or its thread would take the interpreter's lock at every query above.
    return brain


def make_setup(
    scenario: ScenarioSource = None,
    contract: ContractSource = None,
    mode: Mode = "apply",
    tools: Iterable[ToolSpec | Mapping[str, Any] | str] = (),
    reflexes: Sequence[type[Reflex]] = (),
    has_transform: bool = False,
) -> Setup:
    _check_choice("mode", mode, get_args(Mode))
    for kind in reflexes:
        is_reflex = isinstance(kind, type) and issubclass(kind, Reflex)
        if not (is_reflex and hasattr(kind, "name") and hasattr(kind, "cues")):
            raise ConfigError(f"reflexes: {kind!r} is not a subclass of Reflex with name and cues")
    loaded = load_settings(DirectiveContract, contract)
    check_reflex_names(loaded, reflexes)
    corrector_for(loaded.taught)
    if isinstance(tools, str | Mapping | ToolSpec):
        tools = [tools]
    return Setup(
        contract=loaded,
        scenario=load_scenario(scenario),
        tools=tuple(
            load_settings(ToolSpec, {"name": t} if isinstance(t, str) else t) for t in tools
        ),
        mode=mode,
        has_transform=has_transform,
    )


def make_reasoner(llm: Any) -> Reviewer | None:
    """Only `llm` or `SUPAFONE_LLM` turns a model on; a key in the environment never does."""
    chosen = os.environ.get("SUPAFONE_LLM", "").strip() if llm is None else llm
    if chosen is False or chosen in ("", "none"):
        return None
    return reasoner_for(chosen)


def _brain(host: Host, audit: Where, remote: Remote | str | None) -> Brain:
    if remote is None:
        # Unrelated programs share the default file, so an id found there is not the same call.
        return Brain(host, "own" if audit is None or audit is Default.FILE else "same_setup")
    from supafone_sidecar.live.remote.brain import RemoteBrain

    return RemoteBrain(host, remote if isinstance(remote, Remote) else Remote(remote))


def _check_left_to_the_server(
    setup: Setup, llm: Any, audit: Where, reflexes: Sequence[type[Reflex]]
) -> None:
    name = setup.scenario.name
    for what, is_given in (
        ("llm", bool(llm)),
        ("audit", audit is not None and audit is not Default.FILE),
        ("reflexes", bool(reflexes)),
        ("corrections", setup.contract.corrections is not None),
        ("a finding's examples", setup.contract.has_examples),
        ("your own scenario", name not in BUNDLED or setup.scenario != bundled_scenario(name)),
    ):
        if is_given:
            raise ConfigError(f"remote: {what} is set on the server, not here")


def _check_audit(audit: object) -> None:
    if audit == "" or not isinstance(audit, Store | str | os.PathLike | Default | None):
        raise ConfigError("audit: give a path, a PostgreSQL URL, or None for memory only")


def _check_choice(name: str, given: object, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise ConfigError(f"{name}: " + unknown("value", str(given), choices))
