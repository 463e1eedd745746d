"""The call goes round in circles: the same question, the same stages or the same tool call."""

import re
from dataclasses import dataclass

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.reflex import SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Sentence, Turn
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event
from supafone_sidecar.text.figures.number_words import DIGIT_NAMES
from supafone_sidecar.text.words import content_stems, words

_REPEATS, _SAME_QUESTION = 3, 0.78
_NEW_WORDS, _TURN_CHARS = 6, 4000
_FIGURE = re.compile(r"\d+")
_DICTATED = re.compile(r"[a-z]|\w*\d\w*|oh|double|" + "|".join(DIGIT_NAMES))
_WAY_OUT = "If that does not work, offer a person."


@dataclass(slots=True)
class _Asked:
    question: Sentence
    turn: Turn
    dictated: str = ""
    """The letters and digits that the caller answered with, if the answer was spelt out."""


class Loop(Reflex):
    """Anything that moves the call on, such as a write that succeeds, starts the count again.

    Each kind of loop is steered once a call. If it comes round again, only the application is told.
    """

    name = "loop"
    cues = frozenset({"agent", "stage", "tool_call", "tool_result"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._repeats = control.repeats or _REPEATS
        self._asked: list[_Asked] = []
        self._stages: list[tuple[str, str]] = []
        self._raised: dict[str, int] = {}

    def notice(self, event: Event, call: CallState) -> tuple[Finding, ...]:
        finding = None
        if event.type == "transcript" and call.turn:
            finding = self._question(call.turn, call)
        elif event.type == "stage":
            finding = self._stage(event.stage, call)
        elif event.type == "tool_call" and call.tool:
            # A retry may yet work, so it is judged by its answer, unless none ever comes.
            finding = self._tool(call.tool, call) if len(call.ledger.pending) > 1 else None
        elif call.tool:
            if call.tool.state == "succeeded":
                self._progress(call.tool, call)
            finding = self._tool(call.tool, call)
        return (finding,) if finding else ()

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        if finding.topic != "loop:question":
            return None
        question = _question_in(turn)
        asked = (each for each in self._asked if each.turn.event_id in finding.evidence)
        return not (question and any(_is_same(question, each.question) for each in asked))

    def _question(self, turn: Turn, call: CallState) -> Finding | None:
        question = _question_in(turn)
        if question is None:
            return None
        same = [
            each
            for each in self._asked
            if each.turn is not turn and _is_same(question, each.question)
        ]
        if same and _moves_on(turn, [each.turn for each in same]):
            self._asked, same = [], []
        if same:
            reply = call.turns.last("caller")
            # With no word from the caller in between, or at their request, a repeat is no fault.
            if reply is None or reply.seq < same[-1].turn.seq or reply.label("repeat") >= SURE:
                return None
            same[-1].dictated = _dictation(reply.text)
        kept = [each for each in self._asked[2 - 2 * self._repeats :] if each.turn is not turn]
        self._asked = [*kept, _Asked(question, turn)]
        # Spelling is often misheard or given in pieces, so a new attempt at it counts half.
        attempts = {each.dictated for each in same} - {""}
        is_retried = len(attempts) == sum(bool(each.dictated) for each in same)
        if len(same) + 1 - is_retried * len(attempts) / 2 < self._repeats:
            return None
        return self._finding(
            "question",
            len(same) + 1,
            f"You have said the same thing {len(same) + 1} times. Do not say it again: use what "
            f"the caller has told you, or explain what you need and why. {_WAY_OUT}",
            [each.turn.event_id for each in same],
        )

    def _stage(self, stage: str, call: CallState) -> Finding | None:
        if self._stages and self._stages[-1][0] == stage:
            return None
        self._stages = [*self._stages[-6 * self._repeats :], (stage, call.event_id)]
        names = [name for name, _ in self._stages]
        visits = [at for at, name in enumerate(names) if name == stage]
        if len(visits) == 1:
            self._asked = []
        # A menu that is returned to from different errands is not a circle.
        same_way_in = sum(at > 0 and names[at - 1] == names[-2] for at in visits)
        if len(visits) < self._repeats or same_way_in < self._repeats - 1:
            return None
        return self._finding(
            "stage",
            len(visits),
            f"The call has come back to the same step {len(visits)} times. Sum up what you have, "
            f"ask only for what is missing, and move on. {_WAY_OUT}",
            [self._stages[at][1] for at in visits],
        )

    def _tool(self, use: ToolUse, call: CallState) -> Finding | None:
        same: list[ToolUse] = []
        for earlier in call.ledger.recent(4 * self._repeats):
            if earlier is use:
                continue
            if earlier.name == use.name and earlier.arguments == use.arguments:
                if earlier.result != use.result or _was_asked_for(earlier, use, call):
                    break
                same.append(earlier)
            elif earlier.writes and earlier.state == "succeeded":
                break
        if len(same) + 1 < self._repeats:
            return None
        return self._finding(
            "tool",
            len(same) + 1,
            f"You have made the same request {len(same) + 1} times with nothing new. Do not send "
            "it again: tell the caller what it returned, and offer another option or a person.",
            [each.call_event for each in reversed(same)],
        )

    def _progress(self, use: ToolUse, call: CallState) -> None:
        if use.writes:
            self._asked, self._stages = [], []
        elif self._asked and not any(
            other is not use and other.name == use.name and other.result == use.result
            for other in call.ledger.recent(8)
        ):
            self._asked = []

    def _finding(self, what: str, times: int, tactical: str, evidence: list[str]) -> Finding | None:
        before = self._raised.get(what, 0)
        self._raised[what] = before + 1
        if before > 1:
            return None
        confidence = min(0.95, 0.75 + 0.1 * (times - self._repeats))
        topic = f"{self.name}:{what}"
        tactical = "" if before else tactical
        return Finding(
            self.name, confidence, Rank.FLOW, tactical, evidence=tuple(evidence), topic=topic
        )


def _question_in(turn: Turn) -> Sentence | None:
    asks = (
        each for each in turn.sentences if each.asks_for_something or each.act("repeat") >= SURE
    )
    return next(reversed(list(asks)), None)


def _moves_on(turn: Turn, earlier: list[Turn]) -> bool:
    """Each step of a walk-through may end alike, with "and tell me what you see"."""
    news = (
        each.text
        for each in turn.sentences
        if max(each.act("empathy"), each.act("repeat")) < SURE and not each.admits_fault
    )
    said = content_stems(" ".join(news))
    new = said.difference(*(content_stems(each.text[:_TURN_CHARS]) for each in earlier))
    return len(new) >= max(_NEW_WORDS, len(said) / 3)


def _is_same(question: Sentence, earlier: Sentence) -> bool:
    if min(question.act("repeat"), earlier.act("repeat")) >= SURE:
        return True
    # Reading back a different time or count is a different question.
    if _FIGURE.findall(question.text) != _FIGURE.findall(earlier.text):
        return False
    return question.repeats.get(earlier.key, 0.0) >= _SAME_QUESTION


def _dictation(text: str) -> str:
    """An answer that is spelt out or read out, in one spelling; empty for any other."""
    said = words(text[:400])
    pieces = [word for word in said if _DICTATED.fullmatch(word)]
    is_dictated = len(pieces) * 3 >= len(said) and not {"i", "a"}.issuperset(pieces)
    return "".join(pieces) if is_dictated else ""


def _was_asked_for(earlier: ToolUse, use: ToolUse, call: CallState) -> bool:
    """A look-up that worked may be made afresh for each thing that the caller says."""
    if use.state != "succeeded" or use.writes:
        return False
    reply = call.turns.last("caller")
    return reply is not None and reply.seq > earlier.seq
