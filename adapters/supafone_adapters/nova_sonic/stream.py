"""Listen in on the AWS SDK's bidirectional stream, in place, as `Tap` does on a websocket."""

import asyncio
import importlib
from collections.abc import Awaitable, Callable
from typing import Any

import orjson

from supafone_adapters.in_process import Hooks, quietly
from supafone_adapters.wire.link import ChannelDown, SocketLink
from supafone_sidecar.live.adapter import Frame
from supafone_sidecar.schema.errors import ConfigError

_TAPPED = "_supafone_tapped"
_Method = Callable[..., Awaitable[Any]]


def is_stream(session: object) -> bool:
    publisher = getattr(session, "input_stream", None)
    return type(publisher).__module__.startswith("smithy_") and hasattr(session, "await_output")


def _payload(chunk: object) -> bytes | None:
    return getattr(getattr(chunk, "value", None), "bytes_", None)


class StreamTap:
    def __init__(self, link: SocketLink, stream: Any) -> None:
        if getattr(stream, _TAPPED, False):
            raise ConfigError("this connection is supervised already")
        self._link, self._hooks = link, Hooks()
        self._models = importlib.import_module("aws_sdk_bedrock_runtime.models")
        self._publisher, self._publish = stream.input_stream, stream.input_stream.send
        # While a result waits for its verdict, the application's audio must not overtake it.
        self._in_order = asyncio.Lock()
        # Each event's signature covers the one before, so two must never be written at once.
        self._writing = asyncio.Lock()
        self._is_closed = False
        setattr(stream, _TAPPED, True)
        self._hooks.on_close(delattr, stream, _TAPPED)
        self._hooks.wrap(self._publisher, "send", self._pass_on)
        self._hooks.wrap(stream, "await_output", self._await_output)
        self._hooks.wrap(self._publisher, "close", self._close)
        if stream.output_stream is not None:
            self._hooks.wrap(stream.output_stream, "receive", self._receive)

    async def send(self, frame: Frame) -> None:
        if self._is_closed:
            raise ChannelDown("the connection is not open")
        await self._write(self._chunk(orjson.dumps(frame)))

    async def aclose(self) -> None:
        self._hooks.close()

    def _chunk(self, payload: Any) -> Any:
        part = self._models.BidirectionalInputPayloadPart(bytes_=payload)
        return self._models.InvokeModelWithBidirectionalStreamInputChunk(value=part)

    async def _write(self, chunk: Any) -> None:
        async with self._writing:
            await self._publish(chunk)

    async def _pass_on(self, _: _Method, event: Any) -> None:
        payload = _payload(event)
        async with self._in_order:
            if self._link.is_result(payload):
                await self._link.send_result(payload, lambda it: self._write(self._chunk(it)))
            else:
                self._see(payload)
                await self._write(event)

    async def _await_output(self, await_output: _Method) -> Any:
        output, receiver = await await_output()
        self._hooks.wrap(receiver, "receive", self._receive)
        return output, receiver

    async def _receive(self, receive: _Method) -> Any:
        try:
            event = await receive()
        except Exception:
            self._mark_closed(cleanly=False)
            raise
        if event is None:
            self._mark_closed(cleanly=True)
        self._see(_payload(event))
        return event

    async def _close(self, close: _Method) -> None:
        # The SDK also closes the publisher itself, from within a write that has failed.
        self._mark_closed(cleanly=not self._writing.locked())
        await close()

    @quietly
    def _see(self, payload: bytes | None) -> None:
        self._link.see(payload)

    @quietly
    def _mark_closed(self, cleanly: bool) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._link.closed(cleanly)
