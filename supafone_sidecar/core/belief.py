"""Revise the belief from words, stage and tool results."""

import re
from typing import Any

from supafone_sidecar.core.details import details_in
from supafone_sidecar.core.enforce import is_language_tag
from supafone_sidecar.core.grounding import Grounds
from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.schema.belief import BeliefRevision
from supafone_sidecar.schema.settings import snake_case
from supafone_sidecar.text.cut import cut, one_line

_MAX_FACTS, _FACT_CHARS, _LABEL_CHARS = 12, 240, 80
# How sure each kind of evidence makes us of the intent. Weaker evidence does not replace stronger.
_FROM_STAGE, _FROM_WORDS, _FROM_READ, _FROM_WRITE = 0.3, 0.4, 0.5, 0.7


def revise(call: CallState, revision: BeliefRevision) -> None:
    changes: dict[str, Any] = {name: value for name, value in revision if value is not None}
    for name in ("intent", "emotional_state"):
        label = cut(one_line(changes.pop(name, "")), _LABEL_CHARS)
        if label and label != "unknown":
            changes[name] = label
    if not is_language_tag(changes.get("language", "")):
        changes.pop("language", None)
    if call.belief.urgency == "emergency":
        changes.pop("urgency", None)
    if revision.surface_facts:
        grounds = Grounds(call)
        offered = (cut(one_line(fact), _FACT_CHARS) for fact in revision.surface_facts[:_MAX_FACTS])
        grounded = [fact for fact in offered if fact and grounds.cite(fact)]
        changes["surface_facts"] = _with_facts(call.belief.surface_facts, grounded)
    else:
        changes.pop("surface_facts", None)
    _change(call, changes)


def revise_from_stage(call: CallState, stage: str) -> None:
    _change(call, {"stage": stage, **_intent(call, stage, _FROM_STAGE)})


def revise_from_caller(call: CallState, turn: Turn, wants: str) -> None:
    """A detail replaces the earlier one of its name."""
    changes = _intent(call, wants, _FROM_WORDS) if wants != "any" else {}
    if given := details_in(turn, call):
        latest = {detail.name: detail for detail in (*call.belief.details, *given)}
        changes["details"] = list(latest.values())
    _change(call, changes)


def revise_from_tool(call: CallState, use: ToolUse) -> None:
    changes = _intent(call, use.name, _FROM_WRITE if use.writes else _FROM_READ)
    if use.writes and use.state != "pending":
        subject = f"The {use.name} tool "
        others = [fact for fact in call.belief.surface_facts if not fact.startswith(subject)]
        changes["surface_facts"] = _with_facts(others, [subject + _OUTCOMES[use.state]])
    _change(call, changes)


_OUTCOMES = {
    "succeeded": "succeeded.",
    "failed": "failed.",
    "unknown": "has not confirmed its result.",
    "cancelled": "was cancelled.",
}


def _intent(call: CallState, name: str, confidence: float) -> dict[str, Any]:
    if confidence < min(call.belief.confidence, _FROM_WRITE):
        return {}
    intent = re.sub(r"\W+", "_", snake_case(name)).strip("_")
    return {"intent": intent or "unknown", "confidence": confidence}


def _with_facts(known: list[str], new: list[str]) -> list[str]:
    return list(dict.fromkeys(known + new))[-_MAX_FACTS:]


def _change(call: CallState, changes: dict[str, Any]) -> None:
    if any(getattr(call.belief, name) != value for name, value in changes.items()):
        call.belief = call.belief.model_copy(update=changes)
