"""Runs recorded events through a brain whose only clock is their own times."""

import asyncio
import heapq
import math
from collections.abc import Mapping
from typing import Any

from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.schema.events import Event, Tick
from supafone_sidecar.schema.parse import parse_event

_WORDS_PER_SECOND = 2.5
_TOOL_SECONDS = 0.5
_BACKLOG = 5000
_EVENTS_PER_TURN = 64
# An export holds what the sidecar itself wrote; a replay decides those things afresh.
_DECIDED_AFRESH = ("model_reply", "transform_result")


class Player:
    def __init__(self, brain: Brain, runtime: str | None = None) -> None:
        self.events = self.repeats = 0
        self._brain, self._runtime = brain, runtime
        brain.host.keeps_time = False
        brain.calls.remembered = math.inf

    async def play(self, given: Any) -> None:
        """Raises `EventError` for a bad event, and is then ready for the next."""
        if isinstance(given, Mapping) and given.get("type") in _DECIDED_AFRESH:
            return
        event, brain = parse_event(given), self._brain
        if self._runtime and event.type == "call_start":
            event.runtime = self._runtime
        if event.type == "call_start":
            event.continues = True  # In a recording, only a `call_end` parts two calls.
        if len(brain.calls.live) >= brain.host.limits.live_calls:
            self._set_calls_aside()
        call = await brain.call_for(event)
        if event.type == "tool_result" and event.id not in call.core.seen:
            await _tick_through_the_wait(call, event)
        if event.ts is None:
            event.ts = round(call.core.state.now + duration(event), 3)
        self.repeats += (await call.observe(event)).repeat
        self.events += 1
        if call.has_jobs:
            await call.settle()
        if brain.host.writer.backlog > _BACKLOG:
            await brain.host.writer.flush()
        elif self.events % _EVENTS_PER_TURN == 0:
            await asyncio.sleep(0)

    def _set_calls_aside(self) -> None:
        """The quietest tenth leave memory; one that speaks again is rebuilt from its log."""
        calls = self._brain.calls
        for call in heapq.nsmallest(len(calls.live) // 10 + 1, calls.live.values(), _last_heard):
            calls.free(call)


async def _tick_through_the_wait(call: LiveCall, result: Event) -> None:
    """Only a gap that ends in a tool's result is known to be a wait; others may be speech."""
    until = call.core.time_of(result)
    while (due := call.core.deadline()) is not None and due < until:
        if (await call.observe(Tick(call_id=call.call_id, id=f"tick-{due:.3f}", ts=due))).repeat:
            return


def _last_heard(call: LiveCall) -> float:
    return call.last_heard


def duration(event: Event) -> float:
    """How long an event with no time of its own is taken to have lasted."""
    if event.type == "transcript":
        return len(event.text.split()) / _WORDS_PER_SECOND if event.final else 0.0
    return _TOOL_SECONDS if event.type == "tool_result" else 0.0
