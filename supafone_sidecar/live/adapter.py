"""What a voice runtime's adapter provides, and how adapters are found."""

import ipaddress
import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from importlib.metadata import EntryPoint, entry_points
from typing import Any, ClassVar, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from supafone_sidecar.core.render import render
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.schema.errors import ConfigError, EventError, SidecarError
from supafone_sidecar.schema.limits import MAX_ID_CHARS
from supafone_sidecar.schema.record import DeliveryStatus
from supafone_sidecar.schema.settings import unknown

ENTRY_POINT_GROUP = "supafone_sidecar.adapters"

STAND_IN = "stand_in"
"""The kind, in an event's id, of what a runtime gave its model in place of a tool's result."""

Frame = dict[str, Any]

# The packages that are not named as their runtimes are.
_SDKS = {
    "agents": ("openai_agents",),
    "google": ("gemini_live",),
    "line": ("cartesia",),
    "openai": ("openai_live", "openai_realtime"),
    "smithy_core": ("nova_sonic",),
}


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
    rides_in_tool_result: bool = False
    """On a wrapped connection, a steer about a tool result is put inside that result."""
    sideband: bool = False
    webhook: bool = False
    budget_chars: int | None = None
    """Where a steer cannot be removed, how much of them one call may pile up."""


class Outcome(NamedTuple):
    """A delivery status with its cause. `pending`: the link holds the steer, and reports later."""

    status: DeliveryStatus
    detail: str | None = None


class SignatureError(SidecarError):
    code = "unauthorized"


@dataclass(frozen=True, slots=True)
class Posted:
    """A webhook as it arrived."""

    headers: Mapping[str, str] = field(repr=False)
    """With names in lower case."""
    body: bytes = field(repr=False)
    now: float
    """Seconds since 1970."""


@dataclass(frozen=True, slots=True)
class Account:
    """How to reach a vendor's API."""

    api_key: str | None = field(default=None, repr=False)
    base_url: str | None = None
    control_hosts: tuple[str, ...] = ()
    """Hosts, besides the vendor's own, that a control URL in a payload may name."""

    def __post_init__(self) -> None:
        if self.base_url is None:
            return
        try:
            base = urlsplit(self.base_url)
            is_address = bool(base.hostname) and base.port != 0 and base.username is None
        except ValueError:
            is_address = False
        if not is_address or base.scheme not in ("https", "wss", "http", "ws"):
            raise ConfigError("the vendor's URL should be an address that begins with https://")
        if base.scheme in ("http", "ws") and not is_loopback(base.hostname):
            raise ConfigError("the vendor's URL should use https: a key is sent to it")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Steer(str):
    """The text of a silent instruction, with the directive and the record behind it."""

    call_id: str
    record_id: str
    directive: Directive
    frames: list[Frame]
    is_essential = False
    """An emergency, an opt-out, a request for a person, or a whisper: no budget stops it."""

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

    clock: Callable[[], float] | None = None
    """The call's time, where there is one: it dates speech whose transcript comes late."""
    reads_a_file = False
    """Then the application cannot report, beside the native events, what they leave out."""

    @cached_property
    def faults(self) -> list[EventError]:
        """Bad items that were passed over inside a good event, for the caller to take."""
        return []

    def read(self, native: Mapping[str, Any]) -> list[Frame] | None:
        """Our events, without `call_id`. `None` is an unknown event; a malformed one raises."""
        return None

    def finish(self) -> list[Frame]:
        """Whatever is still buffered, now that no more events will come."""
        return []

    def resume(self, event_ids: Collection[str], turns: Sequence[Turn]) -> None:
        """Learn what the call holds already, so that a cumulative transcript adds it only once."""


class Link:
    """The way into one live session. The sidecar calls one method at a time, with a deadline."""

    async def deliver(self, steer: Steer) -> DeliveryStatus | Outcome:
        """Put the steer in place of the last one, and say how far it really got."""
        return "unsupported"

    async def withdraw(self) -> None:
        """Remove the last steer, where the runtime can."""

    async def interrupt(self) -> None:
        """Cut the agent's speech short, where the runtime can."""

    async def aclose(self) -> None:
        """Unhook from the session. The session itself stays open."""

    def notice(self, native: Mapping[str, Any]) -> None:
        """See a native event just before the call does, to learn how and when to deliver."""

    async def look_up(self, call: Any) -> None:
        """Feed the call what the vendor's API knows and its webhooks leave out. Runs beside it."""


class Adapter:
    """One per runtime, shared by all calls, so it keeps no state."""

    name: ClassVar[str]
    capabilities: ClassVar[Capabilities] = Capabilities()
    signs_with_api_key: ClassVar[bool] = False
    """Its webhooks have no secret of their own."""

    def compile(self, steer: Steer) -> list[Frame]:
        """The native frames that carry the steer silently. A pure function."""
        return []

    def reader(self) -> Reader:
        return Reader()

    def accepts(self, session: object) -> bool:
        """Whether `session` is this runtime's. Must not import the runtime to find out."""
        return False

    def connect(self, session: Any, call: Any, **options: Any) -> Link:
        """Hook the session's events up to `call`, an `AttachedCall`, and return the way back in."""
        raise ConfigError(f"{self.name} has no session to attach to; send its events instead")

    def session_id(self, session: object) -> str | None:
        """The vendor's id for a session's call, where it is known up front."""
        return None

    def sees_tools(self, session: object) -> bool:
        """Whether tool results can be seen through this particular session."""
        return self.capabilities.sees_tool_results

    def call_id(self, native: Mapping[str, Any]) -> str | None:
        """The call that a native event or an export names, if it names one."""
        return None

    def sent_at(self, native: Mapping[str, Any]) -> float | None:
        """When the vendor sent a native event, as a `ts`, for replaying a capture."""
        return None

    def marks(self, native: Mapping[str, Any]) -> bool:
        """Whether an event that several readers know is most likely this runtime's."""
        return False

    def verify(self, posted: Posted, secret: str) -> None:
        """Raise `SignatureError` unless the vendor signed the webhook, and lately."""
        raise SignatureError(f"{self.name} signs no webhooks")

    def webhook_link(self, account: Account) -> Link:
        """The way into a call that is heard through webhooks. It is shown each of them."""
        return Link()

    def announced(self, native: Mapping[str, Any], account: Account) -> object | None:
        """The session to attach to, when a webhook tells of a call that can be joined."""
        return None


def tool_event_id(kind: str, tool_call_id: str) -> str:
    """The id of a `tool_call` or `tool_result` that may be reported by more than one route."""
    return f"{kind}:{tool_call_id}"[:MAX_ID_CHARS]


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


def adapters(order: Callable[[str], Any] = str) -> Iterator[Adapter]:
    """Every adapter that loads. One broken plug-in does not take the others with it."""
    for name in sorted(runtime_names(), key=order):
        try:
            yield find_adapter(name)
        except ImportError as error:
            logging.getLogger(__name__).warning("the %s adapter did not load: %s", name, error)


def adapter_for(session: object) -> Adapter:
    for adapter in adapters(partial(_turn_to_ask, _hinted_runtimes(session))):
        if adapter.accepts(session):
            return adapter
    raise ConfigError(
        f"{type(session).__name__} is not a session of a known runtime and has no inject(steer) "
        f"method; pass runtime= with one of: {', '.join(runtime_names())}"
    )


def _hinted_runtimes(session: object) -> set[str]:
    packages = {kind.__module__.partition(".")[0] for kind in type(session).__mro__}
    if type(session).__module__ == "supafone_adapters.sideband":
        packages.add(getattr(session, "runtime", ""))
    return {name for package in packages for name in _SDKS.get(package, (package,))}


def _turn_to_ask(hinted: set[str], name: str) -> int:
    """Each adapter takes milliseconds to import, so the likely ones are asked first.

    Anything with `inject` is generic, unless it comes from a runtime's SDK or a plug-in claims it.
    """
    if name == "generic":
        return 1
    is_plug_in = not _installed()[name].module.startswith("supafone_adapters.")
    return 0 if name in hinted or is_plug_in else 2
