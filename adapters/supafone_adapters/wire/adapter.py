"""Attaching to a runtime that is reached over a websocket."""

from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from supafone_adapters.sideband import Sideband
from supafone_adapters.wire.addresses import Address
from supafone_adapters.wire.control import ControlLink
from supafone_adapters.wire.link import Channel, SocketLink
from supafone_adapters.wire.reader import WireReader
from supafone_sidecar.live.adapter import Account, Adapter, Link
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.settings import unknown

if TYPE_CHECKING:
    from supafone_sidecar.live.attached import AttachedCall

_OPTIONS = ("ride", "ends_call", "sees_every_tool")


class SdkSession(NamedTuple):
    """A vendor SDK's connection: the start of its module's name, and where it keeps its socket."""

    module: str
    attribute: str


class SocketAdapter(Adapter):
    reads: ClassVar[type[WireReader]]
    links: ClassVar[type[SocketLink]] = SocketLink
    sdk_sessions: ClassVar[tuple[SdkSession, ...]] = ()

    def reader(self) -> WireReader:
        return self.reads()

    def address(self, sideband: Sideband) -> Address:
        raise ConfigError(f"{self.name} has no sideband; wrap its connection instead")

    def accepts(self, session: object) -> bool:
        if isinstance(session, Sideband):
            return session.runtime == self.name
        return any(_is_instance(session, sdk) for sdk in self.sdk_sessions)

    def session_id(self, session: object) -> str | None:
        return session.call_id if isinstance(session, Sideband) else None

    def connect(self, session: Any, call: "AttachedCall", **options: Any) -> Link:
        for option in options.keys() - _OPTIONS:
            raise ConfigError(f"{self.name}: " + unknown("option", option, _OPTIONS))
        for option, value in options.items():
            if not isinstance(value, bool):
                raise ConfigError(f"{self.name}: {option} should be True or False")
        link = self.links(call, self.reader())
        link.reader.hides_tools = not options.get("sees_every_tool", not link.reader.hides_tools)
        link.rides = link.rides and options.get("ride", True)
        link.ends_call = options.get("ends_call", True)
        if isinstance(session, Sideband):
            from supafone_adapters.wire.redial import Redial

            if session.runtime != self.name:
                raise ConfigError(f"the sideband is for {session.runtime}, not {self.name}")
            link.sideband = session
            link.channel = Redial(link, self.address(session), session)
        else:
            link.channel = self.tap(link, session)
        return link

    def tap(self, link: SocketLink, session: Any) -> Channel:
        from supafone_adapters.wire.tap import Tap, is_socket

        attribute = _socket_attribute(session, self.sdk_sessions)
        if attribute is None and not is_socket(session):
            raise ConfigError(
                f"{self.name} attaches to its SDK's connection, or to a websocket with send() "
                f"and recv(), not to {type(session).__name__}"
            )
        return Tap(link, session, attribute)

    def webhook_link(self, account: Account) -> Link:
        return ControlLink(self)

    def sideband(self, call_id: str | None, account: Account) -> Sideband | None:
        """A sideband for a call that a webhook announced, if there is a key to join it with."""
        if call_id is None or account.api_key is None:
            return None
        return Sideband(self.name, call_id, api_key=account.api_key, base_url=account.base_url)


def _is_instance(session: object, sdk: SdkSession) -> bool:
    is_theirs = any(kind.__module__.startswith(sdk.module) for kind in type(session).__mro__)
    return is_theirs and hasattr(session, sdk.attribute)


def _socket_attribute(session: object, sdks: tuple[SdkSession, ...]) -> str | None:
    # OpenAI's client also serves the runtimes that copy its protocol.
    known = (*sdks, SdkSession("openai.resources.", "_connection"))
    return next((sdk.attribute for sdk in known if _is_instance(session, sdk)), None)
