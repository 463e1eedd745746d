"""Voicemail, a menu, a hold recording or a call screener is on the line."""

from collections.abc import Iterator

from supafone_sidecar.core.reflex import SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event

_REPEATS = 5
_FIRST = (
    "A recording or an automated system is on the line. Give a screener your name and reason, "
    "wait if on hold, or leave one short message if you may. Go on as usual once a person speaks."
)
_STILL = (
    "No person has spoken for {turns} turns, only a recording or a menu. "
    "Unless you are on hold or working through the menu, end the call."
)


class MachineAnswered(Reflex):
    name = "machine_answered"
    cues = frozenset({"caller", "machine"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._in_a_row = 0

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        assert call.turn is not None
        self._in_a_row = self._in_a_row + 1 if call.turn.voice == "machine" else 0
        if self._in_a_row in (1, self.control.repeats or _REPEATS):
            yield Finding(
                self.name,
                max(call.turn.label("machine"), SURE),
                Rank.FLOW,
                tactical=_FIRST if self._in_a_row == 1 else _STILL.format(turns=self._in_a_row),
                guardrails=(
                    "Do not question or pitch to a recording, or give it private details.",
                ),
            )

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        return turn.act("ask") < SURE if self._in_a_row else None
