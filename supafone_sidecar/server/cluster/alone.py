"""Without Redis, a node goes on with the calls whose sockets it holds.

Another node may still reach Redis and take such a call, so the store stands in for the lease: a
steer leaves only once its record is stored under this node's name. Whoever has the call next has
then seen it, and a node that was replaced can store, and so send, nothing.
"""

import asyncio
from dataclasses import dataclass
from functools import partial

from supafone_sidecar.audit.store import Log
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.live.calls.queue import Steps, Wait
from supafone_sidecar.schema.errors import StoreError
from supafone_sidecar.server.cluster.node import NoLeaseError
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
            self.brain.host.background.spawn(partial(self._send_if_stored, call.log, frame))

    async def _send_if_stored(self, log: Log, frame: Frame) -> None:
        # If not, its event is not acknowledged either, and the client asks again.
        if await self.brain.host.writer.flush() and not log.has_gap:
            self.send(frame)


class Alone:
    def __init__(self, brain: Brain) -> None:
        self.calls: set[str] = set()
        self._brain = brain

    def keep(self, call: LiveCall, send: Send) -> None:
        """A call that is steered through a vendor's API is left: that cannot drop a repeat."""
        if not call.attached and not call.log.has_gap:
            self.calls.add(call.call_id)
            is_wrapped = isinstance(send, OnceStored)
            call.outbox.client = send if is_wrapped else OnceStored(self._brain, send)

    def admit(self, call_id: str) -> Steps[None]:
        """Refuses any call but those kept and new ones: another node may be steering it."""
        host, call = self._brain.host, self._brain.calls.live.get(call_id)
        if call:
            is_ours = call_id in self.calls and not call.log.has_gap
        else:
            has = partial(host.writer.store.stored_among, host.tenant, [call_id])
            try:
                is_ours = not host.writer.is_failing and not (
                    yield Wait(partial(asyncio.to_thread, has), has)
                )
            except StoreError:
                is_ours = False
        if not is_ours:
            raise NoLeaseError
