"""One tenant's way in: events go to its brain, and frames go back to whoever sent them."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any, NamedTuple

from supafone_sidecar.audit.store import Log, Store
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.queue import Steps, Ticket
from supafone_sidecar.live.calls.setups import for_call
from supafone_sidecar.schema.errors import EventError, SidecarError, StoreError
from supafone_sidecar.schema.events import CallStart, Event
from supafone_sidecar.schema.limits import MAX_ID_CHARS, MAX_LIVE_CALLS
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.server import frames
from supafone_sidecar.server.frames import Frame
from supafone_sidecar.server.rate_limit import RateLimit

Send = Callable[[Frame], None]
Handler = Callable[[str, Any], Awaitable[Any]]
"""Takes a call's id and a JSON payload, and returns JSON. It may run twice for one payload."""


class ShedError(SidecarError):
    """A partial was dropped under load. Its final will say the same, so it is not sent again."""

    code = "shed"


class Receipt(NamedTuple):
    """An event that is taken but perhaps not yet stored."""

    call_id: str
    event_id: str
    log: Log | None
    """`None` when another node has the call."""
    answer: "asyncio.Future[Frame] | None" = None
    """That node's ack or error. With neither, it goes straight to the event's `send`."""


class Tenant:
    def __init__(self, brain: Brain, rate: RateLimit | None = None) -> None:
        self.brain = brain
        self.name = brain.host.tenant
        self.store: Store = brain.host.writer.store
        self.handlers: dict[str, Handler] = {}
        self.sheds_partials = False
        self.is_closing = False
        self.streams: set[Any] = set()
        self._rate = rate
        self._refused_openings: dict[str, None] = {}

    def spend(self, events: int = 1) -> None:
        """Raises when the tenant is past its rate."""
        if self._rate:
            self._rate.take(events)

    async def submit(self, given: Any, send: Send | None = None, stays: bool = False) -> Receipt:
        """`queue` an event, and wait until it is decided."""
        return await (await self.queue(given, send, stays)).outcome()

    async def queue(self, given: Any, send: Send | None, stays: bool = False) -> Ticket[Receipt]:
        """Put an event in its call's queue; its directive and finding frames go to `send`.

        With `stays`, so do the call's later ones: a model's, a timer's, a whisper's.
        """
        try:
            event = parse_event(given)
            if event.type == "call_start":
                host = self.brain.host
                for_call(host.setup, event, host.reflexes, host.profiles)
        except EventError:
            self._note_refused_opening(given)
            raise
        if self._refused_openings and event.call_id in self._refused_openings:
            await self._open_in_shadow(event)
        if self.sheds_partials and event.type == "transcript" and not event.final:
            raise ShedError("partial transcripts are being dropped under load")
        if self._rate and event.type != "call_end":
            self._rate.take()
        return await self.route(event, send, stays)

    async def route(self, event: Event, send: Send | None, stays: bool) -> Ticket[Receipt]:
        return self.brain.put(event.call_id, self._decide(event, monotonic(), send, stays))

    async def at_owner(self, name: str, call_id: str, payload: Any) -> Any:
        """Run one of `handlers` on the node that has the call."""
        return await self.handlers[name](call_id, payload)

    async def is_live(self, call_id: str) -> bool:
        """Whether this server, on any of its nodes, has the call in hand."""
        return self.brain.calls.has(call_id)

    async def decide(self, event: Event, send: Send | None = None, stays: bool = False) -> Receipt:
        """For a call that is on this node."""
        return await (await Tenant.route(self, event, send, stays)).outcome()

    async def acknowledge(self, receipts: list[Receipt]) -> list[Frame]:
        """An ack for each event once it is stored, or an error where it is not."""
        writer, answers = self.brain.host.writer, []
        stored = await writer.flush_unless_failing()
        for call_id, event_id, log, answer in receipts:
            if log is None:
                answers += [await answer] if answer else []
            elif stored and not log.has_gap:
                answers.append(frames.ack(call_id, event_id))
            else:
                failure = StoreError(f"not stored: {writer.error or 'send it again'}")
                answers.append(frames.error(failure, {"call_id": call_id, "id": event_id}))
        return answers

    async def up_to_date(self) -> "Tenant":
        """Wait a moment for the writer, so that a read shows what has just been decided."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.brain.host.writer.flush(), 1.0)
        return self

    def _note_refused_opening(self, given: Any) -> None:
        if not isinstance(given, dict) or given.get("type") != "call_start":
            return
        if (
            given.get("mode") not in (None, "apply")
            or given.get("contract")
            or given.get("profile")
        ):
            self._refused_openings[str(given.get("call_id"))[:MAX_ID_CHARS]] = None
            if len(self._refused_openings) > MAX_LIVE_CALLS:
                del self._refused_openings[next(iter(self._refused_openings))]

    async def _open_in_shadow(self, event: Event) -> None:
        """Its client asked for limits that we could not read, so the call is heard, not steered."""
        if event.type != "call_start" and not await self.is_live(event.call_id):
            opening = CallStart(call_id=event.call_id, id="refused-opening", mode="shadow")
            await self.route(opening, None, False)
        self._refused_openings.pop(event.call_id, None)

    def _decide(
        self, event: Event, arrived: float, send: Send | None, stays: bool
    ) -> Steps[Receipt]:
        call = yield from self.brain.calls.find(event)
        outbox = call.outbox
        if stays and send != outbox.client:
            outbox.connect(send)
        is_client = send == outbox.client
        result = yield from call.take(event, arrived)
        if send is not None and (result.repeat or not is_client):
            # A repeat's first answer may have been lost with its socket.
            for record in outbox.raised_by(result.event_id) if result.repeat else result.records:
                for frame in outbox.frames(record):
                    send(frame)
        return Receipt(event.call_id, result.event_id, call.log)
