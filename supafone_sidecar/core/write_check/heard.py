"""The talk that leads up to a write."""

from functools import cached_property
from typing import NamedTuple

from supafone_sidecar.core.reflex import SURE
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.text.figures.calendar import Moments

_TURNS, _TOOL_USES, _RESULT_BYTES = 24, 12, 100_000
TURN_CHARS = 2000


class Fault(NamedTuple):
    kind: str
    reason: str
    """For the agent. It quotes figures only."""
    evidence: tuple[str, ...] = ()


class Heard:
    def __init__(self, call: CallState) -> None:
        self.call, self.language = call, call.belief.language
        self.turns = [turn for turn in call.turns.recent(None, _TURNS) if turn.voice == "person"]
        """Newest first."""
        self._moments: dict[str, Moments] = {}

    @property
    def is_complete(self) -> bool:
        """The caller's transcript may arrive after the tool call that it led to."""
        latest = self.call.turns.all[-1:]
        if not latest or (latest[0].speaker == "caller" and not latest[0].final):
            return False
        return latest[0].speaker == "caller" or latest[0].act("ask") < SURE

    def moments(self, turn: Turn) -> Moments:
        if turn.event_id not in self._moments:
            self._moments[turn.event_id] = Moments(turn.text, self.language)
        return self._moments[turn.event_id]

    @cached_property
    def on_record(self) -> str:
        """What the agent was given, and what its look-ups returned."""
        call = self.call
        reads = [use for use in call.ledger.recent(_TOOL_USES) if not use.writes]
        results = [use.result_json[:_RESULT_BYTES].decode(errors="ignore") for use in reads]
        known = [f"{each.text} {each.data}" for each in call.knowledge]
        return " ".join([str(call.facts), call.instructions or "", *known, *results]).lower()
