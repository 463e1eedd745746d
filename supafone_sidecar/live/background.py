"""The event loop, found when there is one: a brain may be built before any loop runs."""

import asyncio
import logging
import traceback
from collections.abc import Callable, Coroutine
from typing import Any

logger = logging.getLogger(__name__)

Work = Callable[[], Coroutine[Any, Any, None]]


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
        self.tasks: set[asyncio.Task[None]] = set()
        self._deferred: list[Work] = []
        self.bind()

    def bind(self) -> None:
        """Adopt the running loop, if any, and start what was waiting for one."""
        loop = running_loop()
        if loop is None or self.is_elsewhere():
            return
        self.loop = loop
        deferred, self._deferred = self._deferred, []
        for work in deferred:
            self.spawn(work)

    def is_elsewhere(self) -> bool:
        """Whether our loop is running in another thread."""
        loop = self.loop
        return loop is not None and loop is not running_loop() and loop.is_running()

    def spawn(self, work: Work) -> "asyncio.Task[None] | None":
        loop = running_loop()
        if loop is None:
            self._deferred.append(work)
            return None
        task = loop.create_task(work())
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

    def _finished(self, task: "asyncio.Task[None]") -> None:
        self.tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_fault("background work", error)
