"""Call text for the benchmarks: the bundled calls, or a file of labelled calls."""

import gzip
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from supafone_sidecar.demo.client import CALLS

Event = dict[str, Any]
_WORDS_PER_PARTIAL = 4


def dialogues(path: Path | None) -> list[list[Event]]:
    """Each call's turns and tool events, with no ids and no times."""
    if path is None:
        calls = [list(map(orjson.loads, each.read_bytes().splitlines())) for each in CALLS.values()]
    else:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
            calls = [orjson.loads(line)["events"] for line in lines]
    return [
        [
            {key: value for key, value in event.items() if key not in ("call_id", "id", "ts")}
            for event in call
            if event["type"] in ("transcript", "tool_call", "tool_result")
        ]
        for call in calls
    ]


def with_partials(events: list[Event]) -> Iterator[Event]:
    """As a recogniser gives them: a partial every few words, then the final."""
    for event in events:
        words = event["text"].split() if event["type"] == "transcript" else []
        for end in range(_WORDS_PER_PARTIAL, len(words), _WORDS_PER_PARTIAL):
            yield {**event, "text": " ".join(words[:end]), "final": False}
        yield event


def long_call(calls: list[list[Event]], first: int, length: int, partials: bool) -> list[Event]:
    """Dialogues end to end, from the `first`, up to `length` events."""
    events: list[Event] = []
    for number in itertools.count(first):
        call = calls[number % len(calls)]
        for event in with_partials(call) if partials else call:
            if "tool_call_id" in event:
                event = {**event, "tool_call_id": f"{number}-{event['tool_call_id']}"}
            events.append(event)
            if len(events) == length:
                return events
    raise AssertionError
