"""The agent says that it will do or look up something, and no tool call follows.

A plain promise is due within seconds. One made while the agent is still asking for what it needs is
due when the agent stops asking. One that somebody else will follow up is due by the goodbye.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.reflex import SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Sentence, Turn
from supafone_sidecar.reflexes.claims.prohibitions import Prohibitions
from supafone_sidecar.reflexes.claims.wording import deed_of, say
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import CallEnd, Event

_SECONDS = 10.0
# A transcript may be stamped when its speech begins, so the time to say it is allowed too.
_WORDS_A_SECOND = 2.5
_KINDS = ("promise", "followup", "lookup")
_PROMISED, _KEEPS, _MOST_OPEN = 0.6, 0.45, 4
_NO_FIT = 0.25
_OVERDUE, _LEFT_OPEN = 0.85, 0.7


@dataclass(slots=True)
class _Open:
    kind: str
    sentence: Sentence
    turn: Turn
    due: float | None
    """`None`: by the end of the call."""


class UnkeptPromise(Reflex):
    name = "unkept_promise"
    cues = frozenset({"agent", "caller", "tool_call", "tool_result", "tick", "call_end"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._seconds = control.seconds or _SECONDS
        self._open: list[_Open] = []
        self._raised = Prohibitions()
        self._told: set[tuple[str, str]] = set()

    def notice(self, event: Event, call: CallState) -> Iterable[Finding]:
        if not (call.sees_tools and call.sees_every_tool):
            return ()
        if event.type == "tool_call" or event.type == "tool_result":
            assert call.tool is not None
            return self._after_tool(call.tool, call)
        if isinstance(event, CallEnd):
            # A runtime may carry out a transfer itself, and tell of it only here.
            reason = (event.reason or "").lower()
            if "transfer" in reason or "forward" in reason:
                self._open = []
            return self._unkept(self._open)
        turn = call.turn if event.type == "transcript" else None
        if turn and turn.speaker == "agent":
            return self._after_agent(turn, call)
        if turn and turn.label("no") >= SURE and turn.label("goodbye") < SURE:
            just_said = call.turns.last("agent")
            self._open = [each for each in self._open if each.turn is not just_said or not each.due]
        is_leaving = turn is not None and turn.label("goodbye") >= SURE
        return self._unkept(self._open if is_leaving else self._overdue(call))

    def deadline(self, call: CallState) -> float | None:
        return min((each.due for each in self._open if each.due is not None), default=None)

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        if finding.lifts:
            return None
        since = call.turns.last_answered_seq()
        return any(use.seq > since for use in call.ledger.recent(4)) or turn.admits_fault or None

    def _after_tool(self, use: ToolUse, call: CallState) -> Iterable[Finding]:
        self._open = [each for each in self._open if not _keeps(use, each.kind, each.sentence)]
        for each in self._open:
            # The agent is at work, and may need this answer first.
            if each.due and not _has_no_tool(each.sentence, call):
                each.due = max(each.due, call.now + self._seconds)
        return self._raised.lifted_by(use, self.name)

    def _after_agent(self, turn: Turn, call: CallState) -> Iterable[Finding]:
        self._open = [each for each in self._open if each.turn is not turn]
        is_asking = any(each.asks_for_something for each in turn.sentences)
        if turn.admits_fault:
            self._open = [each for each in self._open if each.turn is not _before(turn, call)]
        # An agent that goes on to answer had it in its prompt, and needed no tool.
        if any(not each.is_filler for each in turn.sentences):
            self._open = [each for each in self._open if each.kind != "lookup"]
        is_over = turn.act("goodbye") >= SURE and not is_asking
        waiting = [each for each in self._open if each.due is None and each.kind == "promise"]
        is_at_it = max(map(turn.act, ("promise", "offer", "lookup", "slots"))) >= SURE
        moved_on = (
            [] if is_asking or is_at_it else [each for each in waiting if _is_answered(each, call)]
        )
        found = self._unkept(self._open if is_over else self._overdue(call) + moved_on)
        due = call.now + self._seconds + len(turn.text.split()) / _WORDS_A_SECOND
        for at, sentence in enumerate(turn.sentences):
            kind = max(_KINDS, key=sentence.act)
            if sentence.act(kind) < _PROMISED or sentence.is_partly_read:
                continue
            goes_on = any(not each.is_filler for each in turn.sentences[at + 1 :])
            if (kind == "lookup" and (goes_on or is_asking)) or _is_in_hand(kind, sentence, call):
                continue
            # Saying it again buys no more time, and draws no second steer.
            known = {(each.kind, each.sentence.action) for each in self._open} | self._told
            if (kind, sentence.action) not in known:
                waits = kind == "followup" or (is_asking and not _has_no_tool(sentence, call))
                self._open.append(_Open(kind, sentence, turn, None if waits else due))
        del self._open[:-_MOST_OPEN]
        return found

    def _overdue(self, call: CallState) -> list[_Open]:
        return [each for each in self._open if each.due is not None and call.now >= each.due]

    def _unkept(self, promises: list[_Open]) -> tuple[Finding, ...]:
        if not promises:
            return ()
        worst = max(promises, key=_confidence)
        self._open = [each for each in self._open if each not in promises]
        finding = Finding(
            self.name,
            _confidence(worst),
            Rank.TRUTH,
            tactical=say(self.name, worst.kind, deed_of(worst.sentence)),
            evidence=(worst.turn.event_id,),
            key=worst.turn.key,
            topic=f"promise:{worst.sentence.action}",
            is_absence=True,
        )
        self._raised.add(finding.topic, worst.sentence)
        if worst.kind != "lookup" and finding.confidence >= SURE:
            self._told.add((worst.kind, worst.sentence.action))
        return (finding,)


def _before(turn: Turn, call: CallState) -> Turn | None:
    return next((each for each in call.turns.recent("agent") if each is not turn), None)


def _is_answered(promise: _Open, call: CallState) -> bool:
    return call.caller_spoke_seq > promise.turn.seq


def _has_no_tool(sentence: Sentence, call: CallState) -> bool:
    """The agent's writes are known and none would keep it, so more details cannot help."""
    return bool(call.ledger.specs) and max(sentence.fits.values(), default=0.0) < _NO_FIT


def _confidence(promise: _Open) -> float:
    return promise.sentence.act(promise.kind) * (_OVERDUE if promise.due else _LEFT_OPEN)


def _keeps(use: ToolUse, kind: str, sentence: Sentence) -> bool:
    """Calling the tool keeps the promise. Whether it then succeeds is for the other reflexes."""
    if kind == "lookup" or sentence.action == "verify":
        return use.kind.action != "hangup"
    link = max(use.backs.get(sentence.key, 0.0), sentence.tools.get(use.tool_call_id, 0.0))
    if kind == "followup" and use.writes:
        return True
    is_aside = use.kind.action == "handoff" or (use.kind.role, use.kind.action) == (
        "internal",
        "any",
    )
    if is_aside and sentence.action not in ("handoff", "record", "any"):
        # Passing the caller on, or making a note, sends and books nothing.
        return False
    return link >= _KEEPS or (use.writes and sentence.action in (use.kind.action, "any"))


def _is_in_hand(kind: str, sentence: Sentence, call: CallState) -> bool:
    """Whether the tool call came first, as it often does."""
    since = call.turns.last_answered_seq()
    for use in call.ledger.recent(12):
        is_live = use.state == "pending" or use.seq > since
        if kind == "lookup" and is_live:
            return True
        if kind != "lookup" and use.state != "failed" and _keeps(use, kind, sentence):
            is_it = sentence.tools.get(use.tool_call_id, 0.0) >= SURE
            if is_live or is_it or kind == "followup":
                return True
    return False
