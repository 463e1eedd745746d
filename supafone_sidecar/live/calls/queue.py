"""Each call's queue: its work is done in the order that it came, and waits for no other call's.

A piece of work is a generator. It runs at once, on the caller's own stack, until it ends or yields
a `Wait`: for the store, the encoder or a transform. Most events yield nothing, so they cost no task
and no turn of the loop, and a call with nothing waiting has no queue at all.

A `Wait` can be awaited or blocked on. So the same generator serves the loop, a synchronous tool,
and a program that has no loop.
"""

import asyncio
import contextvars
import os
from collections import deque
from collections.abc import Awaitable, Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from time import monotonic
from typing import Any, Generic, NamedTuple, TypeVar, cast

from supafone_sidecar.live.background import Background, log_fault, running_loop
from supafone_sidecar.schema.errors import OverloadError

MAX_WAITING = 20_000
# More events may come while a call is being waited for, so it is waited for again, but not forever.
_ROUNDS = 8

_T = TypeVar("_T")
_waited_for: contextvars.ContextVar[object] = contextvars.ContextVar("waited_for", default=None)


class Wait(NamedTuple):
    """Two ways to the same value, which is sent back into the generator."""

    awaited: Callable[[], Awaitable[Any]]
    blocking: Callable[[], Any]
    """Raises `TimeoutError` to be awaited after all."""
    is_ours: bool = True
    """False for the application's code, which is blocked on only for the event's own caller."""
    can_restart: bool = False
    """`blocking` may take over even after `awaited` has begun."""


Steps = Generator[Wait, Any, _T]


def in_thread(work: Callable[[], _T]) -> Steps[_T]:
    """For work that would hold up the loop. The call's queue keeps its other events away."""
    if running_loop() is None:
        return work()
    running = _threads(os.getpid()).submit(contextvars.copy_context().run, work)
    return cast(_T, (yield wait_for(running)))


def wait_for(running: Future[Any]) -> Wait:
    async def awaited() -> Any:
        return await asyncio.shield(asyncio.wrap_future(running))

    return Wait(awaited, running.result, can_restart=True)


@cache
def _threads(pid: int) -> ThreadPoolExecutor:
    """Not the loop's own, which an application's tools may have filled. A fork copies none."""
    return ThreadPoolExecutor(4, "large event")


class Ticket(Generic[_T]):
    """One piece of work in a queue, and then its outcome."""

    __slots__ = (
        "_listeners",
        "error",
        "has_begun",
        "is_done",
        "joined",
        "steps",
        "task",
        "value",
        "wait",
    )

    def __init__(self, steps: Steps[_T]) -> None:
        self.steps = steps
        self.is_done = self.has_begun = False
        self.joined = 0.0
        """When it was put behind other work, if it was."""
        self.value: _T | None = None
        self.error: Exception | None = None
        self.wait: Wait | None = None
        self.task: asyncio.Task[Any] | None = None
        self._listeners: tuple[Callable[[], object], ...] = ()

    @classmethod
    def of(cls, value: _T) -> "Ticket[_T]":
        """For work that needed no queue."""
        ticket = cls(cast(Steps[_T], None))
        ticket.finish(value, None)
        return ticket

    def result(self) -> _T:
        if self.error is not None:
            raise self.error
        return cast(_T, self.value)

    def when_done(self, listener: Callable[[], object]) -> None:
        """Called before the call's next piece of work begins."""
        if self.is_done:
            listener()
        else:
            self._listeners += (listener,)

    def when_failed(self, listener: Callable[[Exception], object]) -> None:
        if self.error or not self.is_done:
            self.when_done(lambda: self.error and listener(self.error))

    async def done(self) -> None:
        """Cancelling this does not cancel the work."""
        if not self.is_done:
            finished = asyncio.Event()
            self.when_done(finished.set)
            await finished.wait()

    async def outcome(self) -> _T:
        await self.done()
        return self.result()

    def finish(self, value: _T | None, error: Exception | None) -> None:
        self.is_done, self.value, self.error = True, value, error
        listeners, self._listeners = self._listeners, ()
        for listener in listeners:
            try:
                listener()
            except Exception as fault:
                log_fault("answering an event", fault)


class Queues:
    def __init__(self, background: Background) -> None:
        self.waiting: dict[str, deque[Ticket[Any]]] = {}
        self._background = background

    def put(self, call_id: str, steps: Steps[_T]) -> Ticket[_T]:
        ticket = Ticket(steps)
        if queue := self.waiting.get(call_id):
            if len(queue) < MAX_WAITING:
                ticket.joined = monotonic()
                queue.append(ticket)
                self._adopt(call_id, queue)
            else:
                ticket.finish(None, OverloadError("the call is too far behind; send it again"))
        else:
            queue = self.waiting[call_id] = deque((ticket,))
            self._advance(call_id, queue)
        return ticket

    def seconds_behind(self, call_id: str, arrived: float) -> float:
        """How long the call has gone on since. Events that came all at once are not behind."""
        queue = self.waiting.get(call_id)
        return max(queue[-1].joined - arrived, 0.0) if queue else 0.0

    async def caught_up(self, call_id: str) -> None:
        """Wait until the call's queue is empty."""
        for _ in range(_ROUNDS):
            queue = self.waiting.get(call_id)
            # A transform that asks about its own call would be waiting for itself.
            if not queue or _waited_for.get() is queue:
                return
            self._adopt(call_id, queue)
            await queue[-1].done()

    def catch_up_blocking(self, call_id: str, own: Ticket[Any] | None = None) -> None:
        """Empty the call's queue on this thread, as far as that can be done without the loop."""
        while (queue := self.waiting.get(call_id)) and (wait := queue[0].wait):
            is_free = not queue[0].has_begun and (wait.is_ours or queue[0] is own)
            if not (is_free or wait.can_restart):
                return
            value, error = _outcome(wait.blocking)
            if isinstance(error, TimeoutError):
                return
            self._advance(call_id, queue, value, error)

    def _advance(
        self,
        call_id: str,
        queue: deque[Ticket[Any]],
        value: Any = None,
        error: BaseException | None = None,
    ) -> None:
        """Resume the first ticket with its wait's outcome, and go on until one has to wait."""
        while queue:
            ticket = queue[0]
            if ticket.task and not ticket.task.get_loop().is_closed():
                ticket.task.cancel()
            ticket.wait = ticket.task = None
            try:
                wait = ticket.steps.throw(error) if error else ticket.steps.send(value)
            except StopIteration as end:
                ticket.finish(end.value, None)
            except Exception as fault:
                ticket.finish(None, fault)
            except BaseException:
                del self.waiting[call_id]
                raise
            else:
                if running_loop():
                    self._await(call_id, queue, wait)
                    return
                value, error = _outcome(wait.blocking)
                continue
            queue.popleft()
            value = error = None
        del self.waiting[call_id]

    def _await(self, call_id: str, queue: deque[Ticket[Any]], wait: Wait) -> None:
        async def awaited() -> tuple[Any, Exception | None]:
            ticket.has_begun = True
            _waited_for.set(queue)
            try:
                return await wait.awaited(), None
            except Exception as error:
                return None, error

        ticket = queue[0]
        ticket.wait, ticket.has_begun, ticket.task = wait, False, self._background.start(awaited())
        ticket.task.add_done_callback(partial(self._waited, call_id, queue))

    def _waited(self, call_id: str, queue: deque[Ticket[Any]], task: "asyncio.Task[Any]") -> None:
        if not queue or queue[0].task is not task:
            return
        if task.cancelled():
            self._finish_without_loop(call_id, queue)
        else:
            self._advance(call_id, queue, *task.result())

    def _adopt(self, call_id: str, queue: deque[Ticket[Any]]) -> None:
        """Carry on a queue whose loop has stopped, or was left behind by a fork."""
        wait, task, loop = queue[0].wait, queue[0].task, running_loop()
        if wait and task and task.get_loop() is not loop:
            if loop:
                self._await(call_id, queue, wait)
            else:
                self._finish_without_loop(call_id, queue)

    def _finish_without_loop(self, call_id: str, queue: deque[Ticket[Any]]) -> None:
        """The loop is closing or gone. What the call said last is still decided and stored."""
        while queue and (wait := queue[0].wait):
            self._advance(call_id, queue, *_outcome(wait.blocking))


def _outcome(blocking: Callable[[], Any]) -> tuple[Any, Exception | None]:
    try:
        return blocking(), None
    except Exception as error:
        return None, error
