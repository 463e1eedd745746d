"""The caller asks for a person, or turns the machine down."""

from collections.abc import Iterator

from supafone_sidecar.core.reflex import DOUBT, SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.callers.wording import worded
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event


class HumanRequested(Reflex):
    name = "human_requested"
    cues = frozenset({"caller"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._first: Turn | None = None

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        turn = call.turn
        assert turn is not None
        confidence = turn.label("human")
        if confidence < DOUBT:
            return
        if self._first is None or self._first is turn:
            self._first = turn if confidence >= SURE else None
            yield worded(self.name, "first", confidence, Rank.FLOW)
        else:
            yield worded(
                self.name, "again", confidence, Rank.FLOW, evidence=(self._first.event_id,)
            )

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        since = self._first.seq if self._first else 0
        for use in call.ledger.recent(4):
            if use.seq > since and use.state != "failed" and use.kind.action == "handoff":
                return True
        return any(
            each.action == "handoff" or each.admits_fault or each.act("followup") >= SURE
            for each in turn.sentences
        )
