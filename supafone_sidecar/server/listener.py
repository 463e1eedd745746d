"""Run the application on uvicorn."""

import asyncio
import contextlib
import gc
import signal
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

import uvicorn

from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.limits import MAX_FRAME_BYTES

DEFAULT_PORT = 8787


def listen(host: str, port: int) -> socket.socket:
    """Bind before anything else, so that a port in use is a clear error. Port 0 takes any."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        bound = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise ConfigError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return bound


def address(bound: socket.socket) -> str:
    host, port = bound.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def configure(app: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        ws="websockets-sansio",
        # Above the frame limit, so that a frame just past it gets an error and not a closed socket.
        ws_max_size=8 * MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
        access_log=False,
        log_config=None,
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=10,
    )


class _Embedded(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


async def serve_until_signalled(
    app: Any, bound: socket.socket, drain_seconds: float, on_ready: Callable[[], None]
) -> None:
    """SIGTERM drains first. Ctrl-C does not wait for live calls."""
    service, server = app.state.service, _Embedded(configure(app))
    loop, stopping = asyncio.get_running_loop(), asyncio.Queue[int]()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda got, _: loop.call_soon_threadsafe(stopping.put_nowait, got))

    async def stop() -> None:
        await service.drain(drain_seconds if await stopping.get() == signal.SIGTERM else 0)
        server.should_exit = True

    try:
        await service.start()
    except BaseException:
        await service.aclose()
        raise
    # What start-up loaded lives for ever, and walking it would only lengthen each collection.
    gc.freeze()
    gc.set_threshold(5000)
    on_ready()
    stopper = asyncio.create_task(stop())
    await server.serve([bound])
    stopper.cancel()


@contextlib.asynccontextmanager
async def serving(app: Any, host: str = "127.0.0.1", port: int = 0) -> AsyncIterator[str]:
    """Serve inside the running loop, and give the base URL."""
    with listen(host, port) as bound:
        server = _Embedded(configure(app))
        task = asyncio.create_task(server.serve([bound]))
        try:
            while not server.started and not task.done():
                await asyncio.sleep(0.005)
            yield address(bound)
        finally:
            server.should_exit = True
            await task
