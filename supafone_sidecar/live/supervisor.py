"""The part of a brain that takes events and answers questions about its calls."""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Mapping
from functools import partial
from time import monotonic
from typing import Any, TypeVar, cast

from supafone_sidecar.core.call import Call
from supafone_sidecar.core.reflex import Finding
from supafone_sidecar.core.state import CallState
from supafone_sidecar.fences.tool_fence import refusal
from supafone_sidecar.live.background import log_fault, running_loop
from supafone_sidecar.live.calls.call import LiveCall, Result, Watcher
from supafone_sidecar.live.calls.host import Host
from supafone_sidecar.live.calls.queue import Steps, Ticket, in_thread
from supafone_sidecar.live.calls.reading import LARGE_SPEECH, read, size_of
from supafone_sidecar.live.calls.registry import Calls, Resume
from supafone_sidecar.live.delivery.notices import Notices
from supafone_sidecar.live.warm_up import until_warm
from supafone_sidecar.redaction.redactor import Redactor
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.schema.errors import (
    OverloadError,
    SidecarError,
    StoreError,
    UnknownCallError,
)
from supafone_sidecar.schema.events import (
    BaseEvent,
    Event,
    ReadEvent,
    Refusal,
    SpeechHeld,
    ToolCall,
)
from supafone_sidecar.schema.limits import MAX_TEXT_CHARS
from supafone_sidecar.schema.parse import finish_copies, has_deferred, parse_event
from supafone_sidecar.schema.record import CallReport, Record

Given = Mapping[str, Any] | BaseEvent
CLOSING_SECONDS = 3.0

_T = TypeVar("_T")


class Supervisor:
    """A call id that is a number is taken as its text, as in an event."""

    def __init__(self, host: Host, resume: Resume) -> None:
        self.host = host
        self.calls = Calls(host, resume)
        self._notices = Notices(host.background)
        self._without_loop = threading.RLock()
        self._closed = False

    async def observe(self, event: Given) -> Result:
        """Decide on one event. Returns after the reflexes; never waits for a model or the store.

        Raises `EventError` for an event that cannot be read, and for nothing else.
        """
        result = await self.enter(parse_event(event, defers=True))
        if result.steer:
            # Lets a link that needs no I/O deliver before the application's next line.
            await asyncio.sleep(0)
        return result

    async def enter(self, event: Event, ride: bool = False) -> Result:
        """`observe` for an event that is parsed already, and is ours to change."""
        if loop := self.host.background.elsewhere():
            there = asyncio.run_coroutine_threadsafe(self.enter(event, ride), loop)
            return await asyncio.wrap_future(there)
        ticket = self.queue(event, ride)
        return ticket.result() if ticket.is_done else await ticket.outcome()

    def queue(self, event: Event, ride: bool = False) -> Ticket[Result]:
        """Put an event in its call's queue. Not for use while the loop runs in another thread."""
        if self._closed:
            raise SidecarError("the brain is closed")
        return self.put(event.call_id, self._path(event, monotonic(), ride))

    def put(self, call_id: str, steps: Steps[_T]) -> Ticket[_T]:
        if self._closed:
            raise OverloadError("the brain is closed")
        loop = running_loop()
        if loop is None:
            with self._without_loop:
                return self.calls.queues.put(call_id, steps)
        if loop is not self.host.background.loop:
            self.host.background.bind()
        return self.calls.queues.put(call_id, steps)

    async def call_for(self, event: Event) -> LiveCall:
        """The event's call, begun or resumed if need be. For use on the brain's own loop."""
        return await self.put(event.call_id, self.calls.find(event)).outcome()

    def observe_now(self, event: Given, ride: bool = False) -> Result | None:
        """`observe` for synchronous code. `None`: it is queued, behind a transform or a look-up."""
        parsed = parse_event(event, defers=True)
        if loop := self.host.background.elsewhere():
            there = asyncio.run_coroutine_threadsafe(self.enter(parsed, ride), loop)
            with contextlib.suppress(TimeoutError):
                return there.result(self.host.limits.longest_wait)
            return None
        queues, call_id = self.calls.queues, parsed.call_id
        queues.catch_up_blocking(call_id)
        # A steer that is decided after its caller has gone on must take the link.
        ticket = self.queue(parsed, ride and call_id not in queues.waiting)
        queues.catch_up_blocking(call_id, ticket)
        return ticket.result() if ticket.is_done else None

    def check_tool(
        self, call_id: str, name: str, arguments: Any, tool_call_id: str | None = None
    ) -> str | None:
        """Why a tool's fence refuses it now, in words for the agent; `None` when it may run."""
        call_id = str(call_id)
        state = self._core(call_id).state
        spec = state.ledger.specs.get(name)
        if spec is None or spec.fence is None:
            return None
        asked = ToolCall(call_id=call_id, tool_call_id="unrun", name=name, arguments=arguments)
        return self._enforced(asked, self._refusal(asked, state, tool_call_id), state)

    async def checked_tool(self, call_id: str, name: str, arguments: Any) -> str | None:
        """`check_tool`, with the encoder and any long work off the loop."""
        large = None
        try:
            large = await self._in_turn(call_id, self._read_tool(call_id, name, arguments))
            await self.caught_up(call_id)
        except Exception as error:
            log_fault(f"reading the {name} tool", error)
        if large is None:
            return self.check_tool(call_id, name, arguments)
        while True:
            cause, seen = await self._in_turn(call_id, self._check_large(large))
            await self.caught_up(call_id)
            state = self._core(call_id).state
            # The caller may have taken back a yes meanwhile, or the same write may have begun.
            if cause is not None or seen == _fenced_by(state):
                return self._enforced(large, cause, state)

    def screen(self, call_id: str, sentence: str) -> Finding | None:
        """The finding that a sentence would raise if the agent spoke it now."""
        return self._core(str(call_id)).screen(sentence)

    async def screened(self, call_id: str, sentence: str) -> Finding | None:
        """`screen`, with the encoder run off the loop, and a model for policies that wait."""
        if loop := self.host.background.elsewhere():
            there = asyncio.run_coroutine_threadsafe(self.screened(call_id, sentence), loop)
            return await asyncio.wrap_future(there)
        finding = await self._in_turn(call_id, self._screen(call_id, sentence))
        live = self.calls.live.get(call_id)
        if finding or not (live and self.host.reasoner):
            return finding

        def masked() -> str:
            unspoken = SpeechHeld(call_id=call_id, text=sentence[:MAX_TEXT_CHARS])
            live.redactor.mask(unspoken)
            return unspoken.text

        return await live.questions.screen(masked)

    async def guidance(self, call_id: str, wait: float = 0.0) -> Directive | None:
        """The current directive, after waiting at most `wait` seconds for a model in flight."""
        call_id = str(call_id)
        await self.caught_up(call_id)
        call = self.calls.live.get(call_id)
        if call is None:
            return None
        if wait > 0 and call.has_jobs:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(call.settle("model", *call.questions.in_flight()), wait)
        return call.hand_over_guidance("taken by guidance()")

    async def caught_up(self, call_id: str) -> None:
        """Wait for the decisions on every event that was taken."""
        if loop := self.host.background.elsewhere():
            there = asyncio.run_coroutine_threadsafe(self.caught_up(call_id), loop)
            await asyncio.wrap_future(there)
        else:
            self.host.background.bind()
            await self.calls.queues.caught_up(call_id)

    async def settle(self, call_id: str | None = None) -> None:
        """Wait for background reasoning, delivery and callbacks: one call's, or every call's."""
        everyone = {*self.calls.live, *self.calls.queues.waiting}
        for each in everyone if call_id is None else (str(call_id),):
            await self.caught_up(each)
            if call := self.calls.live.get(each):
                await call.settle()
        running = self._notices.running - {asyncio.current_task()}
        if running and len(running) == len(self._notices.running):
            await asyncio.wait(running, timeout=CLOSING_SECONDS)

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

    def watch(self, watcher: Watcher) -> None:
        self.host.watchers.append(watcher)

    def _path(self, event: Event, arrived: float, ride: bool) -> Steps[Result]:
        if has_deferred(event):
            yield from in_thread(partial(finish_copies, event))
        call = yield from self.calls.find(event)
        return (yield from call.take(event, arrived, ride))

    async def _in_turn(self, call_id: str, steps: Steps[_T]) -> _T:
        if loop := self.host.background.elsewhere():
            there = asyncio.run_coroutine_threadsafe(self._in_turn(call_id, steps), loop)
            return await asyncio.wrap_future(there)
        self.host.background.bind()
        return await self.calls.queues.put(call_id, steps).outcome()

    def _screen(self, call_id: str, sentence: str) -> Steps[Finding | None]:
        yield from until_warm()
        core, live = self.calls.core(call_id), self.calls.live.get(call_id)
        unspoken = SpeechHeld(call_id=call_id, text=sentence[:MAX_TEXT_CHARS])
        yield from self._read_ahead(core, unspoken)
        screen = partial(core.screen, sentence, unspoken.reading)
        is_slow = len(sentence) > LARGE_SPEECH or (
            live and live.bulk.slows_speech(sentence, core.state.belief.language)
        )
        return (yield from in_thread(screen)) if is_slow else screen()

    def _read_tool(self, call_id: str, name: str, arguments: Any) -> Steps[ToolCall | None]:
        """Gives the tool call back if checking it would hold up the loop."""
        yield from until_warm()
        core = self.calls.core(call_id)
        spec = core.state.ledger.specs.get(name)
        if not (spec and spec.fence):
            return None
        given = {"call_id": call_id, "tool_call_id": "unrun", "name": name, "arguments": arguments}
        asked = cast(ToolCall, parse_event({"type": "tool_call", **given}, defers=True))
        if has_deferred(asked):
            yield from in_thread(partial(finish_copies, asked))
        is_large = size_of(asked) > 1
        yield from self._read_ahead(core, asked, is_large)
        live = self.calls.live.get(call_id)
        return asked if is_large or (live and live.bulk.has_huge) else None

    def _check_large(self, asked: ToolCall) -> Steps[tuple[str | None, object]]:
        state = self.calls.core(asked.call_id).state
        cause = yield from in_thread(partial(self._refusal, asked, state, None))
        return cause, _fenced_by(state)

    def _refusal(self, asked: ToolCall, state: CallState, tool_call_id: str | None) -> str | None:
        live = self.calls.live.get(asked.call_id)
        said = (live.redactor if live else Redactor(self.host.redact)).as_said(asked.arguments)
        return refusal(asked.name, asked.arguments, state, tool_call_id, masked=said)

    def _enforced(self, asked: ToolCall, cause: str | None, state: CallState) -> str | None:
        if cause is not None:
            self.observe_now(Refusal(call_id=asked.call_id, subject=asked.name, cause=cause))
        return cause if state.setup.mode == "apply" else None

    def _read_ahead(self, core: Call, event: ReadEvent, is_large: bool = False) -> Steps[None]:
        seconds = self.host.limits.read_seconds if self.host.keeps_time else None
        return read(core.reader, event, seconds, is_large)

    def _core(self, call_id: str) -> Call:
        """The call's state once its queue is worked off, for code that cannot await that."""
        if call_id in self.calls.queues.waiting:
            if loop := self.host.background.elsewhere():
                there = asyncio.run_coroutine_threadsafe(self.caught_up(call_id), loop)
                with contextlib.suppress(TimeoutError):
                    there.result(self.host.limits.longest_wait)
            else:
                with self._without_loop:
                    self.calls.queues.catch_up_blocking(call_id)
        return self.calls.core(call_id)

    async def _read(self, call_id: str, read: Callable[[str, str], _T]) -> _T:
        await self.caught_up(call_id)
        if not await self.host.writer.flush():
            raise StoreError(f"the store is failing: {self.host.writer.error}")
        return await asyncio.to_thread(read, self.host.tenant, call_id)


def _fenced_by(state: CallState) -> object:
    """Changes with whatever could turn a fence's yes into a no."""
    uses = state.ledger.uses
    return state.caller_spoke_seq, state.stage, len(uses), len(state.ledger.pending)
