"""A WebRTC data channel, as a transport for the websocket's conversation."""

import asyncio
import contextlib
from typing import TYPE_CHECKING

from supafone_sidecar.schema.errors import LimitError, OverloadError, SidecarError
from supafone_sidecar.schema.limits import MAX_FRAME_BYTES
from supafone_sidecar.schema.parse import parse_json
from supafone_sidecar.server import frames
from supafone_sidecar.server.audio_routes.calls import AudioCall
from supafone_sidecar.server.stream import MAX_UNANSWERED, Stream
from supafone_sidecar.server.tenant import Tenant

if TYPE_CHECKING:
    from aiortc import RTCDataChannel

_MAX_BUFFERED_BYTES = 16 * MAX_FRAME_BYTES


class Channel:
    def __init__(self, tenant: Tenant, call: AudioCall) -> None:
        self.stream, self._call = Stream(tenant, self._transmit), call
        self._channel: RTCDataChannel | None = None
        self._has_room = asyncio.Event()
        self._messages: asyncio.Queue[str | bytes] = asyncio.Queue()
        self._waiting_bytes = 0

    def adopt(self, channel: "RTCDataChannel") -> None:
        """The first channel that the peer opens is the one, whatever its label."""
        if self._channel is not None:
            channel.close()
            return
        self._channel = channel
        channel.on("message", self._receive)
        channel.on("bufferedamountlow", self._has_room.set)
        self._has_room.set()

    async def converse(self) -> None:
        while True:
            message = await self._messages.get()
            self._waiting_bytes -= len(message)
            about = _about(message) if _may_end(message) else {}
            if about.get("type") == "call_end" and about.get("call_id") == self._call.call_id:
                # The last words belong in the call's report.
                await self._call.finish(ends_call=False)
            await self.stream.take(message)
            self._messages.task_done()

    async def caught_up(self) -> None:
        await self._messages.join()

    def _receive(self, message: str | bytes) -> None:
        # Unlike a socket, a channel cannot be left unread, so past the bound we refuse.
        is_full = self._messages.qsize() >= MAX_UNANSWERED
        if len(message) > MAX_FRAME_BYTES:
            too_large = LimitError(f"a message may hold at most {MAX_FRAME_BYTES:,} bytes")
            self.stream.send(frames.error(too_large))
        elif is_full or self._waiting_bytes > _MAX_BUFFERED_BYTES:
            if self._has_room.is_set():
                refusal = OverloadError("too many events are waiting; send it again")
                self.stream.send(frames.error(refusal, _about(message)))
        else:
            self._waiting_bytes += len(message)
            self._messages.put_nowait(message)

    async def _transmit(self, text: str) -> None:
        await self._has_room.wait()
        assert self._channel is not None
        self._channel.send(text)
        if self._channel.bufferedAmount > _MAX_BUFFERED_BYTES:
            self._has_room.clear()


def _may_end(message: str | bytes) -> bool:
    return "call_end" in message if isinstance(message, str) else b"call_end" in message


def _about(message: str | bytes) -> dict[str, object]:
    with contextlib.suppress(SidecarError):
        if isinstance(given := parse_json(message), dict):
            return given
    return {}
