"""The brain: one supervisor for any number of calls."""

import asyncio
import contextlib
import inspect
import threading
import uuid
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar, cast, overload

from supafone_sidecar.core.reflex import Finding
from supafone_sidecar.fences.tool_fence import refusal
from supafone_sidecar.live.adapter import Steer, adapter_for, find_adapter
from supafone_sidecar.live.attached import AttachedCall, Given
from supafone_sidecar.live.background import running_loop
from supafone_sidecar.live.callbacks import check_function
from supafone_sidecar.live.calls.call import LiveCall, Result
from supafone_sidecar.live.calls.host import Host, Watcher
from supafone_sidecar.live.calls.registry import Calls, Resume
from supafone_sidecar.live.calls.setups import changed, with_runtime
from supafone_sidecar.live.delivery.notices import Notice, Notices, Subscription
from supafone_sidecar.live.tools import wrapper
from supafone_sidecar.redaction.redactor import Redactor
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.schema.errors import (
    ConfigError,
    OverloadError,
    SidecarError,
    StoreError,
    UnknownCallError,
)
from supafone_sidecar.schema.events import Delivery, Event, Refusal, ToolCall
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.schema.record import Alert, CallReport, Record

_F = TypeVar("_F", bound=Callable[..., Any])
_T = TypeVar("_T")
_CLOSING_SECONDS = 3.0
# Some frameworks need their tools before there is a session. This many calls' names are kept.
_WRAPPED_EARLY = 1000


class Brain:
    """Made by `supercharge`. A call id that is a number is taken as its text, as in an event."""

    def __init__(self, host: Host, resume: Resume = "own", shares_host: bool = False) -> None:
        """`shares_host`: the writer and the reasoner are someone else's to close."""
        self.host = host
        self.calls = Calls(host, resume)
        self.call: AttachedCall | None = None
        """The call of the session given to `supercharge`."""
        self._notices = Notices(host.background)
        self._shares_host = shares_host
        self._without_loop = threading.RLock()
        self._wrapped_early: dict[str, set[str]] = {}
        self._closed = False
        host.watchers.append(self._notices.watch)

    async def observe(self, event: Given) -> Result:
        """Decide on one event. Returns after the reflexes; never waits for a model or the store.

        Raises `EventError` for an event that cannot be read, and for nothing else.
        """
        result = await self.enter(parse_event(event))
        if result.steer:
            # Lets a link that needs no I/O deliver before the application's next line.
            await asyncio.sleep(0)
        return result

    async def enter(self, event: Event, ride: bool = False) -> Result:
        """`observe` for an event that is parsed already, and is ours to change."""
        if self._closed:
            raise SidecarError("the brain is closed")
        background = self.host.background
        if background.loop is not running_loop():
            if background.loop and background.is_elsewhere():
                there = asyncio.run_coroutine_threadsafe(self.enter(event, ride), background.loop)
                return await asyncio.wrap_future(there)
            background.bind()
        call = self.calls.ready(event) or await self.calls.open(event)
        if self.host.transform is None:
            return call.observe_now(event, ride)
        return await call.observe(event, ride)

    async def call_for(self, event: Event) -> LiveCall:
        """The event's call, begun or resumed if need be. For use on the brain's own loop."""
        if self._closed:
            raise OverloadError("the brain is closed")
        return self.calls.ready(event) or await self.calls.open(event)

    def observe_now(self, event: Given, ride: bool = False) -> Result | None:
        """`observe` for synchronous code. `None`: it is queued, behind a transform or a read."""
        parsed, background = parse_event(event), self.host.background
        if self._closed:
            raise SidecarError("the brain is closed")
        if background.loop and background.is_elsewhere():
            there = asyncio.run_coroutine_threadsafe(self.enter(parsed, ride), background.loop)
            with contextlib.suppress(TimeoutError):
                return there.result(self.host.limits.transform_seconds + 1)
            return None
        with self._without_loop:
            background.bind()
            try:
                call = self.calls.ready(parsed) or self.calls.open_blocking(parsed)
            except TimeoutError:
                background.spawn(lambda: self._enter_later(parsed))
                return None
            if call.is_busy:
                call.add(parsed)
                return None
            return call.observe_now(parsed, ride)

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
        if call_id is None and session is not None:
            call_id = adapter.session_id(session)
        call_id = str(call_id) if call_id is not None else "call-" + uuid.uuid4().hex[:16]
        call = AttachedCall(self, call_id, adapter, changed(setup, sees_tools=sees))
        call.interrupts = interrupt
        call.wrapped_tools = self._wrapped_early.pop(call_id, set())
        self.calls.expect(call)
        if session is not None:
            try:
                call.link = adapter.connect(session, call, **options)
            except BaseException:
                self.calls.forget(call)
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
        call_id = str(call_id)
        unwrapped = inspect.unwrap(getattr(function, "func", function))
        name = name or cast(str, getattr(unwrapped, "__name__", type(function).__name__))
        if attached := self.calls.session(call_id):
            attached.wrapped_tools.add(name)
        else:
            self._wrapped_early.setdefault(call_id, set()).add(name)
            if len(self._wrapped_early) > _WRAPPED_EARLY:
                del self._wrapped_early[next(iter(self._wrapped_early))]
        return wrapper.wrap(self, function, call_id, name)

    async def report_tool(self, event: Mapping[str, Any], ride: bool) -> Steer | None:
        """Enter a tool event. With `ride`, the steer is the caller's to put in the result."""
        await self.caught_up(event["call_id"])
        result = await self.enter(parse_event(event), ride)
        if ride and result.steer:
            await self.enter(_rode_in_result(result.steer))
        elif result.steer:
            await asyncio.sleep(0)
        return result.steer

    def report_tool_now(self, event: Mapping[str, Any], ride: bool) -> Steer | None:
        result = self.observe_now(event, ride)
        if ride and result and result.steer:
            self.observe_now(_rode_in_result(result.steer))
        return result.steer if result else None

    def check_tool(
        self, call_id: str, name: str, arguments: Any, tool_call_id: str | None = None
    ) -> str | None:
        """Why a tool's fence refuses it now, in words for the agent; `None` when it may run."""
        call_id = str(call_id)
        state = self.calls.core(call_id).state
        spec = state.ledger.specs.get(name)
        if spec is None or spec.fence is None:
            return None
        # Masked as the ledger's are, or a repeat that holds a card number would look new.
        asked = ToolCall(call_id=call_id, tool_call_id="unrun", name=name, arguments=arguments)
        Redactor(self.host.redact).mask(asked)
        cause = refusal(name, asked.arguments, state, tool_call_id)
        if cause is not None:
            self.observe_now(Refusal(call_id=call_id, subject=name, cause=cause))
        return cause if state.setup.mode == "apply" else None

    def screen(self, call_id: str, sentence: str) -> Finding | None:
        """The finding that a sentence would raise if the agent spoke it now."""
        return self.calls.core(str(call_id)).screen(sentence)

    async def guidance(self, call_id: str, wait: float = 0.0) -> Directive | None:
        """The current directive, after waiting at most `wait` seconds for a model in flight."""
        call_id = str(call_id)
        await self.caught_up(call_id)
        call = self.calls.live.get(call_id)
        if call is None:
            return None
        if wait > 0 and call.has_jobs:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(call.settle("model", "own events"), wait)
        directive, live = call.core.guidance(), call.core.decisions.steers.live
        if directive and live and live.record.delivery == "pending":
            with contextlib.suppress(SidecarError):
                await call.observe(_sent(call_id, live.record.id, "taken by guidance()"))
        return directive and directive.model_copy(deep=True)

    async def caught_up(self, call_id: str) -> None:
        self.host.background.bind()
        if attached := self.calls.session(call_id):
            await attached.caught_up()
        else:
            await self.answered(call_id)

    async def answered(self, call_id: str) -> None:
        """Wait for the decisions on events that were taken. In process, they are made already."""

    async def settle(self, call_id: str | None = None) -> None:
        """Wait for background reasoning, delivery and callbacks: one call's, or every call's."""
        everyone = {*self.calls.live, *(session.call_id for session in self.calls.sessions())}
        for each in everyone if call_id is None else (str(call_id),):
            await self.caught_up(each)
            if call := self.calls.live.get(each):
                await call.settle()
        running = self._notices.running - {asyncio.current_task()}
        if running and len(running) == len(self._notices.running):
            await asyncio.wait(running, timeout=_CLOSING_SECONDS)

    async def records(self, call_id: str) -> list[Record]:
        """Every record of a call, live or ended, in order. An unknown call has none."""
        try:
            return await self._read(str(call_id), self.host.writer.store.all_records)
        except UnknownCallError:
            return []

    async def report(self, call_id: str) -> CallReport:
        """Where a call stands, with its unresolved findings."""
        call_id = str(call_id)
        await self.caught_up(call_id)
        if call := self.calls.live.get(call_id):
            return call.core.report()
        return CallReport.model_validate(await self._read(call_id, self.host.writer.store.call))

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

    def watch(self, watcher: Watcher) -> None:
        self.host.watchers.append(watcher)

    async def aclose(self) -> None:
        """Finish what is in flight, unhook, and store everything. Live calls stay resumable."""
        if self._closed:
            return
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.settle(), _CLOSING_SECONDS)
        self._closed = True
        await asyncio.gather(*(session.detach() for session in self.calls.sessions()))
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

    async def _enter_later(self, event: Event) -> None:
        await self.enter(event)

    async def _read(self, call_id: str, read: Callable[[str, str], _T]) -> _T:
        await self.caught_up(call_id)
        if call := self.calls.live.get(call_id):
            await call.settle("own events")
        if not await self.host.writer.flush():
            raise StoreError(f"the store is failing: {self.host.writer.error}")
        return await asyncio.to_thread(read, self.host.tenant, call_id)

    def _call_back(self, kind: type, name: str, callback: _F) -> _F:
        check_function(name, callback, kind.__name__.lower())
        self._notices.callbacks[kind].append(callback)
        return callback


def _sent(call_id: str, record_id: str, how: str) -> Delivery:
    return Delivery(call_id=call_id, record_id=record_id, status="sent", detail=how)


def _rode_in_result(steer: Steer) -> Delivery:
    return _sent(steer.call_id, steer.record_id, "in the tool result")
