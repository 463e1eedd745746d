"""A file of a runtime's own events, or of its end-of-call exports, as our events."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from supafone_sidecar.live.adapter import Adapter, Frame, Reader, adapters, find_adapter
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.parse import parse_event

_SAMPLE = 200
_FAULTS_NAMED = 3


@dataclass(slots=True)
class _Call:
    reader: Reader
    now: float = 0.0
    untold: list[Frame] = field(default_factory=list)
    """The good items of an event that also held a bad one. They go out with the next."""


class NativeFile:
    """An event that names no call belongs to the last one named, or else to the default."""

    def __init__(self, runtime: str, default_call_id: str) -> None:
        self._adapter = find_adapter(runtime)
        self._call_id = default_call_id
        self._calls: dict[str, _Call] = {}

    def read(self, value: Any) -> list[Frame] | None:
        """`None` is an unknown event. A malformed one raises `EventError`."""
        if isinstance(value, list):
            parts = [self._read_one(each) for each in value]
            is_known = not parts or any(part is not None for part in parts)
            return [event for part in parts for event in part or ()] if is_known else None
        return self._read_one(value)

    def finish(self) -> list[Frame]:
        """Turns that were still in progress when the file ended."""
        calls, self._calls = self._calls, {}
        return [
            {"call_id": call_id, **event}
            for call_id, call in calls.items()
            for event in call.untold + call.reader.finish()
        ]

    def _read_one(self, value: Any) -> list[Frame] | None:
        if not isinstance(value, Mapping):
            raise EventError(f"an event is a JSON object, not {type(value).__name__}")
        try:
            self._call_id = self._adapter.call_id(value) or self._call_id
            call = self._calls.get(self._call_id) or self._begin()
            events = call.reader.read(value)
        except (LookupError, TypeError, AttributeError) as error:
            problem = f"not a well-formed {self._adapter.name} event ({type(error).__name__})"
            raise EventError(problem) from None
        if events is None:
            return None
        # Whoever captures events may add `ts` to each, since few runtimes date their own.
        ts = value.get("ts", self._adapter.sent_at(value))
        if events and type(ts) in (int, float):
            call.now = ts
        common = {"call_id": self._call_id} | ({} if ts is None else {"ts": ts})
        told, call.untold = call.untold + [{**common, **event} for event in events], []
        if faults := "; ".join(map(str, call.reader.faults[:_FAULTS_NAMED])):
            call.reader.faults.clear()
            call.untold = told
            raise EventError(faults)
        return told

    def _begin(self) -> _Call:
        call = self._calls[self._call_id] = _Call(self._adapter.reader())
        call.reader.clock, call.reader.reads_a_file = lambda: call.now, True
        return call


def detect(values: Sequence[Any]) -> str | None:
    """The runtime that can read the most of these values; `generic` for our own events."""
    flat = [each for value in values for each in (value if isinstance(value, list) else [value])]
    sample = [value for value in flat[:_SAMPLE] if isinstance(value, Mapping)]
    scores = {adapter.name: _score(adapter, sample) for adapter in adapters()}
    best = max(scores.values())
    winners = [name for name, score in scores.items() if score == best]
    if best[0] and "generic" in winners:
        return "generic"
    return winners[0] if best[0] and len(winners) == 1 else None


def _score(adapter: Adapter, sample: list[Mapping[str, Any]]) -> tuple[int, int, int]:
    """How many values it knows, how many of those tell of the call, and how many are its mark."""
    reader, known, telling, marked = adapter.reader(), 0, 0, 0
    for value in sample:
        try:
            events = reader.read(value)
            for event in events or ():
                parse_event({**event, "call_id": "sample"})
        except Exception:
            continue
        if events is not None:
            known, telling = known + 1, telling + bool(events)
            marked += adapter.marks(value)
    return known, min(telling, 1), marked
