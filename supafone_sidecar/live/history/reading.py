"""Stored calls, read off the loop. A store that has stopped answering holds up no call for long."""

import asyncio
import logging
import os
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from time import monotonic
from typing import Any, cast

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
# Each statement has to win the interpreter lock back from the loop, so calls that wait share one.
_AT_ONCE = {"probe": 256, "load": 16}

_Ask = Callable[[Sequence[str]], Mapping[str, Any]]


class StoreReader:
    """`flushes`: this process has written to the call, so the writer must catch up first."""

    def __init__(self, writer: Writer, tenant: str) -> None:
        self._writer, self._tenant = writer, tenant
        self._unreadable_until = self._last_answer = 0.0
        self._waiting: dict[tuple[str, str | None], deque[tuple[str, Future[Any]]]] = {}

    @property
    def is_unreadable(self) -> bool:
        return bool(self._writer.error) or monotonic() < self._unreadable_until

    async def take_over(self, call_id: str, flushes: bool, stamp: str | None) -> Stored | None:
        """With a `stamp`, the call comes from its checkpoint if that has the same one."""
        try:
            if flushes and not await asyncio.wait_for(self._writer.flush(), _LOOKUP_SECONDS):
                return None
            # On threads of their own, so that a new call does not wait behind resumed ones.
            if await self._in_thread("probe", None, call_id):
                return cast(Stored | None, await self._in_thread("load", stamp, call_id))
        except TimeoutError:
            logger.error("the store did not answer, so call %r begins anew", call_id)
            self._unreadable_until = monotonic() + _UNREADABLE_SECONDS
        return None

    def read_blocking(self, call_id: str, flushes: bool, takes_over: bool) -> Stored | None:
        """Raises `TimeoutError` rather than hold up a running loop for a slow store."""
        store = self._writer.store

        def ask(call_ids: Sequence[str]) -> Mapping[str, Stored | None]:
            if not takes_over:
                return {call_id: store.load(self._tenant, call_id)}
            is_stored = store.stored_among(self._tenant, call_ids)
            return store.take_over(self._tenant, call_ids) if is_stored else {}

        def read() -> Stored | None:
            if flushes:
                self._writer.flush_blocking(_LOOKUP_SECONDS)
            return self._ask(ask, [call_id]).get(call_id)

        if running_loop() is None:
            return read()
        return _threads("probe", os.getpid()).submit(read).result(_BLOCKING_SECONDS)

    async def _in_thread(self, kind: str, stamp: str | None, call_id: str) -> object:
        request: Future[object] = Future()
        self._waiting.setdefault((kind, stamp), deque()).append((call_id, request))
        _threads(kind, os.getpid()).submit(self._serve, kind, stamp)
        answer = asyncio.wrap_future(request)
        try:
            # When a node's calls all fail over at once, a read waits long in a queue that moves.
            while not (await asyncio.wait([answer], timeout=_LOOKUP_SECONDS))[0]:
                if monotonic() - self._last_answer >= _LOOKUP_SECONDS:
                    raise TimeoutError
            return answer.result()
        finally:
            answer.cancel()

    def _serve(self, kind: str, stamp: str | None) -> None:
        """Answer the requests that are waiting, unless an earlier turn has."""
        store, batch = self._writer.store, list[tuple[str, Future[Any]]]()

        def ask(call_ids: Sequence[str]) -> Mapping[str, Any]:
            if kind == "probe":
                return dict.fromkeys(store.stored_among(self._tenant, call_ids), True)
            return store.take_over(self._tenant, call_ids, stamp)

        with suppress(IndexError):
            while len(batch) < _AT_ONCE[kind]:
                call_id, request = self._waiting[kind, stamp].popleft()
                if request.set_running_or_notify_cancel():
                    batch.append((call_id, request))
        try:
            answers = self._ask(ask, [call_id for call_id, _ in batch]) if batch else {}
        except Exception as error:
            for _, request in batch:
                request.set_exception(error)
        else:
            for call_id, request in batch:
                request.set_result(answers.get(call_id))

    def _ask(self, ask: _Ask, call_ids: Sequence[str]) -> Mapping[str, Any]:
        try:
            answers = ask(call_ids)
        except (SidecarError, ValueError) as error:
            if isinstance(error, ValueError) and len(call_ids) > 1:
                # One call that cannot be read must not lose the others their past.
                return {k: v for each in call_ids for k, v in self._ask(ask, [each]).items()}
            log_fault(f"reading call {call_ids[0]!r} from the store", error)
            self._unreadable_until = monotonic() + _UNREADABLE_SECONDS
            return {}
        self._last_answer = monotonic()
        return answers


@cache
def _threads(kind: str, pid: int) -> ThreadPoolExecutor:
    """Not the loop's own, which an application's tools may have filled. A fork copies none."""
    return ThreadPoolExecutor(3, kind)
