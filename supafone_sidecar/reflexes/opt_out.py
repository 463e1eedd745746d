"""The caller wants no more calls or messages."""

from collections.abc import Iterator

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.callers.hearing import hear
from supafone_sidecar.reflexes.callers.odds import DOUBT
from supafone_sidecar.reflexes.callers.replies import answers
from supafone_sidecar.reflexes.callers.wording import worded
from supafone_sidecar.schema.events import Event

# The model has seen too few of these to be believed alone, so what it adds is a doubt.
_MODEL_CEILING = 0.45


class OptOut(Reflex):
    name = "opt_out"
    cues = frozenset({"caller"})

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        assert call.turn is not None
        confidence = hear(call.turn.text).verdict(self.name, _MODEL_CEILING).confidence
        if confidence >= DOUBT:
            # It binds the business, so it cannot wait out a cooldown, and holds for the whole call.
            yield worded(self.name, "contact", confidence, Rank.TRUTH, holds=True)

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        return answers(self.name, turn, call)
