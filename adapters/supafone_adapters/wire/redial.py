"""A websocket of our own beside the call, which reconnects with backoff when it drops."""

import asyncio
import logging
import random
from collections.abc import Iterator
from time import monotonic
from urllib.parse import urlsplit

import orjson
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import (
    ConnectionClosedError,
    ConnectionClosedOK,
    InvalidStatus,
    WebSocketException,
)
from websockets.frames import CloseCode
from websockets.typing import Subprotocol

from supafone_adapters.sideband import Sideband
from supafone_adapters.wire.addresses import Address
from supafone_adapters.wire.link import ChannelDown, SocketLink
from supafone_sidecar.live.adapter import Frame, is_loopback

logger = logging.getLogger(__name__)

_MAX_FRAME_BYTES = 16 * 1024 * 1024
# A connection that lasted this long was a good one, and the backoff starts over.
_STEADY_SECONDS = 10.0
# Trying again cannot mend these. A 404 can: a call is not there until it has been accepted.
_REFUSALS = frozenset({301, 302, 303, 307, 308, 400, 401, 403, 410})
# At debug level `websockets` logs request headers, and so the key.
_WIRE_LOG = logging.getLogger(__name__ + ".wire")
_WIRE_LOG.setLevel(logging.WARNING)


def backoff(first: float) -> Iterator[float]:
    """Jittered, so that the calls of one outage do not all come back at once."""
    ceiling = first
    while True:
        yield random.uniform(ceiling / 2, ceiling)
        ceiling = min(2 * ceiling, 32 * first)


class _Direct(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        return exc  # The key is for this host alone.


class Redial:
    def __init__(self, link: SocketLink, address: Address, sideband: Sideband) -> None:
        self._link, self._address, self._sideband = link, address, sideband
        self._socket: ClientConnection | None = None
        self._is_settled = asyncio.Event()
        """Set while there is a socket, and once there will be no more."""
        self._is_closed = False
        self._task: asyncio.Task[None] | None = None
        link.call.spawn(self._run)

    async def send(self, frame: Frame) -> None:
        """Waits out a reconnect, for as long as the delivery's deadline allows."""
        while not self._is_settled.is_set():
            await self._is_settled.wait()
        if self._socket is None:
            raise ChannelDown("the sideband is closed")
        await self._socket.send(orjson.dumps(frame).decode())

    async def aclose(self) -> None:
        self._is_closed = True
        if self._task and self._task is not asyncio.current_task():
            self._task.cancel()
            await asyncio.wait([self._task], timeout=2)

    async def _run(self) -> None:
        self._task = asyncio.current_task()
        try:
            cause = await self._keep_listening()
        finally:
            self._is_settled.set()
        if cause:
            call = self._link.call
            logger.error(
                "call %r: the %s sideband gave up: %s", call.call_id, call.adapter.name, cause
            )
            self._link.closed(False)
            await call.caught_up()
            await call.detach()

    async def _keep_listening(self) -> str | None:
        """Until the call ends, or else why it stopped."""
        failures, waits = 0, backoff(self._sideband.retry_seconds)
        while not self._is_closed:
            began = monotonic()
            try:
                await self._listen()
                self._link.closed(True)
                return None
            except InvalidStatus as error:
                cause = f"HTTP {error.response.status_code}"
                if error.response.status_code in _REFUSALS:
                    return cause
            except ConnectionClosedError as error:
                cause = f"closed with code {error.rcvd.code if error.rcvd else 1006}"
                self._link.missed_some()
                if monotonic() - began > _STEADY_SECONDS:
                    failures, waits = 0, backoff(self._sideband.retry_seconds)
            except (OSError, EOFError, WebSocketException) as error:
                cause = type(error).__name__
            failures += 1
            if failures >= self._sideband.attempts:
                return f"{cause}, {failures} times in a row"
            await asyncio.sleep(next(waits))
        return None

    async def _listen(self) -> None:
        address = self._address
        async with _Direct(
            address.url,
            additional_headers=address.headers,
            subprotocols=[Subprotocol(each) for each in address.subprotocols] or None,
            proxy=None if is_loopback(urlsplit(address.url).hostname) else True,
            max_size=_MAX_FRAME_BYTES,
            close_timeout=1,
            logger=_WIRE_LOG,
        ) as socket:
            self._socket = socket
            self._is_settled.set()
            try:
                while True:
                    self._link.see(await socket.recv())
            except ConnectionClosedOK as closed:
                if closed.rcvd and closed.rcvd.code == CloseCode.GOING_AWAY:
                    # The server is restarting; the call is not over.
                    raise ConnectionClosedError(closed.rcvd, None) from None
            finally:
                self._socket = None
                self._is_settled.clear()
