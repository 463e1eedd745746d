"""Stand-ins for a vendor's websocket and HTTP API, on loopback, for tests and examples."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import orjson
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response
from websockets.typing import Subprotocol

from supafone_sidecar.live.adapter import Frame

Rule = Callable[[Frame], Iterable[Frame] | None]
"""Given a client's frame: the replies to it. If it raises, the frame is malformed."""


async def until(condition: Callable[[], object], seconds: float = 30.0) -> None:
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.002)


@dataclass
class VendorSocket:
    """Closes with 1007 on a frame that its rule does not take, as the strictest vendors do."""

    rule: Rule
    url: str = ""
    received: list[Frame] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    refusals: list[int] = field(default_factory=list)
    """HTTP statuses for the next handshakes."""
    connection: ServerConnection | None = None

    async def say(self, *frames: Frame) -> None:
        await until(lambda: self.connection)
        for frame in frames:
            assert self.connection is not None
            await self.connection.send(orjson.dumps(frame).decode())

    async def hang_up(self, code: int = CloseCode.NORMAL_CLOSURE) -> None:
        await until(lambda: self.connection)
        connection, self.connection = self.connection, None
        assert connection is not None
        await connection.close(code)

    def admit(self, connection: ServerConnection, request: Request) -> Response | None:
        self.requests.append(request)
        if not self.refusals:
            return None
        refusal = connection.respond(self.refusals.pop(0), "")
        refusal.headers["Location"] = self.url + "/elsewhere"
        return refusal

    async def converse(self, connection: ServerConnection) -> None:
        self.connection = connection
        try:
            async for message in connection:
                if isinstance(message, bytes):
                    continue
                try:
                    frame = orjson.loads(message)
                    replies = list(self.rule(frame) or ())
                except Exception as error:
                    self.rejected.append(f"{error!r}: {message[:300]}")
                    await connection.close(CloseCode.INVALID_DATA)
                    return
                self.received.append(frame)
                for reply in replies:
                    await connection.send(orjson.dumps(reply).decode())
        except ConnectionClosed:
            pass
        finally:
            if self.connection is connection:
                self.connection = None


@asynccontextmanager
async def vendor_socket(rule: Rule) -> AsyncIterator[VendorSocket]:
    vendor = VendorSocket(rule)

    def first_offered(_: ServerConnection, offered: Any) -> Subprotocol | None:
        return Subprotocol(offered[0]) if offered else None

    async with serve(
        vendor.converse,
        "127.0.0.1",
        0,
        process_request=vendor.admit,
        select_subprotocol=first_offered,
        close_timeout=0.2,
    ) as server:
        vendor.url = f"ws://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}"
        yield vendor


@dataclass(frozen=True, slots=True)
class Requested:
    method: str
    path: str
    headers: dict[str, str]
    body: Any


@dataclass
class VendorApi:
    """Answers 400 to a body that its rule does not take, and otherwise `status` and `reply`."""

    rule: Rule
    host: str = ""
    requests: list[Requested] = field(default_factory=list)
    status: int | None = 200
    """`None` drops the connection without an answer."""
    reply: Any = field(default_factory=dict)
    pages: dict[str, Any] = field(default_factory=dict)
    """What a GET finds, by path and query. GETs are not among the `requests`."""

    @property
    def url(self) -> str:
        return f"http://{self.host}"

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = {k.lower(): v for k, _, v in (line.partition(": ") for line in lines)}
            raw = await reader.readexactly(int(headers.get("content-length", 0)))
            method, path, _ = first.split()
            if method == "GET":
                status: int | None = 200 if path in self.pages else 404
            else:
                status = self._take(method, path, headers, raw)
            if status is not None:
                reply = orjson.dumps(self.pages.get(path, self.reply))
                head = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\nConnection: close\r\n"
                head += f"Location: {self.url}/elsewhere\r\nContent-Length: {len(reply)}\r\n\r\n"
                writer.write(head.encode() + reply)
                await writer.drain()

    def _take(self, method: str, path: str, headers: dict[str, str], raw: bytes) -> int | None:
        status, body = self.status, None
        try:
            body = orjson.loads(raw)
            self.rule(body)
        except Exception:
            status = 400
        self.requests.append(Requested(method, path, headers, body))
        return status


@asynccontextmanager
async def vendor_api(rule: Rule) -> AsyncIterator[VendorApi]:
    vendor = VendorApi(rule)
    async with await asyncio.start_server(vendor.converse, "127.0.0.1", 0) as server:
        vendor.host = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        yield vendor
