"""Whether time and memory grow faster than the work, at ten times the usual size.

    python -m benchmarks.scaling

Each row plays a usual call, and then one with ten times the events, the prompt or the knowledge.
A ratio of 10 is in step with the work. `CPU` is the whole process's, with the audit on. `memory`
is the most that Python and numpy held for the call at once, caches included, in a second run.
`but the encoder` is the CPU of a run whose sentences were all encoded before, since inference would
otherwise hide a small cost that grows too fast.
"""

import asyncio
import gc
import itertools
import tempfile
import time
import tracemalloc
from collections.abc import Callable

from benchmarks.dialogue import Event, dialogues, long_call, unique
from supafone_sidecar import Brain, Limits, supercharge, warm_up

EVENTS, PROMPT_CHARS, PASSAGES, PASSAGE_CHARS = 150, 5000, 5, 1000
_LINES = (
    "A {thing} visit is ${price}.",
    "The {thing} desk is open Monday to Friday from 9 am to 5 pm.",
    "Always confirm the caller's name before you discuss a {thing} booking.",
    "If the caller is unsure about the {thing} plan, explain it simply and offer a person.",
)
# Each sends the reflexes through the prompt and the knowledge.
_QUOTES = ("A standard visit is $85.", "We are open until 6 pm on Friday.", "Your code is QX7142.")
_fresh = itertools.count()


def business_text(chars: int) -> str:
    """Never the same twice, so that no cache of prompts has it."""
    lines: list[str] = []
    while sum(map(len, lines)) < chars:
        number = next(_fresh)
        thing = "".join("bdfgklmnrs"[int(digit)] + "a" for digit in str(number // len(_LINES)))
        lines.append(_LINES[number % len(_LINES)].format(thing=thing, price=20 + number % 300))
    return "\n".join(lines)[:chars]


def a_call(run: int, events: int = 1, prompt: int = 1, knowledge: int = 1) -> list[Event]:
    """Calls of the same `run` say the same things."""
    talk = long_call(dialogues(None), 1000 * run, EVENTS * events, partials=True)
    passages = [business_text(PASSAGE_CHARS) for _ in range(PASSAGES * knowledge)]
    call: list[Event] = [
        {"type": "call_start", "instructions": business_text(PROMPT_CHARS * prompt)},
        *({"type": "knowledge", "text": text} for text in passages),
    ]
    for number, start in enumerate(range(0, len(talk), 50)):
        quote = unique(_QUOTES[number % len(_QUOTES)], 1000 * run + number)
        call += [
            *talk[start : start + 50],
            {"type": "transcript", "speaker": "agent", "text": quote},
        ]
    return [*call, {"type": "call_end"}]


async def play(brain: Brain, events: list[Event]) -> float:
    call_id, began = f"call-{next(_fresh)}", time.process_time()
    for event in events:
        await brain.observe({**event, "call_id": call_id})
    await brain.records(call_id)
    return time.process_time() - began


async def measure(brain: Brain, make: Callable[[], list[Event]]) -> tuple[float, float, float]:
    """Milliseconds with the encoder and without, and kilobytes."""
    whole = await play(brain, make())
    rest = min([await play(brain, make()) for _ in range(2)])
    events = make()
    gc.collect()
    tracemalloc.start()
    await play(brain, events)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return whole * 1000, rest * 1000, peak / 1000


async def main(folder: str) -> None:
    warm_up()
    limits = Limits(read_seconds=60)  # On a busy machine, a skipped reading would flatter the time.
    async with supercharge(audit=f"{folder}/calls.db", llm=False, limits=limits) as brain:
        await play(brain, a_call(0))
        usual = await measure(brain, lambda: a_call(1))
        print(f"{'':24}{'CPU':>20}{'but the encoder':>20}{'memory':>20}")
        print(f"{'a usual call':24}{usual[0]:17,.0f} ms{usual[1]:17,.0f} ms{usual[2]:17,.0f} kB")
        for run, grown in enumerate(("events", "prompt", "knowledge"), 2):
            got = await measure(brain, lambda: a_call(run, **{grown: 10}))  # noqa: B023
            ratios = (f"{new / old:19.1f}x" for new, old in zip(got, usual, strict=True))
            print(f"{'10 times the ' + grown:24}", *ratios, sep="", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(scratch))
