"""One measurement of one side of `observe.py`. Calls come on standard input."""

import asyncio
import gc
import json
import statistics
import sys
import tempfile
import time
import tracemalloc
from typing import Any

Calls = list[list[dict[str, Any]]]
_TIMED_EVENTS = 100


class Side:
    def __init__(self, name: str, folder: str, with_model: bool) -> None:
        self.model_calls = 0
        self._is_ours = name == "ours"
        if self._is_ours:
            from supafone_sidecar import supercharge

            self.brain: Any = supercharge(audit=f"{folder}/calls.db", llm=with_model and self)
        else:
            from supafone_labs import FakeLLMProvider, SupafoneLabs

            self._fake = FakeLLMProvider()
            self.brain = SupafoneLabs(llm=self, telemetry=False)

    async def complete(self, messages: Any, *more: Any, **options: Any) -> str:
        self.model_calls += 1
        return "null" if self._is_ours else await self._fake.complete(messages, *more, **options)

    async def play(self, call_id: str, events: list[dict[str, Any]]) -> list[float]:
        seconds = []
        for number, event in enumerate(events):
            # Through JSON, so that a side which keeps the text is charged for it.
            stamped = {**event, "call_id": call_id, "id": f"e{number}", "ts": number * 2.0}
            given = json.loads(json.dumps(stamped))
            began = time.perf_counter()
            await self.brain.observe(given)
            seconds.append(time.perf_counter() - began)
            if self._is_ours:
                await self.brain.settle(call_id)  # Or its model calls would be coalesced.
        return seconds

    async def stored(self) -> None:
        if self._is_ours:
            await self.brain.host.writer.flush()


async def measure(side: Side, job: str, calls: Calls) -> float:
    # Other words than those timed, which must not be found in a cache.
    await side.play("warm-up", calls.pop()[:100])
    await side.stored()
    side.model_calls = 0
    if job == "memory":
        gc.collect()
        tracemalloc.start()
    timed = []
    for number, events in enumerate(calls):
        seconds = await side.play(f"call-{number}", events)
        timed += seconds[-_TIMED_EVENTS:] if job == "time" else []
    await side.stored()
    if job == "memory":
        gc.collect()
        return tracemalloc.get_traced_memory()[0] / len(calls) / 1024
    if job == "model":
        return 100 * side.model_calls / sum(map(len, calls))
    return statistics.fmean(timed) * 1e6


if __name__ == "__main__":
    name, job = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        print(asyncio.run(measure(Side(name, scratch, job == "model"), job, json.load(sys.stdin))))
