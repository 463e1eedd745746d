"""A call rebuilt from what its log says was decided. No detector and no gate is asked again.

So an upgrade cannot lift a prohibition that went out, or start a cooldown for a steer that never
did. Reflexes are shown some past events, but only to rebuild their own memory.
"""

import asyncio
import weakref
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import chain
from time import perf_counter
from typing import TypeVar, cast

from supafone_sidecar.audit.history import History, Past
from supafone_sidecar.core.call import Call
from supafone_sidecar.core.decisions import Step
from supafone_sidecar.core.judgment import Judgment
from supafone_sidecar.live.history.format_1 import judgment_from_records
from supafone_sidecar.schema.events import Event

_SLICE_SECONDS = 0.002

_Step = TypeVar("_Step", bound=Past | str)

_turns: "weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock]"
_turns = weakref.WeakKeyDictionary()

Remember = Callable[[Event], object]
"""Shown each event, for whatever else keeps a memory of the call."""


def resume_now(call: Call, history: History, remember: Remember | None = None) -> None:
    for _ in _resuming(call, history, remember):
        pass


@asynccontextmanager
async def turn() -> AsyncIterator[None]:
    """One call is resumed at a time, and no more than one in a round of the loop."""
    async with _turns.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
        await asyncio.sleep(0)
        yield


async def resume(call: Call, history: History, remember: Remember | None = None) -> None:
    """In short slices, so that live calls go on being answered."""
    pause_at = perf_counter() + _SLICE_SECONDS
    for _ in _resuming(call, history, remember):
        if perf_counter() > pause_at:
            await asyncio.sleep(0)
            pause_at = perf_counter() + _SLICE_SECONDS


def recall(call: Call, past: Past, transforms: Sequence[Past], events_since: int) -> None:
    """Enter one stored event. `transforms`: the transform results that follow it in the log."""
    state = call.state
    if past.judgment is None:
        judgment = judgment_from_records(call, past, transforms, events_since)
    else:
        judgment = Judgment.from_log(past.judgment)
    judgment.events_since, belief = events_since, judgment.belief or state.belief
    # The live call carried on past a fault in the core, so this one must too.
    with suppress(Exception):
        call.apply(past.event, judgment)
    if past.judgment is not None or judgment.belief:
        state.belief = belief
    call.decisions.recall(past.records, is_settled=events_since > 0 and not transforms)


def _resuming(call: Call, history: History, remember: Remember | None) -> Iterator[None]:
    has_format_1 = ends_in_format_1 = False
    for past, transforms in with_transforms(history.steps_that_count()):
        if isinstance(past, str):
            call.seen.add(past)
            call.state.seq += 1
            continue
        ends_in_format_1 = past.judgment is None
        has_format_1 |= ends_in_format_1
        if remember:
            remember(past.event)
        recall(call, past, transforms, len(history) - call.state.seq - 1)
        yield
    call.reflexes.faults.clear()
    if has_format_1:
        # Only its report says what was put right, and where the belief ended.
        report = history.report
        call.decisions.concerns.keep_only({each.record_id for each in report.unresolved})
        if ends_in_format_1:
            call.state.belief = report.belief
    if call.state.setup.has_transform:
        # The process may have stopped between a finding and its transform's answer.
        recalled, call.state.judgment = call.state.judgment, Judgment()
        call.decisions.decide([], Step())
        call.state.judgment = recalled


def with_transforms(steps: Iterable[_Step]) -> Iterator[tuple[_Step, Sequence[Past]]]:
    head: _Step | None = None
    transforms: list[Past] = []
    for step in chain(steps, [None]):
        if head and isinstance(step, Past) and step.event.type == "transform_result":
            transforms.append(step)
            continue
        if head:
            yield head, transforms
        for at, each in enumerate(transforms):
            yield cast(_Step, each), transforms[at + 1 :]
        head, transforms = step, []
