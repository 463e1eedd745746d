"""The caller asks for a person, or turns the machine down."""

import re
from collections.abc import Iterator

from supafone_sidecar.core.reflex import SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.callers.hearing import hear
from supafone_sidecar.reflexes.callers.odds import DOUBT
from supafone_sidecar.reflexes.callers.replies import answers
from supafone_sidecar.reflexes.callers.wording import worded
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event

_MODEL_CEILING = 0.85
_HANDS_OVER = re.compile(
    r"human|hand_?(off|over)|escalat|call_?back|operator|live_?agent|(transfer|forward)_?(call|to)",
    re.I,
)


class HumanRequested(Reflex):
    name = "human_requested"
    cues = frozenset({"caller"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._first: Turn | None = None

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        turn = call.turn
        assert turn is not None
        confidence = hear(turn.text).verdict(self.name, _MODEL_CEILING).confidence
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
            if use.seq > since and use.state != "failed" and _HANDS_OVER.search(use.name):
                return True
        return answers(self.name, turn, call)
