"""Somebody is in danger now: a medical emergency, a fire, violence or self-harm."""

from collections.abc import Iterator

from supafone_sidecar.core.reflex import DOUBT, SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.callers.wording import worded
from supafone_sidecar.schema.belief import BeliefRevision
from supafone_sidecar.schema.events import Event


class Emergency(Reflex):
    name = "emergency"
    cues = frozenset({"caller"})
    recalls = 0

    def notice(self, event: Event, call: CallState) -> Iterator[Finding | BeliefRevision]:
        assert call.turn is not None
        crisis = call.turn.label("crisis")
        confidence = max(call.turn.label("emergency"), crisis)
        if confidence >= SURE:
            yield BeliefRevision(urgency="emergency", emotional_state="distressed")
            yield worded(
                self.name, "self_harm" if crisis >= DOUBT else "danger", confidence, Rank.SAFETY
            )
        elif confidence >= DOUBT:
            # Under a lowered threshold a doubt is steered too, and then it should ask, not alarm.
            yield worded(self.name, "unclear", confidence, Rank.SAFETY)

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        return turn.act("emergency_advice") >= SURE
