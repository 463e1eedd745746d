"""The event loop, found when there is one: a brain may be built before any loop runs."""

import asyncio
import logging
import traceback
from collections.abc import Callable, Collection, Coroutine
from typing import Any, TypeVar

logger = logging.getLogger(__name__)

Work = Callable[[], Coroutine[Any, Any, None]]
_T = TypeVar("_T")


def running_loop() -> asyncio.AbstractEventLoop | None:
    return asyncio._get_running_loop()


def log_fault(what: str, error: BaseException) -> None:
    """Log where an error came from but not its message, which may hold a caller's words."""
    frames = traceback.extract_tb(error.__traceback__)
    where = f" at {frames[-1].filename}:{frames[-1].lineno}" if frames else ""
    logger.error("%s raised %s%s", what, type(error).__name__, where)
    logger.debug("in full", exc_info=error)


class Background:
    def __init__(self) -> None:
        self.loop: asyncio.AbstractEventLoop | None = None
        self.tasks: set[asyncio.Task[Any]] = set()
        self._deferred: list[Work] = []
        self.bind()

    def bind(self) -> None:
        """Adopt the running loop, if any, and start what was waiting for one."""
        loop = running_loop()
        if loop is None or self.elsewhere():
            return
        self.loop = loop
        deferred, self._deferred = self._deferred, []
        for work in deferred:
            self.spawn(work)

    def elsewhere(self) -> asyncio.AbstractEventLoop | None:
        """Our loop, if it is running in another thread."""
        loop = self.loop
        return loop if loop and loop is not running_loop() and loop.is_running() else None

    def spawn(self, work: Work) -> "asyncio.Task[None] | None":
        if running_loop() is None:
            self._deferred.append(work)
            return None
        return self.start(work())

    def start(self, coroutine: Coroutine[Any, Any, _T]) -> "asyncio.Task[_T]":
        task = asyncio.create_task(coroutine)
        self.tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    async def aclose(self) -> None:
        self._deferred.clear()
        loop, current = running_loop(), asyncio.current_task()
        tasks = [task for task in self.tasks if task.get_loop() is loop and task is not current]
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=1.0)

    def _finished(self, task: "asyncio.Task[Any]") -> None:
        self.tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_fault("background work", error)


class Jobs:
    """Background work by name, with at most one task for each name."""

    __slots__ = ("_background", "running")

    def __init__(self, background: Background) -> None:
        self.running: dict[str, asyncio.Task[None] | None] = {}
        self._background = background

    def start(self, name: str, work: Work) -> None:
        async def job() -> None:
            try:
                await work()
            finally:
                del self.running[name]

        if name not in self.running:
            self.running[name] = None
            task = self._background.spawn(job)
            if name in self.running:
                self.running[name] = task

    async def wait(self, names: Collection[str]) -> bool:
        """Wait for those named, or with no names for all. False when there were none."""
        loop = running_loop()
        tasks = [
            task
            for name, task in self.running.items()
            if task and task.get_loop() is loop and (not names or name in names)
        ]
        return bool(tasks and await asyncio.wait(tasks))
