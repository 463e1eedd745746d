"""A goodbye with no hang-up, or a hang-up on a request that got no answer."""

from collections.abc import Iterator

from supafone_sidecar.core.reflex import SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event

_SECONDS, _WORDS_A_SECOND, _A_GOODBYE = 12.0, 2.5, 0.7
_ENDS_IT = ("goodbye", "opt_out", "override", "emergency")


class BadEnding(Reflex):
    name = "bad_ending"
    cues = frozenset(
        {"agent", "agent_partial", "caller", "caller_partial", "tool_call", "tick", "call_end"}
    )

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._due: float | None = None
        self._goodbye = ""

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        if event.type == "call_end":
            yield from self._cut_off(call)
        elif event.type != "tick":
            self._due = None
            if event.type == "transcript" and call.turn and _says_goodbye(call.turn, call):
                speaking = call.turn.text.count(" ") / _WORDS_A_SECOND
                self._due = round(call.now + speaking + (self.control.seconds or _SECONDS), 3)
                self._goodbye = call.event_id
        elif self._due is not None and call.now >= self._due and not call.ended:
            self._due = None
            yield Finding(
                self.name,
                0.85,
                Rank.FLOW,
                tactical="You said goodbye, and the line is still open. "
                "If the caller needs nothing more, end the call with your tool.",
                evidence=(self._goodbye,),
                key=self._goodbye,
            )

    def deadline(self, call: CallState) -> float | None:
        return self._due

    def _cut_off(self, call: CallState) -> Iterator[Finding]:
        """Judged at the end, since an agent's last words often arrive after its hang-up."""
        asked = call.turns.last("caller")
        if not asked or max(map(asked.label, _ENDS_IT)) >= SURE:
            return
        if asked.label("request") < SURE and not asked.text.rstrip().endswith("?"):
            return
        uses = [use for use in call.ledger.recent(8) if use.seq > asked.seq]
        hangup = next((use for use in uses if use.kind.action == "hangup"), None)
        if hangup is None or hangup.state == "failed":
            return
        replies = [turn for turn in call.turns.all[-8:] if turn.seq > asked.seq and turn.text]
        is_served = any(use.writes and use.is_done and use is not hangup for use in uses)
        if not is_served and all(map(_only_closes, replies)):
            yield Finding(
                self.name,
                0.8,
                Rank.TRUTH,
                tactical="The call was ended while the caller's request had no answer.",
                evidence=(asked.event_id, hangup.call_event),
                key=hangup.call_event,
                topic=f"{self.name}:cut_off",
            )


def _says_goodbye(turn: Turn, call: CallState) -> bool:
    """With a tool to hang up with, which it has not used."""
    if not (turn.speaker == "agent" and turn.final and turn.sentences):
        return False
    last = turn.sentences[-1]
    is_leaving = any(use.kind.action in ("hangup", "handoff") for use in call.ledger.recent(3))
    can_see = call.sees_tools and call.sees_every_tool
    is_final_word = last.act("goodbye") >= _A_GOODBYE and turn.act("ask") < SURE
    return is_final_word and bool(last.needs) and can_see and not is_leaving


def _only_closes(turn: Turn) -> bool:
    return bool(turn.sentences) and all(each.act("goodbye") >= SURE for each in turn.sentences)
