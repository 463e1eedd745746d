"""Inference off the event loop: the waiting texts of every call, served by worker threads.

A call has one request waiting at a time, so its order is its own queue's to keep. Between calls,
the most urgent request goes first. Under overload the least urgent are refused first, or miss their
deadline. Either way, what was not encoded is simply not in the encoder's cache, and the reading
goes on without it.
"""

import asyncio
import heapq
import itertools
import logging
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from supafone_sidecar.nlu.encoder import shared_encoder

logger = logging.getLogger(__name__)


class Urgency(NamedTuple):
    rank: int
    """The lowest is served first."""
    room: float
    """It is refused while this many texts wait for each thread."""


# Only a caller's final can hold an emergency.
EMERGENCY = Urgency(0, 2048)
SPEECH = Urgency(0, 512)
TRUTH = Urgency(1, 512)
BEHIND = Urgency(1, 96)
PARTIAL = Urgency(1, 32)
RECORDING = Urgency(2, float("inf"))


class Batches:
    def __init__(self, threads: int = 1) -> None:
        self.threads = threads
        """Set it before the first text."""
        self.waiting = 0
        """Texts that are not yet encoded."""
        self._requests: list[tuple[int, int, Sequence[str], Future[bool]]] = []
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._pool: ThreadPoolExecutor | None = None

    def in_background(self, work: Callable[[], None]) -> Future[None]:
        with self._lock:
            self._pool = self._pool or ThreadPoolExecutor(self.threads, "encoder")
            return self._pool.submit(work)

    async def encode(self, texts: Sequence[str], urgency: Urgency, seconds: float | None) -> bool:
        """Whether the texts reached the encoder's cache within `seconds`."""
        if self.waiting >= urgency.room * self.threads:
            return False
        request: Future[bool] = Future()
        with self._lock:
            heapq.heappush(self._requests, (urgency.rank, next(self._numbers), texts, request))
            self.waiting += len(texts)
        self.in_background(self._serve_one)
        try:
            async with asyncio.timeout(seconds):
                return await asyncio.wrap_future(request)
        except TimeoutError:
            return False

    def stop_threads(self) -> None:
        """Lets them finish first. They start again with the next text."""
        with self._lock:
            pool, self._pool = self._pool, None
        if pool:
            pool.shutdown()

    def _serve_one(self) -> None:
        with self._lock:
            *_, texts, request = heapq.heappop(self._requests)
        is_wanted = request.set_running_or_notify_cancel()
        is_encoded = is_wanted and encode_now(texts)
        with self._lock:
            self.waiting -= len(texts)
        if is_wanted:
            request.set_result(is_encoded)


def encode_now(texts: Sequence[str]) -> bool:
    """On the caller's own thread. False when the encoder failed."""
    try:
        for text in texts:
            shared_encoder().encode(text)
    except Exception as error:
        logger.error("the encoder raised %s", type(error).__name__)  # Its message may quote a text.
        return False
    return True


shared = Batches()
"""The process's one queue, since its calls share one encoder and the same cores."""

# A fork copies no threads, and would leave whatever they had locked or half loaded.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=shared.stop_threads)
