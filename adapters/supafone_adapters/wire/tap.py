"""Listen in on the application's own websocket, in place, so that its code need not change.

Every vendor SDK ends in a `websockets` connection's `send` and `recv`. Shadowing those on the one
instance shows both directions, however the SDK above them is used.
"""

import asyncio
import contextlib
import inspect
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, Future
from functools import cache
from typing import Any, TypeVar

import orjson
from websockets.exceptions import ConnectionClosed, ConnectionClosedOK

from supafone_adapters.wire.link import ChannelDown, SocketLink
from supafone_sidecar.live.adapter import Frame, Steer
from supafone_sidecar.live.background import log_fault, running_loop
from supafone_sidecar.schema.errors import ConfigError

_T = TypeVar("_T")
_TAPPED = "_supafone_tapped"


def is_socket(candidate: object) -> bool:
    return all(callable(getattr(candidate, method, None)) for method in ("send", "recv"))


class Tap:
    """A channel over a session: a socket, or an SDK object that keeps one in `attribute`."""

    def __init__(self, link: SocketLink, session: Any, attribute: str | None) -> None:
        socket = getattr(session, attribute) if attribute else session
        if getattr(socket, _TAPPED, False) or getattr(type(session), _TAPPED, False):
            raise ConfigError("this connection is supervised already")
        self._link = link
        self._socket: _Socket | None = None
        self._holder = (session, type(session)) if attribute else None
        self._tap(socket)
        if attribute:
            _on_assignment(session, attribute, self._tap)

    async def send(self, frame: Frame) -> None:
        if self._socket is None or self._socket.is_closed:
            raise ChannelDown("the connection is not open")
        await self._socket.transmit(orjson.dumps(frame).decode())

    async def aclose(self) -> None:
        if self._socket:
            self._socket.restore()
        if self._holder:
            self._holder[0].__class__ = self._holder[1]

    def _tap(self, socket: Any) -> None:
        if self._socket and socket is self._socket.socket:
            return
        if socket is None:  # The SDK let go of it, and closes it next.
            if self._socket:
                self._socket.mark_closed(True)
            return
        if self._socket:
            self._socket.restore()
        kind = _AsyncSocket if inspect.iscoroutinefunction(socket.send) else _BlockingSocket
        self._socket = kind(self._link, socket)


class _Socket:
    def __init__(self, link: SocketLink, socket: Any) -> None:
        self.link, self.socket = link, socket
        self.is_closed = False
        self._is_restored = False
        self._send, self._recv = socket.send, socket.recv
        self._close: Any = getattr(socket, "close", None)
        names = ["send", "recv", *(["close"] if self._close else [])]
        if not hasattr(socket, "__dict__"):
            raise ConfigError(f"{type(socket).__name__} has __slots__, so it cannot be wrapped")
        self._shadows = {name: getattr(self, name) for name in names} | {_TAPPED: True}
        self._shadowed = {name: vars(socket)[name] for name in names if name in vars(socket)}
        vars(socket).update(self._shadows)

    async def transmit(self, message: str) -> None:
        await self._send(message)

    def restore(self) -> None:
        self._is_restored = True
        for name, shadow in self._shadows.items():
            if vars(self.socket).get(name) is shadow:
                del vars(self.socket)[name]
                if name in self._shadowed:
                    vars(self.socket)[name] = self._shadowed[name]

    def mark_closed(self, cleanly: bool) -> None:
        if not self.is_closed:
            self.is_closed = True
            self._tell(self.link.closed, cleanly)

    def _tell(self, listener: Callable[[Any], Any], what: Any) -> Any:
        """No fault of ours reaches the application."""
        try:
            return None if self._is_restored else listener(what)
        except Exception as error:
            log_fault("listening to a connection", error)
            return None


class _AsyncSocket(_Socket):
    def __init__(self, link: SocketLink, socket: Any) -> None:
        super().__init__(link, socket)
        # While a result waits for its verdict, frames from other tasks must not overtake it.
        self._in_order = asyncio.Lock()

    async def send(self, message: Any, *args: Any, **options: Any) -> Any:
        async with self._in_order:
            if self._is_restored or not self.link.is_result(message):
                self._tell(self.link.see, message)
                return await self._send(message, *args, **options)
            return await self.link.send_result(message, lambda it: self._send(it, *args, **options))

    async def recv(self, *args: Any, **options: Any) -> Any:
        while True:
            try:
                message = await self._recv(*args, **options)
            except ConnectionClosed as closed:
                self.mark_closed(isinstance(closed, ConnectionClosedOK))
                raise
            if not self._tell(self.link.see, message):
                return message

    async def close(self, *args: Any, **options: Any) -> Any:
        self.mark_closed(True)
        return await self._close(*args, **options)


class _BlockingSocket(_Socket):
    """Used from the application's threads, while the link lives on the brain's loop."""

    def __init__(self, link: SocketLink, socket: Any) -> None:
        background = link.call.brain.host.background
        background.bind()
        if background.loop is None or not background.loop.is_running():

            async def bind() -> None:
                background.bind()

            asyncio.run_coroutine_threadsafe(bind(), _spare_loop()).result()
        assert background.loop is not None
        self._loop = background.loop
        super().__init__(link, socket)

    async def transmit(self, message: str) -> None:
        await asyncio.to_thread(self._send, message)

    def send(self, message: Any, *args: Any, **options: Any) -> Any:
        can_wait = running_loop() is not self._loop and self._loop.is_running()
        if self._is_restored or not (can_wait and self.link.is_result(message)):
            self._tell(self.link.see, message)
            return self._send(message, *args, **options)
        message, riding = self._judged_in_time(message)
        went = False
        try:
            sent = self._send(message, *args, **options)
            went = True
            return sent
        finally:
            with contextlib.suppress(Exception):
                self._on_loop(self.link.confirm(riding, went)).result(2 * self.link.verdict_seconds)

    def recv(self, *args: Any, **options: Any) -> Any:
        while True:
            try:
                message = self._recv(*args, **options)
            except ConnectionClosed as closed:
                self.mark_closed(isinstance(closed, ConnectionClosedOK))
                raise
            self._tell(self.link.see, message)
            if not self.link.is_hidden(message):
                return message

    def close(self, *args: Any, **options: Any) -> Any:
        self.mark_closed(True)
        return self._close(*args, **options)

    def _tell(self, listener: Callable[[Any], Any], what: Any) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(super()._tell, listener, what)

    def _on_loop(self, work: Coroutine[Any, Any, _T]) -> Future[_T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def _judged_in_time(self, message: Any) -> tuple[Any, list[Steer]]:
        """If the loop is stuck or gone the result goes as it is, and a late steer goes after it."""

        def follow(judging: Future[tuple[Any, list[Steer]]]) -> None:
            for steer in [] if judging.cancelled() else judging.result()[1]:
                self._on_loop(self.link.deliver_now(steer))

        try:
            judging = self._on_loop(self.link.judged(message))
        except RuntimeError:
            return message, []
        try:
            return judging.result(2 * self.link.verdict_seconds)
        except (TimeoutError, CancelledError):
            judging.add_done_callback(follow)
            return message, []


def _on_assignment(holder: Any, attribute: str, assigned: Callable[[Any], None]) -> None:
    """SDKs open their socket late, and open another when they reconnect."""
    base: Any = type(holder)

    def set_attribute(self: Any, name: str, value: Any) -> None:
        base.__setattr__(self, name, value)
        if name == attribute:
            try:
                assigned(value)
            except Exception as error:
                log_fault("following a new connection", error)

    members = {"__setattr__": set_attribute, "__module__": base.__module__, _TAPPED: True}
    holder.__class__ = type(base.__name__, (base,), members)


@cache
def _spare_loop() -> asyncio.AbstractEventLoop:
    """For programs with no event loop: steers and timers still need one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="supafone-sidecar", daemon=True).start()
    return loop
