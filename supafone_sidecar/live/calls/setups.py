"""A call's setup: the brain's, with what its adapter and its `call_start` add."""

from collections.abc import Mapping, Sequence
from typing import Any

from supafone_sidecar.config.scenarios import bundled_scenario
from supafone_sidecar.config.tighten import tighten
from supafone_sidecar.core.reflex import Reflex
from supafone_sidecar.live.adapter import find_adapter
from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.errors import ConfigError, EventError
from supafone_sidecar.schema.events import CallStart, Event
from supafone_sidecar.schema.findings import FINDINGS
from supafone_sidecar.schema.rules import SpeechRule
from supafone_sidecar.schema.scenario import Scenario
from supafone_sidecar.schema.settings import unknown
from supafone_sidecar.schema.setup import Setup


def with_runtime(setup: Setup, runtime: str) -> Setup:
    can = find_adapter(runtime).capabilities
    return changed(setup, runtime=runtime, can_steer=can.silent_steer)


def check_reflex_names(contract: DirectiveContract, own: Sequence[type[Reflex]]) -> None:
    names = {*FINDINGS, *(kind.name for kind in own)}
    for name in contract.reflexes.keys() - names:
        raise ConfigError("reflexes: " + unknown("reflex", name, names))


def with_reasoner(setup: Setup, has_reasoner: bool) -> Setup:
    _check_policies(setup.rules, has_reasoner)
    return changed(setup, has_reasoner=has_reasoner)


def with_profile(setup: Setup, name: str | None, profiles: Mapping[str, Setup] | None) -> Setup:
    if profiles is None or name is None or name == setup.profile:
        return setup
    if name not in profiles:
        raise EventError(unknown("profile", name, profiles))
    own = profiles[name]
    return changed(setup, profile=name, scenario=own.scenario, contract=own.contract, mode=own.mode)


def for_call(
    setup: Setup,
    first: Event,
    reflexes: Sequence[type[Reflex]] | None = None,
    profiles: Mapping[str, Setup] | None = None,
) -> Setup:
    """Nothing in a `call_start` can remove a standing rule of its profile, or lift its shadow."""
    if not isinstance(first, CallStart):
        return setup
    setup = with_profile(setup, first.profile, profiles)
    try:
        if first.runtime:
            setup = with_runtime(setup, first.runtime)
        if first.scenario and first.scenario != setup.scenario.name:
            scenario = _laid_over(setup.scenario, bundled_scenario(first.scenario))
            setup = changed(setup, scenario=scenario)
        if first.contract:
            if reflexes is not None:
                check_reflex_names(first.contract, reflexes)
                _check_policies(first.contract.rules, setup.has_reasoner)
                if first.contract.has_examples:
                    raise ConfigError("examples for a finding go in the operator's contract")
            setup = changed(setup, contract=tighten(setup.contract, first.contract))
    except ConfigError as error:
        raise EventError(f"call_start: {error}") from None
    return changed(setup, mode="shadow") if first.mode == "shadow" else setup


def changed(setup: Setup, **changes: Any) -> Setup:
    if all(getattr(setup, name) == value for name, value in changes.items()):
        return setup
    # Not `model_copy`, which would carry the cached hash over.
    return Setup(**{name: getattr(setup, name) for name in setup.model_fields_set} | changes)


def _check_policies(rules: Sequence[SpeechRule], has_reasoner: bool) -> None:
    for number, rule in enumerate(rules):
        if rule.policy and not has_reasoner:
            raise ConfigError(
                f"rules: {rule.title(number)} has a policy, which only a model can judge; "
                "set llm, --llm or SUPAFONE_LLM"
            )


def _laid_over(operators: Scenario, calls: Scenario) -> Scenario:
    return Scenario(
        name=calls.name,
        description=calls.description,
        standing_rules=tuple(dict.fromkeys(operators.standing_rules + calls.standing_rules)),
        stages=calls.stages or operators.stages,
        rules=tuple(dict.fromkeys(operators.rules + calls.rules)),
        tools=operators.tools + calls.tools,
    )
