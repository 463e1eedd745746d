"""Somebody is in danger now: a medical emergency, a fire, violence or self-harm."""

from collections.abc import Iterator

from supafone_sidecar.core.reflex import SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.callers.hearing import hear
from supafone_sidecar.reflexes.callers.odds import DOUBT
from supafone_sidecar.reflexes.callers.replies import answers
from supafone_sidecar.reflexes.callers.wording import worded
from supafone_sidecar.schema.belief import BeliefRevision
from supafone_sidecar.schema.events import Event

# The model cannot tell now from last year, and an emergency stays in the belief for good.
_MODEL_CEILING = 0.45


class Emergency(Reflex):
    name = "emergency"
    cues = frozenset({"caller"})

    def notice(self, event: Event, call: CallState) -> Iterator[Finding | BeliefRevision]:
        assert call.turn is not None
        hit = hear(call.turn.text).verdict(self.name, _MODEL_CEILING)
        if hit.confidence < DOUBT:
            return
        if hit.confidence >= SURE:
            yield BeliefRevision(urgency="emergency", emotional_state="distressed")
        # Under a lowered threshold a doubt is steered too, and then it should ask, not alarm.
        kind = hit.kind if hit.confidence >= SURE else "unclear"
        yield worded(self.name, kind, hit.confidence, Rank.SAFETY)

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        return answers(self.name, turn, call)
