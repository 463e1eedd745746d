"""Tells the application of directives, findings and end-of-call reports."""

import asyncio
import inspect
import logging
from collections import deque
from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar
from weakref import WeakSet

from supafone_sidecar.live.adapter import Steer
from supafone_sidecar.live.background import Background, log_fault
from supafone_sidecar.schema.record import Alert, CallReport, Record

logger = logging.getLogger(__name__)

Notice = Steer | Alert | CallReport
Callback = Callable[[Any], Any]
MAX_UNREAD = 10_000

_N = TypeVar("_N", bound=Notice)


def alerts_of(record: Record) -> list[Alert]:
    return [
        Alert(
            call_id=record.call_id,
            finding=finding,
            rule=record.rule,
            record_id=record.id,
            escalated=record.escalated,
            record=record,
        )
        for finding in (record.findings if record.alert else ())
    ]


class Subscription(Generic[_N]):
    """Gathers from the moment it is made, and ends when the brain closes."""

    def __init__(self, kinds: tuple[type, ...], call_id: str | None) -> None:
        self.dropped = 0
        """How many notices were lost because nobody read them."""
        self._kinds, self._call_id = kinds, None if call_id is None else str(call_id)
        self._unread: deque[_N] = deque(maxlen=MAX_UNREAD)
        self._arrived = asyncio.Event()
        self._closed = False

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> _N:
        while not self._unread:
            if self._closed:
                raise StopAsyncIteration
            self._arrived.clear()
            await self._arrived.wait()
        return self._unread.popleft()

    def offer(self, notice: Any) -> None:
        if self._closed or self._call_id not in (None, notice.call_id):
            return
        if isinstance(notice, self._kinds):
            if len(self._unread) == MAX_UNREAD:
                self.dropped += 1
                if self.dropped == 1:
                    logger.warning("a subscription is not being read; its oldest notices are lost")
            self._unread.append(notice)  # type: ignore[arg-type]
            self._arrived.set()
        if self._call_id and isinstance(notice, CallReport):
            self.close()

    def close(self) -> None:
        self._closed = True
        self._arrived.set()


class Notices:
    def __init__(self, background: Background) -> None:
        self.callbacks: dict[type, list[Callback]] = {Steer: [], Alert: [], CallReport: []}
        self.running: set[asyncio.Task[None]] = set()
        self._subscriptions: WeakSet[Subscription[Any]] = WeakSet()
        self._background = background

    def subscribe(self, kinds: tuple[type, ...], call_id: str | None) -> Subscription[Any]:
        subscription: Subscription[Any] = Subscription(kinds, call_id)
        self._subscriptions.add(subscription)
        return subscription

    def announce(self, notice: Notice) -> None:
        for subscription in self._subscriptions:
            subscription.offer(notice)
        for callback in self.callbacks[type(notice)]:
            try:
                returned = callback(notice)
            except Exception as error:
                log_fault("a callback", error)
                continue
            if inspect.isawaitable(returned):
                self.finish(returned)

    def close(self) -> None:
        for subscription in self._subscriptions:
            subscription.close()

    @property
    def wants_reports(self) -> bool:
        return bool(self.callbacks[CallReport] or self._subscriptions)

    def finish(self, awaitable: Any) -> None:
        """Await it in the background, where `settle` can wait for it."""

        async def finish() -> None:
            await awaitable

        if task := self._background.spawn(finish):
            self.running.add(task)
            task.add_done_callback(self.running.discard)
