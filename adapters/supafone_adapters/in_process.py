"""What the adapters share that run inside a framework's own process."""

import asyncio
import functools
import importlib
import inspect
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, ParamSpec

from supafone_adapters.context import Declaration
from supafone_sidecar.core.transcript import NO_WORDS
from supafone_sidecar.live.adapter import Capabilities, Outcome, Steer
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.schema.errors import ConfigError, install_command
from supafone_sidecar.schema.record import DeliveryStatus
from supafone_sidecar.schema.settings import unknown

_P = ParamSpec("_P")
_MISSING = object()

# Reflexes answer at once. Only a transform or a stuck socket can use any of this up.
_WAIT_SECONDS = 1.0

_UNCHECKED = "This was not done, because it could not be checked. Say so, and offer a person."

FULL_CONTROL = Capabilities(
    replace=True,
    acknowledge=True,
    interrupt=True,
    lands_before_tool_reply=True,
    checked="framework",
)

REPLY_BEGUN = {"type": "transcript", "speaker": "agent", "text": NO_WORDS, "final": False}
"""Dates a turn whose words come later, so it is not judged by a steer that it never saw."""


def import_link(module: str, vendor: str, extra: str) -> ModuleType:
    """Import our module that imports the vendor's."""
    try:
        importlib.import_module(vendor)
        return importlib.import_module(f"{__package__}.{module}")
    except ImportError as error:
        raise ConfigError(f"{error}; run: {install_command(extra)}") from error


def check_options(runtime: str, options: Mapping[str, Any], *known: str) -> None:
    for name in options.keys() - set(known):
        raise ConfigError(f"{runtime}: " + unknown("option", name, ("interrupt", *known)))
    if not isinstance(options.get("hold", False), bool):
        raise ConfigError(f"{runtime}: hold should be True or False")


def ends_sentence(text: str) -> bool:
    """Partial speech is reported a sentence at a time: half a sentence can mean its opposite."""
    return text.rstrip(" \"'”’)").endswith((*".!?\n。！？।؟",))


async def steers_in_place(call: AttachedCall) -> None:
    """Let what is decided reach the link before the framework asks its model."""
    try:
        async with asyncio.timeout(_WAIT_SECONDS):
            await call.delivered()
    except Exception as error:
        log_fault("waiting for a steer", error)


async def refusal(call: AttachedCall, name: str, arguments: Any) -> str | None:
    """What the agent is told in place of a tool's result, if the tool's fence refuses it."""
    if name in call.wrapped_tools:
        return None  # `brain.tool` asks for itself.
    try:
        return await call.brain.checked_tool(call.call_id, name, arguments)
    except Exception as error:
        log_fault(f"the fence of the {name} tool", error)
        specs = call.live.core.state.ledger.specs.values() if call.live else ()
        declared = (*call.setup.tools, *call.setup.scenario.tools, *specs)
        is_fenced = any(spec.name == name and spec.fence for spec in declared)
        return _UNCHECKED if is_fenced and call.setup.mode == "apply" else None


def quietly(hook: Callable[_P, None]) -> Callable[_P, None]:
    """A hook that runs on the framework's own path must never raise into it."""

    @functools.wraps(hook)
    def guarded(*args: _P.args, **kwargs: _P.kwargs) -> None:
        try:
            hook(*args, **kwargs)
        except Exception as error:
            log_fault(hook.__qualname__, error)

    return guarded


def declaration(call: AttachedCall) -> Declaration:
    # A framework's session ends with its process, so it never carries on a stored call.
    call.is_new = call.has_joined = True
    return Declaration(call)


def require(target: Any, name: str, *takes: str) -> Any:
    """A framework's private hook. Without it a fence would pass everything, so attaching fails."""
    found = getattr(target, name, _MISSING)
    if found is _MISSING or (takes and not _takes(found, takes)):
        owner = target if isinstance(target, type) else type(target)
        raise ConfigError(
            f"this release of {owner.__module__.partition('.')[0]} has no {owner.__name__}.{name} "
            "that we can hook, so its tools cannot be fenced or its agent steered; upgrade "
            "supafone-sidecar, or install a release that docs/frameworks.md lists"
        )
    return found


def _takes(function: Any, names: tuple[str, ...]) -> bool:
    parameters = inspect.signature(function).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return takes_any or parameters.keys() >= set(names)


class Queued:
    """A steer that waits for the model's next request. It has not arrived until one holds it."""

    def __init__(self, call: AttachedCall) -> None:
        self._call = call
        self._steer: Steer | None = None
        self._is_used = False

    def put(self, steer: Steer) -> Outcome:
        self.drop("a newer steer took its place before it was used")
        self._steer, self._is_used = steer, False
        return Outcome("pending", "queued for the next request")

    def use(self, status: DeliveryStatus) -> Steer | None:
        """The steer for a request that is being made."""
        if self._steer and not self._is_used:
            self._is_used = True
            # Fed in line with speech, so that it is on the record before the reply begins.
            arrived = {"record_id": self._steer.record_id, "status": status}
            self._call.feed({"type": "delivery", **arrived})
        return self._steer

    def drop(self, why: str = "its moment had passed before the next request") -> None:
        steer, self._steer = self._steer, None
        if steer and not self._is_used and (live := self._call.live):
            live.report_delivery(steer.record_id, "expired", why)


class Hooks:
    """Methods wrapped on single objects, never on classes, and the way to undo it all."""

    def __init__(self) -> None:
        self._undo: list[Callable[[], None]] = []
        self._wrapped: set[tuple[int, str]] = set()
        self._closed = False

    def wrap(self, target: Any, name: str, wrapper: Callable[..., Any], *takes: str) -> None:
        """`target.name(...)` becomes `wrapper(original, ...)`. A second request does nothing."""
        if self._closed or (id(target), name) in self._wrapped:
            return
        original = require(target, name, *takes)
        was_its_own = name in vars(target)

        def wrapped(*args: Any, **kwargs: Any) -> Any:
            # Someone may have wrapped us in turn, and then we cannot be taken out.
            if self._closed:
                return original(*args, **kwargs)
            return wrapper(original, *args, **kwargs)

        def restore() -> None:
            if vars(target).get(name) is wrapped:
                setattr(target, name, original) if was_its_own else delattr(target, name)

        setattr(target, name, wrapped)
        self._wrapped.add((id(target), name))
        self._undo.append(restore)

    def on_close(self, undo: Callable[..., None], *args: Any) -> None:
        self._undo.append(functools.partial(undo, *args))

    def close(self) -> None:
        self._closed = True
        while self._undo:
            undo = self._undo.pop()
            try:
                undo()
            except Exception as error:
                log_fault("unhooking", error)
