"""How long the sidecar holds an application's event loop: at start-up, and on the largest inputs.

    python -m benchmarks.loop_hold

A task that wakes every millisecond stands in for the call's audio. `CPU` is the most that the
loop's thread worked between two wakings. `late` is the longest gap by the clock, which also counts
waiting for the interpreter's lock, and for a core on a busy machine.
"""

import asyncio
import contextlib
import random
import tempfile
import time
from collections.abc import AsyncIterator

import psutil

from benchmarks.dialogue import Event, dialogues, long_call
from supafone_sidecar import supercharge
from supafone_sidecar.schema.limits import MAX_FRAME_BYTES, MAX_TEXT_CHARS


class Agent:
    def inject(self, steer: str) -> None:
        pass


@contextlib.asynccontextmanager
async def watched(name: str) -> AsyncIterator[None]:
    cpu = late = 0.0

    async def wake() -> None:
        nonlocal cpu, late
        while True:
            worked, began = time.thread_time(), time.perf_counter()
            await asyncio.sleep(0.001)
            cpu = max(cpu, time.thread_time() - worked)
            late = max(late, time.perf_counter() - began)

    waking = asyncio.create_task(wake())
    await asyncio.sleep(0)
    yield
    await asyncio.sleep(0.005)
    waking.cancel()
    print(f"{name:44}CPU {cpu * 1000:6.1f} ms   late {late * 1000:6.1f} ms", flush=True)


def large_inputs() -> dict[str, list[Event]]:
    chance = random.Random(1)

    def orders(count: int) -> list[dict[str, object]]:
        return [
            {
                "order": chance.randrange(10**6),
                "day": f"2026-03-{chance.randint(1, 28):02}",
                "total": round(chance.uniform(1, 999), 2),
            }
            for _ in range(count)
        ]

    def prose(chars: int) -> str:
        lines = (
            f"Order {it['order']} of {it['day']} is ${it['total']}." for it in orders(chars // 30)
        )
        return " ".join(lines)[:chars]

    def returned(result: object) -> list[Event]:
        tool = {"tool_call_id": "t", "name": "get_orders"}
        return [{"type": "tool_call", **tool}, {"type": "tool_result", **tool, "result": result}]

    def said(speaker: str) -> list[Event]:
        return [{"type": "transcript", "speaker": speaker, "text": prose(MAX_TEXT_CHARS)}]

    rows = "\n".join(",".join(map(str, order.values())) for order in orders(4000))
    return {
        "a tool result of 100 kB, CSV": returned(rows),
        "a tool result of 100 kB, JSON": returned(orders(2000)),
        "a tool result of 2 MiB, JSON": returned(orders(MAX_FRAME_BYTES // 53)),
        "a caller's turn of 50,000 characters": said("caller"),
        "an agent's turn of 50,000 characters": said("agent"),
        "a prompt of 500,000 characters": [
            {"type": "call_start", "instructions": prose(10 * MAX_TEXT_CHARS)}
        ],
        "knowledge of 50,000 characters": [{"type": "knowledge", "text": prose(MAX_TEXT_CHARS)}],
    }


async def main(folder: str) -> None:
    ordinary = long_call(dialogues(None), 0, 300, partials=True)
    quote = {"type": "transcript", "speaker": "agent", "text": "Order 4471 comes to $52.10."}
    async with watched("the first supercharge()"):
        brain = supercharge(Agent(), audit=f"{folder}/calls.db", llm=False)

    async def play(name: str, events: list[Event]) -> None:
        async with watched(name):
            for event in events:
                await brain.observe({**event, "call_id": name})
                await asyncio.sleep(0.002)

    async with brain:
        await play("the first call, of 300 events", ordinary)
        print(f"{'memory with that call':44}{psutil.Process().memory_info().rss / 1e6:.0f} MB")
        for name, events in large_inputs().items():
            # What is put off until the agent gives a figure counts too.
            await play(name, [*events, quote])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(scratch))
