"""How often the `confirm` fence asks a caller again, and how often it misses a changed figure.

    python benchmarks/confirm_fence.py CALLS.jsonl.gz [--today 2019-03-01] [--every N]

Each line of the file is a call, `{"variant": "recorded", "events": [...]}`, whose writes were all
really confirmed. Each write is checked just before it runs. An allowed one is then checked again
with one figure moved by one, and with each value that the agent had said earlier in its place.
"""

import argparse
import gzip
import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from typing import Any

import orjson

from supafone_sidecar.core.call import Call
from supafone_sidecar.core.state import CallState
from supafone_sidecar.fences.tool_fence import refusal
from supafone_sidecar.live.supercharge import make_setup
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.schema.tools import ToolFence, ToolSpec
from supafone_sidecar.text.figures.read_back import Speech


def others(value: str) -> Iterator[str]:
    """Other figures of the value's kind, the one after it first."""
    if re.fullmatch(r"\d+", value):
        yield from (
            str(n) for n in dict.fromkeys([int(value) + 1, *range(1, 10)]) if n != int(value)
        )
    elif re.fullmatch(r"\d\d:\d\d", value):
        minutes = int(value[:2]) * 60 + int(value[3:])
        for step in (60, *(n for n in range(-345, 360, 15) if n not in (0, 60))):
            yield "{:02}:{:02}".format(*divmod((minutes + step) % 1440, 60))
    elif re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        for step in (*range(1, 14), *range(-13, 0)):
            yield str(date.fromisoformat(value) + timedelta(step))


def judge(name: str, arguments: dict[str, Any], state: CallState, counts: Counter[str]) -> None:
    state.ledger.declare([ToolSpec(name=name, fence=ToolFence(confirm=True, once=False))])
    counts["writes"] += 1
    if refusal(name, arguments, state) is not None:
        return
    counts["writes allowed"] += 1
    earlier = [Speech(turn.text) for turn in state.turns.recent("agent")][1:]
    for key, value in arguments.items():
        for at, other in enumerate(others(str(value))):
            is_stale = any(speech.names(other) for speech in earlier)
            for kind in ["moved by one"] * (at == 0) + ["said earlier"] * is_stale:
                counts[kind] += 1
                counts[f"{kind} allowed"] += refusal(name, {**arguments, key: other}, state) is None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", help="gzipped JSON lines")
    parser.add_argument("--today", type=date.fromisoformat, help="the day that the calls were made")
    parser.add_argument("--every", type=int, default=1, help="take one call in this many")
    options, counts = parser.parse_args(), Counter[str]()
    with gzip.open(options.calls) as lines:
        recorded = (row for row in map(orjson.loads, lines) if row["variant"] == "recorded")
        for row in islice(recorded, 0, None, options.every):
            call = Call("c", make_setup(), [])
            for at, raw in enumerate(row["events"]):
                event, state = parse_event({"id": f"e{at}", **raw, "call_id": "c"}), call.state
                call.reader.read(event)
                if event.type == "tool_call" and event.reading.kind.role == "write":
                    state.facts = {"today": options.today}
                    judge(event.name, event.arguments, state, counts)
                call.apply(event)
    for kind in ("writes", "moved by one", "said earlier"):
        print(f"{kind}: {counts[f'{kind} allowed']} of {counts[kind]} allowed")


if __name__ == "__main__":
    main()
