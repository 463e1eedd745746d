"""The largest and most awkward values that the limits allow, as events."""

import random
from collections.abc import Callable, Iterator
from typing import Any

import orjson

from benchmarks.dialogue import Event
from supafone_sidecar.schema.limits import (
    MAX_DECLARED,
    MAX_FRAME_BYTES,
    MAX_NESTING,
    MAX_TEXT_CHARS,
)

_SECRETS = "Card 4111 1111 1111 1111, CVV 123, born 3 March 1984, password: hunter2x9. "
_ROOM = MAX_FRAME_BYTES - 1000


def orders(count: int) -> list[dict[str, Any]]:
    chance = random.Random(1)
    return [
        {
            "order": chance.randrange(10**6),
            "day": f"2026-03-{chance.randint(1, 28):02}",
            "total": round(chance.uniform(1, 999), 2),
        }
        for _ in range(count)
    ]


def prose(chars: int) -> str:
    lines = (f"Order {it['order']} of {it['day']} is ${it['total']}." for it in orders(chars // 30))
    return " ".join(lines)[:chars]


def repeated(text: str, chars: int) -> str:
    return (text * (chars // len(text) + 1))[:chars]


def _csv(count: int) -> str:
    return "\n".join(",".join(map(str, order.values())) for order in orders(count))


def _deep() -> Any:
    value: Any = orders(_ROOM // 54)
    for _ in range(MAX_NESTING - 3):
        value = {"inner": value}
    return value


VALUES: dict[str, Callable[[], Any]] = {
    # The most that is still masked on the loop.
    "2.5 kB of JSON": lambda: orders(46),
    "2.5 kB of secrets": lambda: repeated(_SECRETS, 2490),
    "100 kB of CSV": lambda: _csv(4000),
    "100 kB of JSON": lambda: orders(2000),
    "100 kB of secrets": lambda: repeated(_SECRETS, 100_000),
    "2 MiB of JSON": lambda: orders(_ROOM // 53),
    "2 MiB of JSON in a string": lambda: orjson.dumps(orders(_ROOM // 62)).decode(),
    "2 MiB, 63 levels deep": _deep,
    "2 MiB of nested records": lambda: [{"items": [it], "tags": []} for it in orders(_ROOM // 75)],
    "2 MiB of keys": lambda: {f"field_{number}": number for number in range(_ROOM // 22)},
    "2 MiB of numbers": lambda: [number % 1000 for number in range(_ROOM // 4)],
    "2 MiB of empty lists": lambda: [[] for _ in range(_ROOM // 3)],
    "2 MiB of CSV": lambda: _csv(_ROOM // 27),
    "2 MiB of secrets": lambda: repeated(_SECRETS, _ROOM),
}
TEXTS: dict[str, Callable[[int], str]] = {
    "figures": prose,
    "secrets": lambda chars: repeated(_SECRETS, chars),
    "digits": lambda chars: repeated("4 1 7 ", chars),
    "number words": lambda chars: repeated("four hundred and seventeen ", chars),
    "one word": lambda chars: "a" * chars,
}


def returned(result: object, name: str = "get_orders", at: str = "t") -> list[Event]:
    tool = {"tool_call_id": at, "name": name}
    return [{"type": "tool_call", **tool}, {"type": "tool_result", **tool, "result": result}]


def said(speaker: str, text: str) -> Event:
    return {"type": "transcript", "speaker": speaker, "text": text}


def large_events() -> Iterator[tuple[str, Callable[[], list[Event]]]]:
    """Each is made only when it is asked for."""
    for name, value in VALUES.items():
        yield f"result: {name}", lambda value=value: returned(value())
    yield "prompt: 1.2 kB of figures", lambda: [{"type": "call_start", "instructions": prose(1190)}]
    many = [event for n in range(24) for event in returned(orders(46)[n % 3 :], at=f"t{n}")]
    yield "results: 24 of 2.5 kB", lambda: many
    big, write = VALUES["2 MiB of JSON"], {"tool_call_id": "t", "name": "update_orders"}
    yield "arguments: 2 MiB", lambda: [{"type": "tool_call", **write, "arguments": {"all": big()}}]
    yield "facts: 2 MiB", lambda: [{"type": "call_start", "facts": {"orders": big()}}]
    yield "metadata: 2 MiB", lambda: [{"type": "call_start", "metadata": {"orders": big()}}]
    yield "knowledge: 2 MiB", lambda: [{"type": "knowledge", "data": big()}]
    yield "desk activity: 2 MiB", lambda: [{"type": "desk_activity", "kind": "k", "data": big()}]
    tools = [{"name": f"get_{n}", "description": prose(500)} for n in range(MAX_DECLARED)]
    yield "tools: 1,000", lambda: [{"type": "call_start", "tools": tools}]
    for name, make in TEXTS.items():
        text, prompt = make(MAX_TEXT_CHARS), make(10 * MAX_TEXT_CHARS)
        for kind, event in {
            "caller": said("caller", text),
            "agent": said("agent", text),
            "prompt": {"type": "call_start", "instructions": prompt},
            "knowledge": {"type": "knowledge", "text": text},
        }.items():
            yield f"{kind}: {name}", lambda event=event: [event]
    text = repeated(_SECRETS, MAX_TEXT_CHARS)
    for kind, fields in {
        "whisper": {"text": text},
        "speech_held": {"text": text, "replacement": text},
        "refusal": {"subject": text, "cause": text},
        "delivery": {"record_id": "r", "status": "failed", "detail": text},
        "call_end": {"reason": text},
    }.items():
        yield f"{kind}: secrets", lambda kind=kind, fields=fields: [{"type": kind, **fields}]
