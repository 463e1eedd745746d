"""`/v1/stream`: events in and frames out, for any number of calls on one socket."""

import asyncio
import contextlib
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any

import orjson
from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from supafone_sidecar.live.background import log_fault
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

    def __init__(self, tenant: Tenant, transmit: Callable[[str], Awaitable[None]]) -> None:
        self._tenant, self._transmit = tenant, transmit
        self._outbox: deque[Frame] = deque()
        self._receipts: list[Receipt] = []
        self._has_frames, self._has_receipts = asyncio.Event(), asyncio.Event()
        self._has_room = asyncio.Event()
        self._order = Order()
        self._busy_seconds, self._in_hand = 0.0, 0
        tenant.streams.add(self)
        self._closed = False
        self._tasks = [asyncio.create_task(self._write()), asyncio.create_task(self._acknowledge())]

    @property
    def is_busy(self) -> bool:
        """Some event that was taken has not been answered."""
        return bool(self._outbox or self._receipts or self._in_hand)

    async def take(self, message: str | bytes) -> None:
        """Decide on one message. A bad one is answered with an error, and the rest carry on."""
        given, began = None, monotonic()
        try:
            given = parse_json(message)
            if self._tenant.is_closing:
                raise OverloadError("this node is shutting down; send it again")
            if self._order.refused:
                self._order.check(given)
            # Not inside `append`: the list is swapped for a new one while this waits.
            receipt = await self._tenant.submit(given, self.send, stays=True)
            self._receipts.append(receipt)
            self._has_receipts.set()
        except SidecarError as error:
            self.send(frames.error(error, given), given)
        except Exception as error:
            log_fault("an event", error)
            self.send(frames.error(SidecarError("the event could not be handled"), given))
        self._busy_seconds += monotonic() - began
        if self._busy_seconds > _SECONDS_PER_TURN:
            self._busy_seconds = 0.0
            await asyncio.sleep(0)  # A burst on this socket must not keep others waiting.
        while len(self._outbox) + len(self._receipts) >= MAX_UNANSWERED and not self._closed:
            self._has_room.clear()
            await self._has_room.wait()

    def send(self, frame: Frame, about: Any = None) -> None:
        if frame["type"] == "error":
            self._order.note(frame, about)
        if not self._closed:
            self._outbox.append(frame)
            self._has_frames.set()

    def close(self) -> None:
        self._closed = True
        self._tenant.streams.discard(self)
        self._outbox.clear()
        self._has_room.set()
        for task in self._tasks:
            task.cancel()

    async def _acknowledge(self) -> None:
        while True:
            await self._has_receipts.wait()
            self._has_receipts.clear()
            receipts, self._receipts = self._receipts, []
            self._in_hand = len(receipts)
            self._outbox.extend(await self._tenant.acknowledge(receipts))
            self._in_hand = 0
            self._has_frames.set()

    async def _write(self) -> None:
        try:
            while True:
                await self._has_frames.wait()
                self._has_frames.clear()
                while self._outbox:
                    frame, holds_lease = self._outbox.popleft(), self._tenant.brain.host.holds_lease
                    # A node that was paused wakes with steers that are no longer its to give.
                    if holds_lease is None or frame["type"] != "directive" or holds_lease():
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
    conversation = Stream(grant.tenant, socket.send_text)
    with contextlib.closing(conversation), contextlib.suppress(WebSocketDisconnect):
        while (message := await socket.receive())["type"] == "websocket.receive":
            await conversation.take(message.get("text") or message.get("bytes") or "")
