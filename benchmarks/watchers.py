"""What each watcher adds to the cost of an event, beside a brain with none.

    python benchmarks/watchers.py

The bundled calls go through a real brain, and each watcher is called in its usual place with a
clock around it. These calls are short and rich in findings, which is when a watcher costs most.
Their sentences repeat, so the cost of deciding leaves out the encoder.
"""

import asyncio
import io
import time
from collections import Counter
from contextlib import redirect_stderr

import orjson
from opentelemetry.sdk.trace import TracerProvider

from supafone_sidecar import supercharge
from supafone_sidecar.demo.client import CALLS
from supafone_sidecar.live.calls.call import Watcher
from supafone_sidecar.server.operations import Metrics, Spans, log_decisions
from supafone_sidecar.server.operations.logs import logging_as

ROUNDS = 100


async def main() -> None:
    events = [
        orjson.loads(line) for path in CALLS.values() for line in path.read_bytes().splitlines()
    ]
    spent: Counter[str] = Counter()

    def timed(name: str, watcher: Watcher) -> Watcher:
        def watch(*given: object) -> None:
            before = time.thread_time()
            watcher(*given)
            spent[name] += time.thread_time() - before

        return watch

    async with supercharge(audit=None, llm=False) as brain:
        Metrics(brain)
        watchers = {
            "the clock alone": lambda *_: None,
            "metrics": brain.host.watchers.pop(),
            "JSON logs": log_decisions,
            "spans, not exported": Spans(TracerProvider()),
        }
        for name, watcher in watchers.items():
            brain.watch(timed(name, watcher))
        with redirect_stderr(io.StringIO()), logging_as("json"):
            before = time.thread_time()
            for number in range(ROUNDS):
                for event in events:
                    await brain.observe({**event, "call_id": f"{event['call_id']}-{number}"})
            bare = time.thread_time() - before - spent.total()
    count, clock = ROUNDS * len(events), spent.pop("the clock alone")
    print(f"{'deciding, with no watcher':28}{bare / count * 1e6:8.1f} µs an event")
    for name, seconds in spent.items():
        print(
            f"{name:28}{(seconds - clock) / count * 1e6:8.1f} µs  +{(seconds - clock) / bare:.1%}"
        )


if __name__ == "__main__":
    asyncio.run(main())
