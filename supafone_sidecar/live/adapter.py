"""What a voice runtime's adapter provides, and how adapters are found."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from supafone_sidecar.core.render import render
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.record import DeliveryStatus
from supafone_sidecar.schema.settings import unknown

if TYPE_CHECKING:
    from supafone_sidecar.live.attached import AttachedCall

ENTRY_POINT_GROUP = "supafone_sidecar.adapters"

Frame = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Capabilities:
    silent_steer: bool = True
    replace: bool = False
    acknowledge: bool = False
    interrupt: bool = False
    sees_tool_results: bool = True
    lands_before_tool_reply: bool = False
    max_chars: int = 2000
    checked: Literal["framework", "vendor_types", "documentation"] = "documentation"
    experimental: bool = False


class Steer(str):
    """The text of a silent instruction, with the directive and the record behind it."""

    call_id: str
    record_id: str
    directive: Directive
    frames: list[Frame]

    @classmethod
    def of(cls, directive: Directive, call_id: str, record_id: str, adapter: "Adapter") -> Self:
        steer = cls(render(directive, adapter.capabilities.max_chars))
        steer.call_id, steer.record_id, steer.directive = call_id, record_id, directive
        steer.frames = adapter.compile(steer) if adapter.capabilities.silent_steer else []
        return steer

    @property
    def text(self) -> str:
        return str(self)


class Reader:
    """Turns one call's native events into ours. It may remember what it has read."""

    def read(self, native: Mapping[str, Any]) -> list[Frame] | None:
        """Our events, without `call_id`. `None` is an unknown event; a malformed one raises."""
        return None


class Link:
    """The way into one live session. The sidecar calls one method at a time, with a deadline."""

    async def deliver(self, steer: Steer) -> DeliveryStatus:
        """Put the steer in place of the last one, and say how far it really got."""
        return "unsupported"

    async def withdraw(self) -> None:
        """Remove the last steer, where the runtime can."""

    async def interrupt(self) -> None:
        """Cut the agent's speech short, where the runtime can."""

    async def aclose(self) -> None:
        """Unhook from the session. The session itself stays open."""


class Adapter:
    """One per runtime, shared by all calls, so it keeps no state."""

    name: ClassVar[str]
    capabilities: ClassVar[Capabilities] = Capabilities()

    def compile(self, steer: Steer) -> list[Frame]:
        """The native frames that carry the steer silently. A pure function."""
        return []

    def reader(self) -> Reader:
        return Reader()

    def accepts(self, session: object) -> bool:
        """Whether `session` is this runtime's. Must not import the runtime to find out."""
        return False

    def connect(self, session: Any, call: "AttachedCall", **options: Any) -> Link:
        """Hook the session's events up to `call.feed`, and return the way back in."""
        raise ConfigError(f"{self.name} has no session to attach to; send its events instead")


@cache
def _installed() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP)}


def runtime_names() -> list[str]:
    return sorted(_installed())


@cache
def find_adapter(name: str) -> Adapter:
    if name not in _installed():
        raise ConfigError(unknown("runtime", name, _installed()))
    adapter: Adapter = _installed()[name].load()()
    return adapter


def adapters() -> Iterator[Adapter]:
    """Every adapter that loads. One broken plug-in does not take the others with it."""
    for name in runtime_names():
        try:
            yield find_adapter(name)
        except ImportError as error:
            logging.getLogger(__name__).warning("the %s adapter did not load: %s", name, error)


def adapter_for(session: object) -> Adapter:
    # Anything with `inject` is generic, so every other runtime is asked first.
    for adapter in sorted(adapters(), key=lambda adapter: adapter.name == "generic"):
        if adapter.accepts(session):
            return adapter
    raise ConfigError(
        f"{type(session).__name__} is not a session of a known runtime and has no inject(steer) "
        f"method; pass runtime= with one of: {', '.join(runtime_names())}"
    )
