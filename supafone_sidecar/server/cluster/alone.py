"""Without Redis, a node goes on with the calls that it holds, and with new ones.

Another node may still reach Redis and take such a call, so the store stands in for the lease: a
steer leaves only once its record is stored under this node's name. Whoever has the call next has
then seen it, and a node that was replaced can store, and so send, nothing.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from supafone_sidecar.audit.store import Log
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.live.calls.queue import Steps, Wait
from supafone_sidecar.schema.errors import StoreError
from supafone_sidecar.server.cluster.node import FarClient, NoLeaseError
from supafone_sidecar.server.frames import Frame
from supafone_sidecar.server.tenant import Send


@dataclass(frozen=True, slots=True)
class OnceStored:
    """A socket that is given each steer only after the store has it."""

    brain: Brain
    send: Send

    def __call__(self, frame: Frame) -> None:
        if frame["type"] != "directive":
            self.send(frame)
        elif call := self.brain.calls.live.get(frame["call_id"]):
            self.brain.host.background.spawn(partial(self._send_if_stored, call, frame))

    async def _send_if_stored(self, call: LiveCall, frame: Frame) -> None:
        # If not, its event is not acknowledged either, and the client asks again.
        if await self.brain.host.writer.flush() and not call.log.has_gap:
            self.send(frame)


class Alone:
    def __init__(self, brain: Brain) -> None:
        self._brain = brain
        self._logs: dict[str, Log | None] = {}
        """The calls that it goes on with. One that is not live yet has no log."""

    def begin(self) -> None:
        self._brain.host.stores_first = True
        for call in self._brain.calls.live.values():
            self._logs[call.call_id] = call.log
            if call.outbox.client and not isinstance(call.outbox.client, OnceStored | FarClient):
                call.outbox.client = OnceStored(self._brain, call.outbox.client)

    def end(self) -> None:
        self._brain.host.stores_first = False
        self._logs.clear()

    def holds(self, call_id: str) -> bool:
        """Once the store has refused a call, it is left to whoever took it."""
        if call_id not in self._logs:
            return False
        log, call = self._logs[call_id], self._brain.calls.live.get(call_id)
        if call and not (log and log.has_gap):
            log = self._logs[call_id] = call.log
        is_lost = log is not None and log.has_gap
        if call and is_lost:
            self._brain.calls.abandon(call)  # Or its own events would wait in its queue for Redis.
        return not is_lost

    def admit(self, call_id: str, may_take: bool = False) -> Steps[None]:
        """Refuses a stored call that is not live here, since another node may be steering it."""
        host = self._brain.host
        if call := self._brain.calls.live.get(call_id):
            if host.stores_first:  # Redis may have come back while the event was queued.
                self._logs.setdefault(call_id, call.log)
            if not self.holds(call_id):
                raise NoLeaseError
            return
        # One that it has had and lost is not taken back, or two nodes would pass it to and fro.
        is_ours = may_take and call_id not in self._logs
        if not (is_ours or host.writer.is_failing):
            stored = partial(host.writer.store.stored_among, host.tenant, [call_id])
            with suppress(StoreError):
                is_ours = not (yield Wait(partial(asyncio.to_thread, stored), stored))
        # Redis may have come back while it waited.
        if not is_ours or host.writer.is_failing or not host.stores_first:
            raise NoLeaseError
        self._logs[call_id] = None

    async def confirm(self, call_id: str) -> None:
        """Before an answer that may hold a steer."""
        if not await self._brain.host.writer.flush_unless_failing():
            raise StoreError("neither Redis nor the store can be reached; send it again")
        if not self.holds(call_id):
            raise NoLeaseError
