"""One call, as the application and its runtime's adapter hold it."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from supafone_sidecar.core.reflex import Finding
from supafone_sidecar.live.adapter import Adapter, Link
from supafone_sidecar.live.asking import note_guidance
from supafone_sidecar.live.background import Work, log_fault
from supafone_sidecar.live.calls.call import LiveCall, Result
from supafone_sidecar.live.supervisor import Given, Supervisor
from supafone_sidecar.live.tools import wrapper
from supafone_sidecar.schema.belief import Belief
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.schema.errors import SidecarError
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.schema.record import CallReport, Record
from supafone_sidecar.schema.setup import Setup

logger = logging.getLogger(__name__)

_F = TypeVar("_F", bound=Callable[..., Any])


class AttachedCall:
    def __init__(self, brain: Supervisor, call_id: str, adapter: Adapter, setup: Setup) -> None:
        self.brain, self.call_id, self.adapter, self.setup = brain, call_id, adapter, setup
        self.link: Link | None = None
        self.interrupts = self.has_joined = self.is_new = False
        self.skipped = 0
        """Native events of a kind that the adapter does not know."""
        self.malformed = 0
        self.wrapped_tools: set[str] = set()
        self._reader = adapter.reader()
        self._reader.clock = lambda: self.live.core.state.now if self.live else 0.0
        self._wrapped_ids: set[str] = set()
        self._detached = False

    @property
    def live(self) -> LiveCall | None:
        """`None` before the first event and after the last."""
        return self.brain.calls.live.get(self.call_id)

    @property
    def belief(self) -> Belief:
        return self.live.core.state.belief if self.live else Belief()

    def feed(self, event: Given) -> None:
        """Hand over one of our events, from any thread. It never waits and never raises."""
        try:
            parsed = parse_event(self._own(event), defers=True)
            if loop := self.brain.host.background.elsewhere():
                loop.call_soon_threadsafe(self._queue, parsed)
            else:
                self._queue(parsed)
        except Exception as error:
            self._report(error)

    def feed_native(self, native: Mapping[str, Any]) -> None:
        """Hand over one of the runtime's own events. It never waits and never raises."""
        try:
            events = self._reader.read(native)
        except Exception as error:
            self._report(error)
            return
        while self._reader.faults:
            self._report(self._reader.faults.pop())
        self.skipped += events is None
        for event in events or ():
            self.feed(event)

    async def observe(self, event: Given) -> Result:
        """As `brain.observe`, with `call_id` filled in."""
        return await self.brain.observe(self._own(event))

    async def caught_up(self) -> None:
        """Wait until everything fed so far is decided."""
        await self.brain.caught_up(self.call_id)

    async def delivered(self) -> None:
        """Wait until every steer decided so far has been sent. Never waits for a model."""
        await self.caught_up()
        if live := self.live:
            await live.settle("delivery")

    def screen(self, sentence: str) -> Finding | None:
        """The finding that a sentence would raise if the agent spoke it now."""
        return self.brain.screen(self.call_id, sentence)

    async def screened(self, sentence: str) -> Finding | None:
        """`screen`, with the encoder run off the loop."""
        return await self.brain.screened(self.call_id, sentence)

    def check_tool(self, name: str, arguments: Any, tool_call_id: str | None = None) -> str | None:
        return self.brain.check_tool(self.call_id, name, arguments, tool_call_id)

    def spawn(self, work: Work) -> "asyncio.Task[None] | None":
        """Run an adapter's background work until the brain closes; later, if no loop runs yet."""
        return self.brain.host.background.spawn(work)

    def tool(self, function: _F, *, name: str | None = None) -> _F:
        return wrapper.wrap(self.brain, function, self.call_id, name)

    async def guidance(self, wait: float = 0.0) -> Directive | None:
        note_guidance(self)
        return await self.brain.guidance(self.call_id, wait)

    async def settle(self) -> None:
        await self.brain.settle(self.call_id)

    async def records(self) -> list[Record]:
        return await self.brain.records(self.call_id)

    async def report(self) -> CallReport:
        return await self.brain.report(self.call_id)

    async def aclose(self) -> None:
        """End the call and unhook from its session."""
        await self.caught_up()
        if self.live and not self.live.core.state.ended:
            await self.observe({"type": "call_end"})
        await self.detach()

    async def detach(self) -> None:
        """Unhook from the session without ending the call."""
        link, self.link, self._detached = self.link, None, True
        self.brain.calls.sessions.forget(self)
        if link is not None:
            try:
                await link.aclose()
            except Exception as error:
                log_fault(f"closing the {self.adapter.name} link", error)

    async def __aenter__(self) -> "AttachedCall":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _own(self, event: Given) -> Given:
        if isinstance(event, Mapping):
            return {**event, "call_id": self.call_id}
        parsed = parse_event(event)
        parsed.call_id = self.call_id
        return parsed

    def _queue(self, event: Event) -> None:
        try:
            if not self._detached and not self._is_reported_by_wrapper(event):
                self.brain.queue(event).when_failed(self._report)
        except Exception as error:
            self._report(error)

    def _is_reported_by_wrapper(self, event: Event) -> bool:
        """`brain.tool` reports its own calls, so the runtime's view of them would count twice."""
        if event.type != "tool_call" and event.type != "tool_result":
            return False
        if event.name in self.wrapped_tools:
            self._wrapped_ids.add(event.tool_call_id)
        return event.tool_call_id in self._wrapped_ids

    def _report(self, error: Exception) -> None:
        self.malformed += 1
        if isinstance(error, SidecarError):
            logger.warning("call %r: a %s event: %s", self.call_id, self.adapter.name, error)
        else:
            log_fault(f"reading a {self.adapter.name} event of call {self.call_id!r}", error)
