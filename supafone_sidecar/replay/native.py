"""A file of a runtime's own events, or of its end-of-call exports, as our events."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from supafone_sidecar.live.adapter import Adapter, Frame, Reader, adapters, find_adapter
from supafone_sidecar.replay.messages import first_of, spelled
from supafone_sidecar.replay.times import EPOCH, call_times
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.parse import parse_event

_SAMPLE = 200
_FAULTS_NAMED = 3
_CALLS_KEPT = 2000
# Where vendors put the call inside an event, and what they say of it there.
_INNER = ("message", "data", "call")
_LABELS = ("agent_id", "agent_version", "assistant_id", "pathway_id", "version_id")
_STARTS = ("started_at", "start_timestamp", "start_time_unix_secs", "created_at")


@dataclass(slots=True)
class _Call:
    reader: Reader
    now: float = 0.0
    has_begun: bool = False
    has_ended: bool = False
    untold: list[Frame] = field(default_factory=list)
    """The good items of an event that also held a bad one. They go out with the next."""


class NativeFile:
    """An event that names no call belongs to the last one named, or else to the default."""

    def __init__(self, runtime: str, default_call_id: str) -> None:
        self._adapter = find_adapter(runtime)
        self._call_id = default_call_id
        self._calls: dict[str, _Call] = {}

    def read(self, value: Any, metadata: Frame | None = None) -> list[Frame] | None:
        """`None` is an unknown event. A malformed one raises `EventError`."""
        if isinstance(value, list):
            parts = [self._read_one(each, metadata or {}) for each in value]
            is_known = not parts or any(part is not None for part in parts)
            return [event for part in parts for event in part or ()] if is_known else None
        return self._read_one(value, metadata or {})

    def finish(self) -> list[Frame]:
        """Turns that were still in progress when the file ended."""
        calls, self._calls = self._calls, {}
        return [
            {"call_id": call_id, **event}
            for call_id, call in calls.items()
            for event in call.untold + call.reader.finish()
        ]

    def _read_one(self, value: Any, metadata: Frame) -> list[Frame] | None:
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
        if events and not call.has_begun:
            call.has_begun, events = True, _described(events, value, metadata)
        # Whoever captures events may add `ts` to each, since few runtimes date their own.
        ts = value.get("ts", self._adapter.sent_at(value))
        if events and type(ts) in (int, float):
            call.now = ts
        call.has_ended |= any(event["type"] == "call_end" for event in events)
        common = {"call_id": self._call_id} | ({} if ts is None else {"ts": ts})
        told, call.untold = call.untold + [{**common, **event} for event in events], []
        if faults := "; ".join(map(str, call.reader.faults[:_FAULTS_NAMED])):
            call.reader.faults.clear()
            call.untold = told
            raise EventError(faults)
        return told

    def _begin(self) -> _Call:
        if len(self._calls) > _CALLS_KEPT:
            ended = [key for key, call in self._calls.items() if call.has_ended and not call.untold]
            for key in ended[: len(ended) // 2]:
                del self._calls[key]
        call = self._calls[self._call_id] = _Call(self._adapter.reader())
        call.reader.clock, call.reader.reads_a_file = lambda: call.now, True
        return call


def _described(events: list[Frame], value: Mapping[str, Any], metadata: Frame) -> list[Frame]:
    """A call's first events, with its metadata; and for a whole export, with its date."""
    about, layer = spelled(value), value
    for key in _INNER:
        if isinstance(layer.get(key), Mapping):
            layer = layer[key]
            about |= spelled(layer)
    own = about["metadata"] if isinstance(about.get("metadata"), dict) else {}
    metadata = metadata | {key: about[key] for key in _LABELS if key in about} | own
    began = next(filter(None, (_date(event.get("ts")) for event in events)), None)
    if began is None and events[-1]["type"] == "call_end":
        began = _date((about | own).get(first_of(about | own, _STARTS) or ""))
    if events[0]["type"] != "call_start" and (
        metadata or (began and not _date(events[0].get("ts")))
    ):
        events = [{"type": "call_start"}, *events]
    if began:
        events = [{"ts": began} | e if e["type"] == "call_start" else e for e in events]
    return [events[0] | {"metadata": metadata}, *events[1:]] if metadata else events


def _date(given: Any) -> float | None:
    try:
        (seconds,) = call_times([given])
    except EventError:
        return None
    return seconds if seconds and seconds >= EPOCH else None


def detect(values: Sequence[Any], must_tell: bool = False) -> str | None:
    """The runtime that can read the most of these values; `generic` for our own events.

    `must_tell`: knowing a value is not enough, unless it says something of a call.
    """
    flat = [each for value in values for each in (value if isinstance(value, list) else [value])]
    sample = [value for value in flat[:_SAMPLE] if isinstance(value, Mapping)]
    scores = {adapter.name: _score(adapter, sample) for adapter in adapters()}
    best = max(scores.values())
    winners = [name for name, score in scores.items() if score == best]
    if must_tell and not best[1]:
        return None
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
