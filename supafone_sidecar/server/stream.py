"""`/v1/stream`: events in and frames out, for any number of calls on one socket."""

import asyncio
import contextlib
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from time import monotonic
from typing import Any

import orjson
from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from supafone_sidecar.live.background import log_fault
from supafone_sidecar.live.calls.queue import Ticket
from supafone_sidecar.schema.errors import OverloadError, SidecarError
from supafone_sidecar.schema.parse import parse_json
from supafone_sidecar.server import frames
from supafone_sidecar.server.frames import Frame
from supafone_sidecar.server.order import Order
from supafone_sidecar.server.sockets import admit
from supafone_sidecar.server.tenant import Receipt, Tenant

logger = logging.getLogger(__name__)
router = APIRouter()

# Past this many unanswered events, the socket is not read, and the sender slows down.
MAX_UNANSWERED = 2000
_SECONDS_PER_TURN = 0.002


class Stream:
    """One client's conversation, over any transport that carries text messages in order."""

    def __init__(
        self,
        tenant: Tenant,
        transmit: Callable[[str], Awaitable[None]],
        tells_decided: bool = False,
    ) -> None:
        self._tenant, self._transmit = tenant, transmit
        self._tells_decided, self._is_store_late = tells_decided, False
        self._outbox: deque[Frame] = deque()
        self._receipts: list[Receipt] = []
        self._has_frames, self._has_receipts = asyncio.Event(), asyncio.Event()
        self._has_room = asyncio.Event()
        self._order = Order()
        self._busy_seconds, self._undecided, self._in_hand = 0.0, 0, 0
        tenant.streams.add(self)
        self._closed = False
        self._tasks = [asyncio.create_task(self._write()), asyncio.create_task(self._acknowledge())]

    @property
    def is_busy(self) -> bool:
        """Some event that was taken has not been answered."""
        return bool(self._unanswered or self._in_hand)

    async def take(self, message: str | bytes) -> None:
        """Queue one message for its call. A bad one gets an error, and the rest carry on."""
        given, began = None, monotonic()
        try:
            given = parse_json(message)
            if self._tenant.is_closing:
                raise OverloadError("this node is shutting down; send it again")
            if self._order.refused:
                self._order.check(given)
            ticket = await self._tenant.queue(given, self.send, stays=True)
        except Exception as error:
            self._refuse(error, given)
        else:
            self._undecided += 1
            ticket.when_done(partial(self._decided, ticket, given))
        self._busy_seconds += monotonic() - began
        if self._busy_seconds > _SECONDS_PER_TURN:
            self._busy_seconds = 0.0
            await asyncio.sleep(0)  # A burst on this socket must not keep others waiting.
        while self._unanswered >= MAX_UNANSWERED and not self._closed:
            self._has_room.clear()
            await self._has_room.wait()

    def send(self, frame: Frame, about: Any = None) -> None:
        if frame["type"] == "error":
            self._order.note(frame, about)
        if not self._closed and (self._tells_decided or frame["type"] != "decided"):
            self._outbox.append(frame)
            self._has_frames.set()

    def close(self) -> None:
        self._closed = True
        self._tenant.streams.discard(self)
        self._outbox.clear()
        self._has_room.set()
        for task in self._tasks:
            task.cancel()

    @property
    def _unanswered(self) -> int:
        return self._undecided + len(self._receipts) + len(self._outbox)

    def _decided(self, ticket: Ticket[Receipt], given: Any) -> None:
        self._undecided -= 1
        if ticket.error:
            self._refuse(ticket.error, given)
        elif not self._closed:
            self._receipts.append(ticket.result())
            self._has_receipts.set()
            if self._is_store_late:
                self._tell_decided(self._receipts[-1:])

    def _tell_decided(self, receipts: list[Receipt]) -> None:
        for receipt in receipts:
            if receipt.log:  # Otherwise the call's own node says so.
                self.send(frames.decided(receipt.call_id, receipt.event_id))

    def _store_is_late(self, in_hand: list[Receipt]) -> None:
        self._is_store_late = True
        self._tell_decided(in_hand + self._receipts)

    def _refuse(self, error: Exception, given: Any) -> None:
        if not isinstance(error, SidecarError):
            log_fault("an event", error)
            error = SidecarError("the event could not be handled")
        self.send(frames.error(error, given), given)

    async def _acknowledge(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            await self._has_receipts.wait()
            self._has_receipts.clear()
            receipts, self._receipts = self._receipts, []
            self._in_hand = len(receipts)
            late = loop.call_later(frames.LATE_SECONDS, self._store_is_late, receipts)
            self._outbox.extend(await self._tenant.acknowledge(receipts))
            late.cancel()
            self._in_hand, self._is_store_late = 0, False
            self._has_frames.set()

    async def _write(self) -> None:
        try:
            while True:
                await self._has_frames.wait()
                self._has_frames.clear()
                while self._outbox:
                    frame, holds_lease = self._outbox.popleft(), self._tenant.brain.host.holds_lease
                    # A node that was paused wakes with steers that are no longer its to give.
                    is_steer = frame["type"] == "directive"
                    if holds_lease is None or not is_steer or holds_lease(frame["call_id"]):
                        await self._transmit(orjson.dumps(frame).decode())
                self._has_room.set()
        except Exception:
            logger.debug("a client went away")
            self.close()


@router.websocket("/v1/stream")
async def stream(socket: WebSocket) -> None:
    grant = await admit(socket, writes=True)
    if grant is None:
        return
    tells_decided = socket.query_params.get("decided") == "true"
    conversation = Stream(grant.tenant, socket.send_text, tells_decided)
    with contextlib.closing(conversation), contextlib.suppress(WebSocketDisconnect):
        while (message := await socket.receive())["type"] == "websocket.receive":
            await conversation.take(message.get("text") or message.get("bytes") or "")
