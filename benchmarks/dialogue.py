"""Call text for the benchmarks: the bundled calls, or a file of labelled calls."""

import gzip
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from supafone_sidecar.demo.client import CALLS

Event = dict[str, Any]
_PARTIALS = 3
_SENTENCE_END = re.compile(r"(?<!\b[DM]r)(?<!\b[ap]\.m)[.!?]+(?=\s|$)|(?<=\w)$")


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


def unique(text: str, number: int) -> str:
    """With a made-up name ending each sentence, so that no cache has seen it."""
    return _SENTENCE_END.sub(lambda end: f", {_name(number)}{end[0]}", text)


def varied(events: list[Event], number: int) -> Iterator[Event]:
    """Every turn and tool result differs from those of any other `number`."""
    for event in events:
        if event["type"] == "transcript":
            yield {**event, "text": unique(event["text"], number)}
        elif isinstance(event.get("result"), dict):
            yield {**event, "result": {"clerk": _name(number), **event["result"]}}
        else:
            yield event


def nth_call(calls: list[list[Event]], number: int) -> Iterable[Event]:
    """Each as it is, repeating only what people repeat. Once they run out, each again, varied."""
    return calls[number] if number < len(calls) else varied(calls[number % len(calls)], number)


def with_partials(events: Iterable[Event]) -> Iterator[Event]:
    """As a recogniser gives them: three partials, then the final."""
    for event in events:
        words = event["text"].split() if event["type"] == "transcript" else []
        words = words if event.get("final", True) else []
        for part in range(1, _PARTIALS + 1) if words else ():
            end = max(1, len(words) * part // (_PARTIALS + 1))
            yield {**event, "text": " ".join(words[:end]), "final": False}
        yield event


def long_call(calls: list[list[Event]], first: int, length: int, partials: bool) -> list[Event]:
    """Dialogues end to end, from the `first`, up to `length` events."""
    events: list[Event] = []
    for number in itertools.count(first):
        call = nth_call(calls, number)
        for event in with_partials(call) if partials else call:
            if "tool_call_id" in event:
                event = {**event, "tool_call_id": f"{number}-{event['tool_call_id']}"}
            events.append(event)
            if len(events) == length:
                return events
    raise AssertionError


def _name(number: int) -> str:
    # In letters, since the encoder is given every number alike.
    return "Z" + "".join("aeiouklmnr"[int(digit)] for digit in str(number))
