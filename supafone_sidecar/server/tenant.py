"""One tenant's way in: events go to its brain, and frames go back to whoever sent them."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any, NamedTuple

from supafone_sidecar.audit.store import Log, Store
from supafone_sidecar.core.decisions import Step
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.call import LiveCall
from supafone_sidecar.live.notices import alerts_of
from supafone_sidecar.schema.errors import StoreError
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.schema.record import Record
from supafone_sidecar.server import frames
from supafone_sidecar.server.frames import Frame

Send = Callable[[Frame], None]


class Receipt(NamedTuple):
    """An event that is decided but perhaps not yet stored."""

    call_id: str
    event_id: str
    log: Log


class Tenant:
    def __init__(self, brain: Brain) -> None:
        self.brain = brain
        self.name = brain.host.tenant
        self.store: Store = brain.host.writer.store
        brain.watch(self._tell_the_client)

    async def submit(self, given: Any, send: Send | None = None, stays: bool = False) -> Receipt:
        """Decide on an event; its directive and finding frames go to `send`.

        With `stays`, so do the call's later ones: a model's, a timer's, a whisper's.
        """
        event = parse_event(given)
        call = await self.brain.call_for(event)
        if stays:
            call.client = send
        result = await call.observe(event)
        if send is not None and result.repeat:
            # The first answer may have been lost with its socket.
            for record in call.core.decisions.raised_by(result.event_id):
                _send_record(call, record, send)
        elif send is not None and send != call.client:
            for record in result.records:
                _send_record(call, record, send)
        return Receipt(event.call_id, result.event_id, call.log)

    async def acknowledge(self, receipts: list[Receipt]) -> list[Frame]:
        """An ack for each event once it is stored, or an error where it is not."""
        writer = self.brain.host.writer
        stored = await writer.flush()
        failure = StoreError(f"not stored: {writer.error or 'the store is too far behind'}")
        return [
            frames.ack(call_id, event_id)
            if stored and not log.has_gap
            else frames.error(failure, {"call_id": call_id, "id": event_id})
            for call_id, event_id, log in receipts
        ]

    async def up_to_date(self) -> "Tenant":
        """Wait a moment for the writer, so that a read shows what has just been decided."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.brain.host.writer.flush(), 1.0)
        return self

    def _tell_the_client(self, call: LiveCall, event: Event, step: Step) -> None:
        if call.client is not None:
            for record in step.records:
                _send_record(call, record, call.client)


def _send_record(call: LiveCall, record: Record, send: Send) -> None:
    if record.delivery in ("pending", "unsupported") and (steer := call.steer_of(record)):
        send(frames.directive(steer))
    for alert in alerts_of(record):
        send(frames.finding(alert))
