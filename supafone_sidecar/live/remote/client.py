"""A client of `/v1/stream` that outlives its socket: it resends, and repeats nothing."""

import asyncio
import contextlib
import itertools
import logging
import os
import random
import uuid
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import orjson
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException

from supafone_sidecar.live.background import log_fault
from supafone_sidecar.schema.errors import ConfigError, SidecarError
from supafone_sidecar.schema.limits import MAX_FRAME_BYTES

logger = logging.getLogger(__name__)

Frame = dict[str, Any]
_Key = tuple[str, str]

_WORTH_RESENDING = frozenset({"overloaded", "rate_limited", "store_failed"})
_FIRST_WAIT, _LONGEST_WAIT = 0.05, 5.0
_CALLS_REMEMBERED = 50_000


class RemoteError(SidecarError):
    """What the server refused, under its `code`, or `unreachable`, or `dropped`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True, slots=True)
class Remote:
    """Where the server is. Give several URLs to have them tried in turn."""

    url: str | Sequence[str]
    token: str | None = field(default=None, repr=False)
    """By default, `SUPAFONE_TOKEN`."""
    seconds: float = 1.0
    """How long `observe` waits for the server's answer."""
    max_buffered: int = 10_000
    on_error: Callable[[RemoteError], object] | None = None
    """By default, a warning is logged."""

    @property
    def urls(self) -> list[str]:
        urls = [self.url] if isinstance(self.url, str) else list(self.url)
        for parts in map(urlsplit, urls or [""]):
            if parts.scheme not in ("http", "https", "ws", "wss") or not parts.hostname:
                raise ConfigError("remote: should be the server's URL, such as http://HOST:8787")
        return [
            url.rstrip("/").removesuffix("/v1/stream").replace("ws", "http", url[0] == "w")
            for url in urls
        ]

    @property
    def headers(self) -> dict[str, str]:
        token = (self.token or os.environ.get("SUPAFONE_TOKEN", "")).strip()
        if not token:
            raise ConfigError("remote: set SUPAFONE_TOKEN, or give Remote(url, token=...)")
        return {"Authorization": f"Bearer {token}"}


@dataclass(slots=True)
class _Call:
    is_live: bool = True
    told: set[tuple[str, str]] = field(default_factory=set)


class StreamClient:
    """`on_frame` gets each directive and finding once, and every other frame."""

    def __init__(self, remote: Remote, on_frame: Callable[[Frame], object]) -> None:
        self.is_down = False
        """There is no socket, or the server has stopped answering on it."""
        self.unacknowledged: OrderedDict[_Key, bytes] = OrderedDict()
        self._remote, self._on_frame = remote, on_frame
        self._urls, self.headers = remote.urls, remote.headers
        self.url = self._urls[0]
        self._unsent: OrderedDict[_Key, None] = OrderedDict()
        self._partials: OrderedDict[_Key, None] = OrderedDict()
        self._calls: OrderedDict[str, _Call] = OrderedDict()
        self._has_unsent = asyncio.Event()
        self._resend: asyncio.TimerHandle | None = None
        self._wait = _FIRST_WAIT

    def send(self, event: Mapping[str, Any]) -> str:
        """Queue an event and return its id. Never waits."""
        key = str(event["call_id"]), str(event.get("id") or uuid.uuid4().hex[:20])
        self._note(key[0], event["type"])
        body = orjson.dumps({**event, "id": key[1]})
        if len(body) > MAX_FRAME_BYTES:
            # The server could not name it in its error, so it would be resent for ever.
            self._report(RemoteError("limit", f"an event is larger than {MAX_FRAME_BYTES:,} bytes"))
            return key[1]
        self.unacknowledged[key] = body
        self._unsent[key] = None
        if event.get("final") is False or event["type"] == "tick":
            self._partials[key] = None
        if len(self.unacknowledged) > self._remote.max_buffered:
            self._make_room()
        self._has_unsent.set()
        return key[1]

    async def flush(self, seconds: float) -> None:
        """Wait for every ack, and report it if some never come."""
        try:
            async with asyncio.timeout(seconds):
                while self.unacknowledged:
                    await asyncio.sleep(0.005)
        except TimeoutError:
            count = len(self.unacknowledged)
            self._report(RemoteError("dropped", f"{count} events were never acknowledged"))

    async def run(self) -> None:
        """Keep a socket open until cancelled."""
        self._has_unsent = asyncio.Event()
        for attempt, url in enumerate(itertools.cycle(self._urls)):
            self.url = url
            try:
                async with connect(
                    self.url.replace("http", "ws", 1) + "/v1/stream?decided=true",
                    additional_headers=self.headers,
                    open_timeout=5,
                    ping_interval=5,
                    ping_timeout=10,
                    close_timeout=1,
                    max_size=None,
                ) as socket:
                    self.is_down = False
                    await self._converse(socket, is_again=attempt > 0)
                problem = RemoteError("unreachable", "the server closed the socket")
            except InvalidStatus as error:
                status = error.response.status_code
                code = {401: "unauthorized", 403: "forbidden"}.get(status, "unreachable")
                what = "the socket" if code == "unreachable" else "the token"
                problem = RemoteError(code, f"the server refused {what}: HTTP {status}")
            except (OSError, WebSocketException) as error:
                problem = RemoteError("unreachable", f"no server: {type(error).__name__}")
            if not self.is_down or problem.code != "unreachable":
                self._report(problem)
            self.is_down = True
            await asyncio.sleep(self._back_off())

    async def _converse(self, socket: ClientConnection, is_again: bool) -> None:
        if is_again:
            # The server learns from an event which socket a call is on, so a quiet one gets a tick.
            waiting = {call_id for call_id, _ in self.unacknowledged}
            for call_id in [name for name, call in self._calls.items() if call.is_live]:
                if call_id not in waiting:
                    self.send({"type": "tick", "call_id": call_id})
        self._send_all_again()
        writer = asyncio.create_task(self._write(socket))
        try:
            async for message in socket:
                try:
                    self._read(orjson.loads(message))
                except Exception as error:
                    log_fault("handling a frame", error)
        finally:
            writer.cancel()

    async def _write(self, socket: ClientConnection) -> None:
        with contextlib.suppress(OSError, WebSocketException):
            while True:
                await self._has_unsent.wait()
                self._has_unsent.clear()
                while self._unsent:
                    if body := self.unacknowledged.get(self._unsent.popitem(last=False)[0]):
                        await socket.send(body, text=True)

    def _read(self, frame: Frame) -> None:
        kind, key = frame["type"], (frame.get("call_id", ""), frame.get("id", ""))
        self.is_down = False
        if kind in ("directive", "finding"):
            told = self._calls.setdefault(key[0], _Call(is_live=False)).told
            which = frame["record_id"], frame.get("finding", "")
            if which in told:
                return
            told.add(which)
        elif kind == "ack":
            self._wait = _FIRST_WAIT
            self._forget(key)
        elif kind == "error" and frame["code"] in _WORTH_RESENDING:
            if self._resend is None:
                loop = asyncio.get_running_loop()
                self._resend = loop.call_later(self._back_off(), self._send_all_again)
                self._report(RemoteError(frame["code"], frame["message"]))
        elif kind == "error":
            self._forget(key)
            if frame["code"] != "shed":
                self._report(RemoteError(frame["code"], frame["message"]))
        self._on_frame(frame)

    def _note(self, call_id: str, kind: str) -> None:
        call = self._calls.get(call_id)
        # A call begun again under its old id may well get the same record ids.
        if call is None or (kind == "call_start" and not call.is_live):
            call = self._calls[call_id] = _Call()
            if len(self._calls) > _CALLS_REMEMBERED:
                self._calls.popitem(last=False)
        if kind == "call_end":
            call.is_live = False

    def _send_all_again(self) -> None:
        if self._resend:
            self._resend.cancel()
        self._resend, self._unsent = None, OrderedDict.fromkeys(self.unacknowledged)
        self._has_unsent.set()

    def _make_room(self) -> None:
        """A partial goes first, since its final says the same."""
        if self._partials:
            self._forget(next(iter(self._partials)))
            return
        key = next(iter(self.unacknowledged))
        self._forget(key)
        self._report(RemoteError("dropped", f"the buffer is full; call {key[0]!r} lost an event"))

    def _forget(self, key: _Key) -> None:
        self.unacknowledged.pop(key, None)
        self._partials.pop(key, None)
        self._unsent.pop(key, None)

    def _back_off(self) -> float:
        wait, self._wait = self._wait, min(self._wait * 2, _LONGEST_WAIT)
        return wait * random.uniform(0.5, 1)

    def _report(self, error: RemoteError) -> None:
        if self._remote.on_error is None:
            logger.warning("%s (%s)", error, error.code)
            return
        try:
            self._remote.on_error(error)
        except Exception as fault:
            log_fault("on_error", fault)
