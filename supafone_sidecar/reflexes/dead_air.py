"""The caller is waiting, and the agent says nothing.

Only a tick raises it. A recording's turns are often stamped when they end, so a late agent turn
is no proof of silence.
"""

import re

from supafone_sidecar.core.reflex import SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event, Speech

_SECONDS, _WORDS_A_SECOND = 8.0, 2.5
# A caller who was asked to hold expects a longer silence.
_ON_HOLD = 2.0
_TAIL = 80

_NEEDS_NO_ANSWER = re.compile(
    r"\b(?:bye|goodbye|adiós|au revoir|tschüss|tchau|h[oa][ln][dg] on"
    r"|(?:one|a|un) (?:sec|second|moment|minute|momento|instant)"
    r"|let me (?:just )?(?:find|get|grab|look|check|see|think)\b[^.?!]{0,30})(?: please)?\W*$"
)
_ASKS_IF_THERE = re.compile(
    r"\W*(?:(?:hello|hi|hey|(?:are )?you (?:still )?there|anyone there)\W*)+"
)
_PUTS_ON_HOLD = re.compile(
    r"\b(?:(?:one|a|un) (?:sec|second|moment|momento|instant)|please (?:hold|wait)|hold on"
    r"|bear with me|stay on the line|let me (?:check|look|see|pull|find)"
    r"|(?:transferring|connecting|transfer|connect) you)\b[^?]{0,50}$"
)
_TOO_SOON_SECONDS = 0.75


class DeadAir(Reflex):
    name = "dead_air"
    cues = frozenset(
        {
            "caller",
            "caller_partial",
            "machine",
            "echo",
            "agent",
            "agent_partial",
            "speech",
            "tool_result",
            "tick",
        }
    )

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._seconds = control.seconds or _SECONDS
        self._due: float | None = None
        self._since, self._cause = 0.0, ""
        self._caller_speaks = self._agent_speaks = False
        self._heard_answer = False
        """In the audio, the agent has spoken since the caller last did."""

    def notice(self, event: Event, call: CallState) -> tuple[Finding, ...]:
        if event.type == "transcript" and call.turn is not None:
            if call.turn.voice != "person":
                self._due = None
            elif event.speaker == "caller":
                self._caller_said(call.turn, call)
            else:
                self._agent_said(call.turn, call)
        elif event.type == "speech":
            self._heard(event, call)
        elif event.type == "tool_result":
            use = call.tool
            if use and use.state == "succeeded" and use.kind.action in ("handoff", "hangup"):
                self._due = None
        elif (due := self.deadline(call)) is not None and call.now >= due and not call.ended:
            self._due = None
            return (self._finding(call),)
        return ()

    def deadline(self, call: CallState) -> float | None:
        return None if self._caller_speaks or self._agent_speaks else self._due

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        return True

    def _caller_said(self, turn: Turn, call: CallState) -> None:
        latest = call.turns.all[-1]
        is_late = latest is not turn and latest.speaker == "agent"
        if is_late or self._heard_answer or _was_already_answered(turn, call):
            return
        tail = turn.text[-_TAIL:].lower()
        if _NEEDS_NO_ANSWER.search(tail) and not tail.endswith("?"):
            self._due = None
        elif self._due is None or not (len(tail) < 40 and _ASKS_IF_THERE.fullmatch(tail)):
            self._wait(call, call.now, self._seconds)

    def _agent_said(self, turn: Turn, call: CallState) -> None:
        latest = call.turns.all[-1]
        if latest is not turn and latest.speaker == "caller" and turn.ts < latest.ts and turn.final:
            # The end of a turn that began before the caller's is no answer to it.
            if self._due is not None:
                self._wait(call, call.now, self._seconds)
            return
        self._due = None
        if turn.final and _PUTS_ON_HOLD.search(turn.text[-_TAIL:].lower()):
            spoken_by = turn.ts + turn.text.count(" ") / _WORDS_A_SECOND
            self._wait(call, max(call.now, spoken_by), self._seconds * _ON_HOLD)

    def _heard(self, speech: Speech, call: CallState) -> None:
        if speech.speaker == "agent":
            self._agent_speaks, self._heard_answer = speech.speaking, not self._caller_speaks
            if speech.speaking:
                self._due = None
            elif self._due is not None:
                self._wait(call, call.now, self._seconds * _ON_HOLD)
            return
        self._caller_speaks, self._heard_answer = speech.speaking, self._agent_speaks
        if not speech.speaking and not self._agent_speaks:
            self._wait(call, call.now, self._seconds)

    def _wait(self, call: CallState, since: float, seconds: float) -> None:
        self._since, self._due, self._cause = since, round(since + seconds, 3), call.event_id

    def _finding(self, call: CallState) -> Finding:
        waited = call.now - self._since
        if call.ledger.pending:
            then = "Tell them that you are still working on it, without saying that it is done."
        else:
            then = "Apologise briefly for the pause, then answer them or say what happens next."
        return Finding(
            self.name,
            0.9,
            Rank.FLOW,
            tactical=f"The caller has waited {waited:.0f} seconds in silence. {then}",
            evidence=(self._cause,),
            key=self._cause,
        )


def _was_already_answered(turn: Turn, call: CallState) -> bool:
    """A yes that lands on the heels of "you're booked" led to it, and was transcribed late."""
    said = call.turns.last("agent") if turn.label("yes") >= SURE else None
    if said is None or turn.ts - said.ts >= _TOO_SOON_SECONDS:
        return False
    return said.act("done") >= SURE > said.act("ask")
