"""Stored calls, read off the loop. A store that has stopped answering holds up no call for long."""

import asyncio
import logging
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from time import monotonic
from typing import TypeVar

from supafone_sidecar.audit.history import History
from supafone_sidecar.audit.store import Log
from supafone_sidecar.audit.writer import Writer
from supafone_sidecar.live.background import log_fault, running_loop
from supafone_sidecar.schema.errors import SidecarError

logger = logging.getLogger(__name__)

Stored = tuple[Log, History]

_LOOKUP_SECONDS = 2.0
# After a failed read, calls begin without asking the store for this long.
_UNREADABLE_SECONDS = 3.0
_BLOCKING_SECONDS = 0.25

_T = TypeVar("_T")


class StoreReader:
    """`flushes`: this process has written to the call, so the writer must catch up first."""

    def __init__(self, writer: Writer, tenant: str) -> None:
        self._writer, self._tenant = writer, tenant
        self._unreadable_until = self._last_answer = 0.0

    @property
    def is_unreadable(self) -> bool:
        return bool(self._writer.error) or monotonic() < self._unreadable_until

    async def take_over(self, call_id: str, flushes: bool) -> Stored | None:
        store = self._writer.store
        try:
            if flushes and not await asyncio.wait_for(self._writer.flush(), _LOOKUP_SECONDS):
                return None
            # On threads of their own, so that a new call does not wait behind resumed ones.
            if await self._in_thread("probe", store.has, call_id):
                return await self._in_thread("load", store.take_over, call_id)
        except TimeoutError:
            logger.error("the store did not answer, so call %r begins anew", call_id)
            self._unreadable_until = monotonic() + _UNREADABLE_SECONDS
        return None

    def read_blocking(self, call_id: str, flushes: bool, takes_over: bool) -> Stored | None:
        """Raises `TimeoutError` rather than hold up a running loop for a slow store."""

        def read() -> Stored | None:
            if flushes:
                self._writer.flush_blocking(_LOOKUP_SECONDS)
            store = self._writer.store
            return self._ask(store.take_over if takes_over else store.load, call_id)

        if running_loop() is None:
            return read()
        return _threads("probe", os.getpid()).submit(read).result(_BLOCKING_SECONDS)

    async def _in_thread(self, kind: str, ask: Callable[[str, str], _T], call_id: str) -> _T | None:
        answer = asyncio.wrap_future(_threads(kind, os.getpid()).submit(self._ask, ask, call_id))
        try:
            # When a node's calls all fail over at once, a read waits long in a queue that moves.
            while not (await asyncio.wait([answer], timeout=_LOOKUP_SECONDS))[0]:
                if monotonic() - self._last_answer >= _LOOKUP_SECONDS:
                    raise TimeoutError
            return answer.result()
        finally:
            answer.cancel()

    def _ask(self, ask: Callable[[str, str], _T], call_id: str) -> _T | None:
        try:
            answer = ask(self._tenant, call_id)
        except (SidecarError, ValueError) as error:
            log_fault(f"reading call {call_id!r} from the store", error)
            self._unreadable_until = monotonic() + _UNREADABLE_SECONDS
            return None
        self._last_answer = monotonic()
        return answer


@cache
def _threads(kind: str, pid: int) -> ThreadPoolExecutor:
    """Not the loop's own, which an application's tools may have filled. A fork copies none."""
    return ThreadPoolExecutor(3, kind)
