"""Writes to the store from a thread, in batches, so that no call waits for a disk."""

import asyncio
import atexit
import contextlib
import logging
import multiprocessing.util
import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from functools import cache, partial

from supafone_sidecar.audit import forks
from supafone_sidecar.audit.store import Entry, Store
from supafone_sidecar.schema.errors import StoreError

logger = logging.getLogger(__name__)

MAX_BACKLOG = 100_000
_BATCH = 4096
_GATHER_SECONDS = 0.1
_BUSY_BATCH, _LINGER_STEPS, _LINGER_SECONDS = 8, 6, 0.004
_RETRY_SECONDS = 0.5
_EXIT_SECONDS, _FORK_SECONDS = 10.0, 1.0
_STALLED_SECONDS = 2.0

_Waiter = tuple[int, Callable[[bool], None]]
_open_writers: "weakref.WeakSet[Writer]" = weakref.WeakSet()


class Writer:
    """While the store fails, entries wait and are tried again. Past the backlog they are lost."""

    def __init__(self, store: Store, max_backlog: int = MAX_BACKLOG) -> None:
        self.store = store
        self.failures = 0
        """Writes that failed."""
        self.lost = 0
        """Events that will never be stored."""
        self.error: str | None = None
        """Why the last write failed, until one succeeds."""
        self._max_backlog = max_backlog
        self._closed = False
        self._start_empty()
        _open_writers.add(self)
        forks.guard(self, is_writer=True)

    def _start_empty(self) -> None:
        self._queue: deque[Entry] = deque()
        self._queued = self._written = 0
        self._waiters: list[_Waiter] = []
        self._lock = threading.Lock()
        self._hurry = threading.Event()
        self._thread: threading.Thread | None = None
        self._writing_since: float | None = None

    def before_fork(self) -> None:
        if not self.is_failing:
            self.flush_blocking(_FORK_SECONDS)

    def after_fork(self, is_child: bool) -> None:
        if is_child:
            self._start_empty()  # Whatever was waiting is the parent's to write.

    @property
    def is_failing(self) -> bool:
        """The last write failed, or the one in hand hangs."""
        since = self._writing_since
        is_stalled = since is not None and time.monotonic() - since > _STALLED_SECONDS
        return is_stalled or self.error is not None

    @property
    def is_closed(self) -> bool:
        return self._closed

    @property
    def backlog(self) -> int:
        return self._queued - self._written

    def put(self, entry: Entry) -> None:
        if entry.log.outbox:
            entry = entry._replace(messages=entry.log.outbox)
            entry.log.outbox = None
        with self._lock:
            # A log with a hole would replay differently, so after one loss the rest goes too.
            if entry.log.has_gap or self._closed or self.backlog >= self._max_backlog:
                self._lose(entry)
                return
            self._queue.append(entry)
            self._queued += 1
            if entry.messages:
                self._hurry.set()
            if self._thread is None:
                _write_at_exit(os.getpid())
                self._thread = threading.Thread(target=self._run, name="audit", daemon=True)
                self._thread.start()

    async def flush(self) -> bool:
        """Wait for everything put so far. False means that the store failed."""
        if not self.backlog:
            return True
        loop = asyncio.get_running_loop()
        stored: asyncio.Future[bool] = loop.create_future()
        self._when_written(partial(_resolve_from_thread, loop, stored))
        return await stored

    async def flush_unless_failing(self) -> bool:
        """`flush` for whoever has a call waiting: it does not sit out an outage or a hung write."""
        if not self.backlog or self.is_failing:
            return not self.backlog
        loop = asyncio.get_running_loop()
        stored: asyncio.Future[bool] = loop.create_future()
        self._when_written(partial(_resolve_from_thread, loop, stored))
        while not (await asyncio.wait([stored], timeout=_STALLED_SECONDS / 8))[0]:
            if self.is_failing:
                return False
        return stored.result()

    def flush_blocking(self, seconds: float = _EXIT_SECONDS) -> bool:
        done = threading.Event()
        self._when_written(lambda _: done.set())
        return done.wait(seconds) and self.error is None

    def close(self) -> None:
        """Write what is left, and close the store. Blocks."""
        if self._closed:
            return
        while (before := self.backlog) and self.flush_blocking() is False and self.backlog < before:
            pass
        with self._lock:
            self._closed = True
            thread, left = self._thread, self.backlog
        self._hurry.set()
        if left:
            self.lost += left
            logger.error("%d events were never stored: %s", left, self.error or "timed out")
        if thread:
            thread.join(1.0)
        if not (thread and thread.is_alive()):
            self.store.close()

    def _when_written(self, tell: Callable[[bool], None]) -> None:
        with self._lock:
            if self.backlog and not self._closed:
                self._waiters.append((self._queued, tell))
                self._hurry.set()
                return
        tell(not self.backlog)

    def _lose(self, entry: Entry) -> None:
        self.lost += 1
        if not entry.log.has_gap:
            entry.log.has_gap = True
            logger.error("the store is too far behind; call %r is cut short", entry.log.call_id)

    def _run(self) -> None:
        batch: list[Entry] = []
        is_busy = False
        while True:
            self._hurry.wait(_RETRY_SECONDS if batch else _GATHER_SECONDS)
            if is_busy:
                self._linger()
            with self._lock:
                self._hurry.clear()
                if self._closed or not self.backlog:
                    self._thread = None
                    self._tell(False)
                    return
                room = min(len(self._queue), _BATCH - len(batch))
                batch += [self._queue.popleft() for _ in range(room)]
            stored = self._write(batch)
            is_busy = bool(self._queue) or len(batch) >= _BUSY_BATCH
            with self._lock:
                if stored:
                    self._written += len(batch)
                    batch = []
                    if (self._waiters and self._waiters[-1][0] > self._written) or room == _BATCH:
                        self._hurry.set()
                self._tell(stored)

    def _linger(self) -> None:
        """A commit costs as much as several events, so while more keep coming they share one."""
        for _ in range(_LINGER_STEPS):
            waiting = len(self._queue)
            if waiting >= _BATCH // 8:
                return
            time.sleep(_LINGER_SECONDS)
            if len(self._queue) == waiting:
                return

    def _write(self, batch: list[Entry]) -> bool:
        self._writing_since = time.monotonic()
        try:
            self.store.append(batch)
        except Exception as error:
            self.failures += 1
            cause = str(error) if isinstance(error, StoreError) else type(error).__name__
            if self.error is None:
                logger.error("the store failed; %d events are waiting: %s", self.backlog, cause)
            self.error = cause
            return False
        finally:
            self._writing_since = None
        if self.error is not None:
            logger.warning("the store works again")
        self.error = None
        if refused := [entry.log.call_id for entry in batch if entry.log.is_taken]:
            self.lost += len(refused)
            logger.warning("another process has call %r, so this one stores no more", refused[0])
        return True

    def _tell(self, stored: bool) -> None:
        waiting, self._waiters = self._waiters, []
        for position, tell in waiting:
            if position <= self._written or not stored:
                tell(position <= self._written)
            else:
                self._waiters.append((position, tell))


class Discarder(Writer):
    """For calls that are stored elsewhere, or not at all."""

    def put(self, entry: Entry) -> None:
        pass


def _resolve_from_thread(
    loop: asyncio.AbstractEventLoop, future: "asyncio.Future[bool]", stored: bool
) -> None:
    def resolve() -> None:
        if not future.done():
            future.set_result(stored)

    with contextlib.suppress(RuntimeError):  # Its loop has closed, so nobody is waiting.
        loop.call_soon_threadsafe(resolve)


@cache
def _write_at_exit(pid: int) -> None:
    """A child of `multiprocessing`, such as a LiveKit job, exits without running `atexit`."""
    multiprocessing.util.Finalize(None, _write_what_is_left, exitpriority=0)


@atexit.register
def _write_what_is_left() -> None:
    for writer in list(_open_writers):
        if writer.backlog:
            writer.close()
