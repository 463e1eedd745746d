"""How long the sidecar holds an application's event loop: at start-up, and on the largest inputs.

    python -m benchmarks.loop_hold [WORD...]

Words pick the inputs whose names have them. A timer that fires every millisecond stands in for the
call's audio. Between two firings, `own` is the most CPU that the loop's thread used, and `all` the
most that the process did, which counts a thread that keeps the interpreter's lock. `late` is the
longest gap by the clock, and `collector` the longest collection of garbage. On one core read `all`;
on an idle machine with more, read `late`. `work` is all the CPU that the input took.
"""

import asyncio
import contextlib
import gc
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from functools import partial
from typing import Any

from benchmarks.dialogue import Event, dialogues, long_call
from benchmarks.large_inputs import TEXTS, VALUES, large_events, returned, said
from supafone_sidecar import AttachedCall, Brain, supercharge
from supafone_sidecar.live.speech_hold import hold_stream
from supafone_sidecar.schema.limits import MAX_TEXT_CHARS

Play = Callable[[AttachedCall, Any], Awaitable[object]]
FENCED = {"name": "update_orders", "fence": {"once": True, "confirm": True, "as_said": True}}
# What is put off until the agent gives a figure, or until the input is old, counts too.
AFTERWARDS = [
    said("agent", "Order 4471 comes to $52.10, and we are open until 6 pm."),
    *(event for at in "abc" for event in returned({"status": "ok"}, "book_table", at)),
    said("caller", "And the other one?"),
    said("agent", "You're booked. That one was $18 on 3 March."),
]


class Agent:
    def inject(self, steer: str) -> None:
        pass


class Watch:
    CLOCKS = (time.thread_time, time.process_time, time.perf_counter)

    def __init__(self) -> None:
        self.longest = [0.0, 0.0, 0.0]
        self.collector = self._collecting = 0.0
        self._last = [clock() for clock in self.CLOCKS]
        self.fire()

    def fire(self) -> None:
        now = [clock() for clock in self.CLOCKS]
        gaps = (new - old for new, old in zip(now, self._last, strict=True))
        self.longest, self._last = list(map(max, self.longest, gaps)), now
        self.timer = asyncio.get_running_loop().call_later(0.001, self.fire)

    def collect(self, phase: str, _: object) -> None:
        if phase == "stop":
            self.collector = max(self.collector, time.thread_time() - self._collecting)
        self._collecting = time.thread_time()


@contextlib.asynccontextmanager
async def watched(name: str) -> AsyncIterator[None]:
    watch, began = Watch(), time.process_time()
    gc.callbacks.append(watch.collect)
    yield
    await asyncio.sleep(0.005)
    watch.timer.cancel()
    gc.callbacks.remove(watch.collect)
    spent = (*watch.longest, watch.collector, time.process_time() - began)
    print(f"{name:36}", *(f"{seconds * 1000:9.1f}" for seconds in spent), flush=True)


async def observe(call: AttachedCall, events: list[Event]) -> None:
    for event in events:
        await call.observe(event)
        await asyncio.sleep(0.002)


async def run_tool(call: AttachedCall, result: Any) -> None:
    async def get_orders() -> Any:
        return result

    await call.tool(get_orders)()


async def run_fenced(call: AttachedCall, orders: Any) -> None:
    async def update_orders(orders: Any) -> str:
        return "done"

    await observe(call, [said("agent", "Shall I update them all?"), said("caller", "Yes please.")])
    await call.tool(update_orders)(orders)


async def speak(call: AttachedCall, text: str) -> None:
    async def tokens() -> AsyncIterator[str]:
        yield text

    async for _ in hold_stream(call, tokens()):
        pass


def inputs() -> Iterator[tuple[str, Play, Callable[[], Any]]]:
    for name, make in large_events():
        yield name, observe, make
    for name in ("2 MiB of JSON", "100 kB of secrets"):
        yield f"wrapped tool: {name}", run_tool, VALUES[name]
        yield f"fence: {name}", run_fenced, VALUES[name]
    for name in ("number words", "one word", "digits"):
        yield f"speech hold: {name}", speak, partial(TEXTS[name], MAX_TEXT_CHARS)


async def play(brain: Brain, name: str, begin: Play, given: Any) -> None:
    async with watched(name):
        async with brain.attach(Agent(), name) as call:
            await begin(call, given)
            await observe(call, AFTERWARDS)
        await brain.records(name)
        del call


async def main(folder: str, words: list[str]) -> None:
    ordinary = long_call(dialogues(None), 0, 100, partials=True)
    print(f"{'ms':36}", *(f"{name:>9}" for name in ("own", "all", "late", "collector", "work")))
    async with watched("the first supercharge()"):
        brain = supercharge(Agent(), audit=f"{folder}/calls.db", llm=False, tools=[FENCED])
    async with brain:
        async with watched("its first event, as the encoder loads"):
            await observe(brain.call, ordinary[:1])
        await play(brain, "the first call, of 100 events", observe, ordinary)
        for name, begin, make in inputs():
            if not words or any(word in name for word in words):
                given = make()
                gc.collect()
                gc.freeze()  # As `warm_up` does. Scanning the input is the application's own cost.
                await play(brain, name, begin, given)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(scratch, sys.argv[1:]))
