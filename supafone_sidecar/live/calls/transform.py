"""Run the application's transform. Whatever it does, the answer is an event, and on time."""

import asyncio
import concurrent.futures
import contextvars
import copy
import inspect
import math
import threading
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError

from supafone_sidecar.core.decisions import Awaiting
from supafone_sidecar.core.state import CallState
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.live.calls.queue import Wait
from supafone_sidecar.schema.belief import Belief
from supafone_sidecar.schema.directive import Candidate, Directive
from supafone_sidecar.schema.errors import LimitError, describe
from supafone_sidecar.schema.events import TransformResult
from supafone_sidecar.schema.plain_json import plain_json

_TURNS_SHOWN, _TOOLS_SHOWN = 500, 100
# A transform that never returns keeps its thread, so only this many may be out at once.
_MAX_THREADS = 256


@dataclass(frozen=True, slots=True)
class TurnView:
    speaker: str
    text: str
    final: bool
    ts: float


@dataclass(frozen=True, slots=True)
class ToolView:
    tool_call_id: str
    name: str
    arguments: Any
    writes: bool
    state: str
    result: Any


@dataclass(frozen=True, slots=True)
class StateView:
    """A copy of the call, so nothing done to it reaches the sidecar."""

    call_id: str
    current_stage: str | None
    transcript: tuple[TurnView, ...]
    tool_history: tuple[ToolView, ...]

    @classmethod
    def of(cls, call: CallState) -> "StateView":
        turns = [turn for turn in call.turns.all[-_TURNS_SHOWN:] if turn.text]
        tools = (
            (use.tool_call_id, use.name, use.arguments, use.writes, use.state, use.result)
            for use in call.ledger.uses[-_TOOLS_SHOWN:]
        )
        return cls(
            call.call_id,
            call.stage,
            tuple(TurnView(turn.speaker, turn.text, turn.final, turn.ts) for turn in turns),
            tuple(ToolView(*copy.deepcopy(fields)) for fields in tools),
        )


Returned = Directive | Mapping[str, Any] | None
Transform = Callable[[Directive, Belief, StateView], Returned | Awaitable[Returned]]


class TransformRunner:
    def __init__(self, transform: Transform, seconds: float) -> None:
        self._transform = transform
        self._seconds = seconds
        self._threads = threading.Semaphore(_MAX_THREADS)

    def wait(self, awaiting: Awaiting, call: CallState) -> Wait:
        """For a call's queue, which is given a `TransformResult`."""
        blocking = partial(self._run_blocking, awaiting, call)
        return Wait(partial(self._run, awaiting, call), blocking, is_ours=False)

    async def _run(self, awaiting: Awaiting, call: CallState) -> TransformResult:
        started = time.monotonic()
        task = asyncio.ensure_future(self._call(_arguments(awaiting, call)))
        try:
            # Not `wait_for`, which would wait on a transform that swallows its cancellation.
            await asyncio.wait([task], timeout=self._seconds)
        finally:
            is_late = task.cancel() or time.monotonic() - started > self._seconds
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return self._answer(awaiting, call, None if is_late else task.result)

    def _run_blocking(self, awaiting: Awaiting, call: CallState) -> TransformResult:
        """For a synchronous tool, which cannot give the loop a turn."""
        arguments = _arguments(awaiting, call)
        future = self._in_thread(lambda: asyncio.run(self._call(arguments)))
        concurrent.futures.wait([future], self._seconds)
        return self._answer(awaiting, call, future.result if future.done() else None)

    async def _call(self, arguments: tuple[Directive, Belief, StateView]) -> Any:
        if inspect.iscoroutinefunction(self._transform):
            return await self._transform(*arguments)
        returned = await asyncio.wrap_future(self._in_thread(lambda: self._transform(*arguments)))
        return await returned if inspect.isawaitable(returned) else returned

    def _in_thread(self, function: Callable[[], Any]) -> "concurrent.futures.Future[Any]":
        future: concurrent.futures.Future[Any] = concurrent.futures.Future()
        future.set_running_or_notify_cancel()
        context = contextvars.copy_context()

        def run() -> None:
            try:
                future.set_result(context.run(function))
            except BaseException as error:
                is_plain = isinstance(error, Exception) and not isinstance(error, StopIteration)
                future.set_exception(error if is_plain else RuntimeError(type(error).__name__))
            finally:
                self._threads.release()

        if self._threads.acquire(blocking=False):
            # A daemon, unlike a pool's thread, does not keep the process from exiting.
            threading.Thread(target=run, name="transform", daemon=True).start()
        else:
            future.set_exception(RuntimeError(f"{_MAX_THREADS} transforms are still running"))
        return future

    def _answer(
        self, awaiting: Awaiting, call: CallState, outcome: Callable[[], Any] | None
    ) -> TransformResult:
        record_id = awaiting.proposal.record_id
        answer = TransformResult(
            call_id=call.call_id, id=f"transform-{record_id}", record_id=record_id
        )
        if outcome is None:
            answer.error = f"the transform took longer than {self._seconds:g} s"
            return answer
        try:
            returned = outcome()
        except (Exception, asyncio.CancelledError) as error:
            log_fault("the directive transform", error)
            answer.error = f"the transform raised {type(error).__name__}"
            return answer
        if returned is not None:
            answer.candidate, answer.error = _candidate(returned)
        return answer


def _arguments(awaiting: Awaiting, call: CallState) -> tuple[Directive, Belief, StateView]:
    directive, belief = awaiting.directive.model_copy(deep=True), call.belief.model_copy(deep=True)
    return directive, belief, StateView.of(call)


def _candidate(returned: Any) -> tuple[Candidate | None, str | None]:
    if not isinstance(returned, BaseModel | Mapping):
        return None, f"the transform returned {type(returned).__name__}, not a directive or None"
    try:
        fields = dict(returned)
        confidence = fields.get("confidence")
        if isinstance(confidence, float) and not math.isfinite(confidence):
            fields["confidence"] = str(confidence)
        return Candidate.model_validate(plain_json(fields)), None
    except ValidationError as error:
        return None, f"the transform returned a bad directive: {describe(error)}"
    except LimitError as error:
        return None, f"the transform returned a bad directive: {error}"
    except Exception as error:
        return None, f"the transform's answer could not be read: {type(error).__name__}"
