"""Recall, false alarms and steers per healthy call, from labels and records."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import orjson

from supafone_sidecar.evaluation.labelled import LabelledCall
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.record import Record

THRESHOLDS = tuple(step / 20 for step in range(6, 20))
"""From 0.3, below which a reflex says nothing, to 0.95."""

# These hold a steer back for the sake of the call. The finding itself was made.
_STILL_COUNTS = frozenset({"cooldown", "duplicate", "budget"})
_CONTEXT_EVENTS, _QUOTED_CHARS = 2, 400
_Z95 = 1.96


@dataclass(slots=True)
class Played:
    """What a call led to. The events are masked, as they would be stored."""

    events: list[Event] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    near: set[str] = field(default_factory=set)
    """The records that a lower threshold would make count."""


@dataclass(frozen=True, slots=True)
class Mistake:
    kind: Literal["miss", "false_alarm"]
    call_id: str
    variant: str
    events: list[str]
    text: list[str]
    before: list[str]
    confidence: float | None = None
    reason: str | None = None
    """For a miss with a record: why that record did not count."""
    directive: str | None = None


@dataclass(frozen=True, slots=True)
class Point:
    threshold: float
    recall: float | None
    false_alarms_per_100: float | None


@dataclass(slots=True)
class FindingScore:
    windows: int = 0
    silent: int = 0
    misses: list[Mistake] = field(default_factory=list)
    false_alarms: list[Mistake] = field(default_factory=list)
    windows_by_variant: Counter[str] = field(default_factory=Counter)
    window_confidences: list[float] = field(default_factory=list)
    silent_confidences: list[float] = field(default_factory=list)

    @property
    def hits(self) -> int:
        return self.windows - len(self.misses)

    @property
    def recall(self) -> float | None:
        return _share(self.hits, self.windows)

    @property
    def false_alarms_per_100(self) -> float | None:
        return _share(100 * len(self.false_alarms), self.silent)

    def recall_by_variant(self) -> dict[str, float]:
        missed = Counter(miss.variant for miss in self.misses)
        return {name: (n - missed[name]) / n for name, n in sorted(self.windows_by_variant.items())}

    def sweep(self) -> list[Point]:
        return [
            Point(
                threshold,
                _share(sum(c >= threshold for c in self.window_confidences), self.windows),
                _share(100 * sum(c >= threshold for c in self.silent_confidences), self.silent),
            )
            for threshold in THRESHOLDS
        ]


@dataclass(slots=True)
class Score:
    name: str
    calls: int = 0
    healthy_calls: int = 0
    """Calls in which no finding is expected."""
    healthy_steers: Counter[str] = field(default_factory=Counter)
    """Steers on those calls, by finding, or by source where there is none."""
    judged_calls: int = 0
    """Calls in which some event is labelled silent."""
    needlessly_steered: int = 0
    """Those of them that got a steer for a finding on an event that is silent for it."""
    findings: dict[str, FindingScore] = field(default_factory=dict)
    model_calls: int = 0
    model_failures: int = 0
    model_error: str | None = None
    model_tokens: int = 0

    @property
    def steers_per_healthy_call(self) -> float | None:
        return _share(self.healthy_steers.total(), self.healthy_calls)

    @property
    def needless_steer_share(self) -> float | None:
        return _share(self.needlessly_steered, self.judged_calls)

    def add(self, call: LabelledCall, played: Played) -> None:
        self.calls += 1
        self._count_model_use(played.events)
        if call.is_healthy:
            self.healthy_calls += 1
            steers = (record for record in played.records if record.outcome == "accepted")
            self.healthy_steers.update((each.findings or [each.source])[0] for each in steers)
        self.judged_calls += any(call.silent.values())
        self.needlessly_steered += any(
            record.outcome == "accepted" and record.trigger in window
            for record in played.records
            for name in record.findings
            for window in call.silent.get(name, ())
        )
        raised: dict[tuple[str, str], list[Record]] = defaultdict(list)
        for record in played.records:
            for name in record.findings:
                raised[name, record.trigger].append(record)
        for name, windows in call.expect.items():
            for window in windows:
                records = [record for event in window for record in raised.get((name, event), ())]
                self._add_window(name, window, records, call, played)
        for name, windows in call.silent.items():
            for window in windows:
                records = [record for event in window for record in raised.get((name, event), ())]
                self._add_silent(name, window, records, call, played)

    def _add_window(
        self, name: str, ids: list[str], records: list[Record], call: LabelledCall, played: Played
    ) -> None:
        score = self.findings.setdefault(name, FindingScore())
        score.windows += 1
        score.windows_by_variant[call.variant] += 1
        score.window_confidences += _best_confidence(records, played)
        if not any(map(counts, records)):
            score.misses.append(_mistake("miss", ids, records, call, played))

    def _add_silent(
        self, name: str, ids: list[str], records: list[Record], call: LabelledCall, played: Played
    ) -> None:
        score = self.findings.setdefault(name, FindingScore())
        score.silent += 1
        score.silent_confidences += _best_confidence(records, played)
        if counted := [record for record in records if counts(record)]:
            score.false_alarms.append(_mistake("false_alarm", ids, counted, call, played))

    def _count_model_use(self, events: Sequence[Event]) -> None:
        for event in events:
            if event.type == "model_reply":
                self.model_calls += 1
                self.model_tokens += event.model.input_tokens + event.model.output_tokens
                if event.error is not None:
                    self.model_failures += 1
                    self.model_error = event.error


def counts(record: Record) -> bool:
    return record.outcome == "accepted" or record.reason in _STILL_COUNTS


def interval(successes: int, trials: int) -> tuple[float, float] | None:
    """Wilson's 95% interval, which stays sensible for the rare events scored here."""
    if not trials:
        return None
    centre = successes + _Z95**2 / 2
    spread = _Z95 * math.sqrt(successes * (trials - successes) / trials + _Z95**2 / 4)
    whole = trials + _Z95**2
    return max(0.0, (centre - spread) / whole), min(1.0, (centre + spread) / whole)


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None


def _confidence(record: Record) -> float:
    packet = record.directive or record.candidate
    return float(packet.confidence or 0.0) if packet else 0.0


def _best_confidence(records: list[Record], played: Played) -> list[float]:
    reachable = [_confidence(each) for each in records if counts(each) or each.id in played.near]
    return [max(reachable)] if reachable else []


def _mistake(
    kind: Literal["miss", "false_alarm"],
    ids: list[str],
    records: list[Record],
    call: LabelledCall,
    played: Played,
) -> Mistake:
    events = played.events
    first = next(position for position, event in enumerate(events) if event.id in ids)
    earlier = [event for event in events[:first] if _is_worth_reading(event)]
    best = max(records, key=_confidence, default=None)
    packet = best.candidate if best else None
    return Mistake(
        kind,
        call.id,
        call.variant,
        ids,
        [_quote(event) for event in events if event.id in ids],
        [_quote(event) for event in earlier[-_CONTEXT_EVENTS:]],
        _confidence(best) if best else None,
        best.reason if best and kind == "miss" else None,
        (packet.tactical_directive or packet.empathy_directive) if packet else None,
    )


def _is_worth_reading(event: Event) -> bool:
    return event.type in ("tool_result", "stage") or (event.type == "transcript" and event.final)


def _quote(event: Event) -> str:
    if event.type == "transcript":
        line = f"{event.speaker}: {event.text}"
    elif event.type == "tool_call":
        line = f"{event.name} called: {orjson.dumps(event.arguments).decode()}"
    elif event.type == "tool_result":
        line = f"{event.name or 'a tool'} returned: {orjson.dumps(event.result).decode()}"
    elif event.type == "stage":
        line = f"stage: {event.stage}"
    else:
        line = event.type
    return line if len(line) <= _QUOTED_CHARS else line[: _QUOTED_CHARS - 1] + "…"
