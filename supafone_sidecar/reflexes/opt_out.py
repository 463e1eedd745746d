"""The caller wants no more calls or messages."""

from collections.abc import Iterator

from supafone_sidecar.core.reflex import DOUBT, SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.callers.wording import worded
from supafone_sidecar.schema.events import Event


class OptOut(Reflex):
    name = "opt_out"
    cues = frozenset({"caller"})
    recalls = 0

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        assert call.turn is not None
        if (confidence := call.turn.label("opt_out")) >= DOUBT:
            # It binds the business, so it cannot wait out a cooldown, and holds for the whole call.
            yield worded(self.name, "contact", confidence, Rank.TRUTH, holds=True)

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        return turn.act("opt_out_ack") >= SURE
