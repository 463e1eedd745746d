"""The brain: one supervisor for any number of calls."""

import asyncio
import contextlib
import uuid
from collections.abc import Callable
from typing import Any, Self, TypeVar, overload

from supafone_sidecar.core.decisions import Step
from supafone_sidecar.live.adapter import Steer, adapter_for, find_adapter
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.callbacks import check_function
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.live.calls.host import Host
from supafone_sidecar.live.calls.registry import Resume
from supafone_sidecar.live.calls.setups import changed, with_runtime
from supafone_sidecar.live.delivery.notices import Notice, Subscription, alerts_of
from supafone_sidecar.live.supervisor import CLOSING_SECONDS, Supervisor
from supafone_sidecar.live.tools import wrapper
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.record import Alert, CallReport

_F = TypeVar("_F", bound=Callable[..., Any])


class Brain(Supervisor):
    """Made by `supercharge`. Adds what joins a supervisor to an application."""

    def __init__(self, host: Host, resume: Resume = "own", shares_host: bool = False) -> None:
        """`shares_host`: the writer and the reasoner are someone else's to close."""
        super().__init__(host, resume)
        self.call: AttachedCall | None = None
        """The call of the session given to `supercharge`."""
        self._shares_host = shares_host
        host.watchers.append(self._announce)

    def attach(
        self,
        session: Any = None,
        call_id: str | None = None,
        *,
        runtime: str | None = None,
        interrupt: bool = False,
        sees_tools: bool | None = None,
        **options: Any,
    ) -> AttachedCall:
        """Listen to a session and steer it. With no session, a handle on a call that you feed."""
        if runtime or session is None:
            adapter = find_adapter(runtime or self.host.setup.runtime)
        else:
            adapter = adapter_for(session)
        if interrupt and not adapter.capabilities.interrupt:
            raise ConfigError(f"interrupt: {adapter.name} cannot cancel the agent's speech")
        if session is None and options:
            raise ConfigError(f"{next(iter(options))}: this option needs a session")
        setup = with_runtime(self.host.setup, adapter.name)
        sees = adapter.sees_tools(session) if sees_tools is None else sees_tools
        vendors_id = None if session is None else adapter.session_id(session)
        call_id = vendors_id if call_id is None else call_id
        call_id = str(call_id) if call_id is not None else "call-" + uuid.uuid4().hex[:16]
        call = AttachedCall(self, call_id, adapter, changed(setup, sees_tools=sees))
        # A vendor never uses an id twice.
        call.interrupts, call.has_joined = interrupt, call_id == vendors_id
        self.calls.expect(call)
        if session is not None:
            try:
                call.link = adapter.connect(session, call, **options)
            except BaseException:
                self.calls.sessions.forget(call)
                raise
        return call

    @overload
    def tool(self, function: _F, call_id: str | None = None, *, name: str | None = None) -> _F: ...
    @overload
    def tool(
        self, *, call_id: str | None = None, name: str | None = None
    ) -> Callable[[_F], _F]: ...
    def tool(
        self, function: Any = None, call_id: str | None = None, *, name: str | None = None
    ) -> Any:
        """Wrap a tool: its call and result are reported, and a steer rides back in the result."""
        if function is None:
            return lambda function: self.tool(function, call_id, name=name)
        if call_id is None:
            if self.call is None:
                raise ConfigError("tool: give the call_id of the call that the tool serves")
            call_id = self.call.call_id
        return wrapper.wrap(self, function, str(call_id), name)

    def on_directive(self, callback: _F) -> _F:
        """Call back, sync or async, with each `Steer`."""
        return self._call_back(Steer, "on_directive", callback)

    def on_finding(self, callback: _F) -> _F:
        """Call back with each `Alert`, whatever became of its directive."""
        return self._call_back(Alert, "on_finding", callback)

    def on_report(self, callback: _F) -> _F:
        """Call back with each call's `CallReport` when it ends."""
        return self._call_back(CallReport, "on_report", callback)

    def notices(self, call_id: str | None = None) -> Subscription[Notice]:
        """An async iterator over all three."""
        return self._notices.subscribe((Steer, Alert, CallReport), call_id)

    def directives(self, call_id: str | None = None) -> Subscription[Steer]:
        return self._notices.subscribe((Steer,), call_id)

    def findings(self, call_id: str | None = None) -> Subscription[Alert]:
        return self._notices.subscribe((Alert,), call_id)

    async def aclose(self) -> None:
        """Finish what is in flight, unhook, and store everything. Live calls stay resumable."""
        if self._closed:
            return
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.settle(), CLOSING_SECONDS)
        self._closed = True
        await asyncio.gather(*(session.detach() for session in self.calls.sessions.all()))
        await self.host.background.aclose()
        self.calls.close()
        self._notices.close()
        if not self._shares_host:
            if self.host.reasoner and self.host.closes_reasoner:
                await self.host.reasoner.aclose()
            await asyncio.to_thread(self.host.writer.close)

    async def __aenter__(self) -> Self:
        self.host.background.bind()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _announce(self, call: LiveCall, event: Event, step: Step) -> None:
        for record in step.records:
            for alert in alerts_of(record):
                self._notices.announce(alert)
            if steer := call.outbox.steer_of(record):
                self._notices.announce(steer)
        if step.has_ended:
            self._announce_report(call)

    def _announce_report(self, call: LiveCall) -> None:
        self._notices.announce(call.core.report())

    def _call_back(self, kind: type, name: str, callback: _F) -> _F:
        check_function(name, callback, kind.__name__.lower())
        self._notices.callbacks[kind].append(callback)
        return callback
