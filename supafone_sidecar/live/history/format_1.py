"""Format 1 stored an event's records but not its judgment, which is worked out from them."""

from collections.abc import Sequence
from typing import Any

from supafone_sidecar.audit.history import Past
from supafone_sidecar.core.call import Call
from supafone_sidecar.core.judgment import Judgment
from supafone_sidecar.core.reflex import Rank
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.readings import Reading
from supafone_sidecar.schema.record import Record

# As the release that wrote format 1 had them.
_HELD = frozenset({"opt_out", "tool_failed", "tool_stalled", "unverified_claim"})
_GRAVE = "duplicate_write override_attempt rule_broken unkept_promise value_mismatch".split()
_RANKS = {
    "emergency": Rank.SAFETY,
    "caller_upset": Rank.TONE,
    **dict.fromkeys([*_HELD, *_GRAVE], Rank.TRUTH),
}
# Reading all that was said would take most of a second for each call.
_TURNS_READ_WITHIN = 24


def judgment_from_records(
    call: Call, past: Past, transforms: Sequence[Past], events_since: int
) -> Judgment:
    records = [record for each in (past, *transforms) for record in each.records]
    raised = [each for each in records if each.source == "reflex" and each.trigger == past.event.id]
    _limit_reading(past.event, raised, events_since)
    live = call.decisions.steers.live
    return Judgment(
        findings=[finding for record in raised if (finding := _finding(call, past, record))],
        answers={"effect": past.effects.get(live.record.id, "unknown")} if live else {},
        belief=records[-1].belief if records else None,
        is_stored=True,
    )


def _limit_reading(event: Event, raised: list[Record], events_since: int) -> None:
    """It has no reading, so today's reader gives one, but for a verdict that the records show."""
    if event.type == "transcript" and events_since >= _TURNS_READ_WITHIN and not raised:
        event.reading = Reading(skipped=True)
    elif event.type == "tool_result" and event.state is None:
        if any("tool_failed" in record.findings for record in raised):
            event.state = "failed"
        elif any(record.lifts for record in raised):
            event.state = "succeeded"


def _finding(call: Call, past: Past, record: Record) -> dict[str, Any] | None:
    if record.candidate is None:
        return None
    said = {
        "confidence": record.candidate.confidence,
        "tactical": record.candidate.tactical_directive,
        "empathy": record.candidate.empathy_directive,
        "guardrails": record.candidate.guardrails,
        "facts": record.candidate.surface_facts,
        "evidence": record.evidence,
    }
    for topic, steer in call.decisions.steers.prohibitions.items():
        if steer.record.id == record.lifts and steer.proposal.finding:
            name = steer.proposal.finding.name
            lift = {"rank": Rank.TRUTH, "topic": topic, "lifts": True}
            return {"name": name, "reflex": name, **said, **lift}
    if not record.findings:
        return None
    name, forbids = record.findings[0], bool(record.candidate.guardrails)
    # An application's own finding that forbids something is taken to be about the truth.
    rank = _RANKS.get(name, Rank.TRUTH if forbids else Rank.FLOW)
    holds = forbids and name in _HELD and past.event.type != "speech_held"
    kind = {"rank": rank, "topic": None, "holds": holds}
    return {"name": name, "reflex": name, **said, **kind}
