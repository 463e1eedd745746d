"""Any object with `inject(steer)`, and your own LLM loop."""

import inspect
from collections.abc import Mapping
from typing import Any

from supafone_sidecar.live.adapter import Adapter, Capabilities, Frame, Link, Reader, Steer
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.parse import CLIENT_EVENTS
from supafone_sidecar.schema.record import DeliveryStatus


class _OwnEvents(Reader):
    def read(self, native: Mapping[str, Any]) -> list[Frame] | None:
        return [dict(native)] if str(native.get("type")) in CLIENT_EVENTS else None


class _Injector(Link):
    def __init__(self, agent: Any) -> None:
        self._agent = agent

    async def deliver(self, steer: Steer) -> DeliveryStatus:
        returned = self._agent.inject(steer)
        if inspect.isawaitable(returned):
            returned = await returned
        return "failed" if returned is False else "sent"


class Generic(Adapter):
    name = "generic"
    capabilities = Capabilities(lands_before_tool_reply=True, checked="framework")

    def compile(self, steer: Steer) -> list[Frame]:
        return [{"role": "system", "content": steer.text}]

    def reader(self) -> Reader:
        return _OwnEvents()

    def accepts(self, session: object) -> bool:
        return callable(getattr(session, "inject", None))

    def connect(self, session: Any, call: object, **options: Any) -> Link:
        if options:
            raise ConfigError(f"the generic runtime has no option {next(iter(options))!r}")
        return _Injector(session)
