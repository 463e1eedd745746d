"""The agent gives an amount, time, date, phone number or code that the record contradicts."""

import re
from collections import deque
from collections.abc import Iterator, Sequence

from supafone_sidecar.core.reflex import SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Sentence, Turn
from supafone_sidecar.reflexes.figures import wording
from supafone_sidecar.reflexes.figures.amounts import answers_price_question, judge_amount
from supafone_sidecar.reflexes.figures.evidence import Evidence, Memo, is_briefed, is_check
from supafone_sidecar.reflexes.figures.identifiers import judge_identifier
from supafone_sidecar.reflexes.figures.moments import judge_moment
from supafone_sidecar.reflexes.figures.referent import DOUBT, is_anchored, is_named
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event
from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.figure import Figure, Mismatch, Value
from supafone_sidecar.text.figures.reading import read_figures
from supafone_sidecar.text.figures.spoken import may_contain_figures

_AMOUNTS_KEPT, _MOST_CHARS, _MOST_MISMATCHES = 24, 8000, 6
# Each partial repeats the turn so far, so only the figures near its end are new.
_PARTIAL_CHARS, _PARTIAL_NEWS, _OPEN_WORDS = 320, 80, 5
# What follows a finished figure: the end of its sentence, or two words that do not extend it.
_FINISHED = re.compile(r"[!?]|\. [^\d\s]\S|(?:[,.;]? [^\d\s]{2,}| a){2}[ .,!?]")
# "It's at noon" sounds a little like a free slot, so that act must be plain.
_SAID_AGAIN, _PLAINLY_A_SLOT = 0.8, 0.9
_REPLACED = (["instead", "of"], ["rather", "than"], ["down", "from"], ["up", "from"])
_MASK = re.compile(r"\[[^\]]{1,40}\]")


class ValueMismatch(Reflex):
    name = "value_mismatch"
    cues = frozenset({"agent", "agent_partial", "caller", "tool_result"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._spoken: dict[int, bool] = {}
        self._wrong: deque[tuple[str, Value, Value]] = deque(maxlen=_MOST_MISMATCHES)
        """What was surely wrong, and what was right. Said again, it needs no other context."""
        self._memo = Memo()
        self._read_to = ("", 0)

    def notice(self, event: Event, call: CallState) -> tuple[Finding, ...]:
        turn = call.turn
        if event.type != "transcript" or event.speaker == "caller" or turn is None:
            return self._warn(call)
        if not turn.final and not self._may_finish_a_figure(turn, call):
            return ()
        text = turn.text if turn.final else turn.text[-_PARTIAL_CHARS:]
        # Before any tool, only an amount matters: it may be part of a later total.
        is_worth_reading = _has_record(call) or "$" in text or "dollar" in text
        evidence = _read(text, call, self._memo) if is_worth_reading else None
        mismatches = []
        if evidence:
            figures = evidence.figures if turn.final else _finished(evidence)
            mismatches = list(self._judge(figures, evidence, turn.sentences))
        if not turn.final:
            mismatches = [each for each in mismatches if _is_sure_already(each, turn)]
        elif evidence:
            self._remember(evidence, mismatches)
        if turn.final and not mismatches and call.turns.all[-1] is turn:
            mismatches = self._agreed_to(turn.sentences, evidence, call, call.turns.all[-2:-1])
        self._note(mismatches)
        return (_finding(mismatches, call, "spoken", turn.key),) if mismatches else ()

    def screen(self, sentence: str, call: CallState) -> Finding | None:
        evidence = _read(sentence, call, self._memo)
        mismatches = (
            list(self._judge(evidence.figures, evidence, call.unspoken)) if evidence else []
        )
        asked = call.turns.latest_words()
        mismatches = mismatches or self._agreed_to(call.unspoken, evidence, call, asked)
        found = _finding(mismatches, call, "unspoken", "") if mismatches else None
        # A doubt never holds speech, however low the threshold.
        return found if found and found.confidence >= SURE else None

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        kind, _, right = finding.topic.removeprefix(f"{self.name}:").partition(":")
        figures, _ = read_figures(turn.text[:_MOST_CHARS], call.belief.language)
        for figure in figures:
            if kind in ("phone", "code"):
                if any(str(value).endswith(right[-9:]) for value in figure.values):
                    return True
            elif figure.kind in (kind, "number") and int(right) in figure.values:
                return True
        # It may have given another item's figure, when we could not tell which was meant.
        return None if any(figure.kind == kind for figure in figures) else False

    def _may_finish_a_figure(self, turn: Turn, call: CallState) -> bool:
        """Whether there is a figure that earlier partials left open, and something after it."""
        (key, length), self._read_to = self._read_to, (turn.key, len(turn.text))
        before = turn.text[:length] if key == turn.key else ""
        settled = len(before.rsplit(" ", _OPEN_WORDS)[0]) if before.count(" ") >= _OPEN_WORDS else 0
        news = turn.text[max(settled, len(turn.text) - _PARTIAL_CHARS) :]
        news = news if news.endswith(("!", "?")) else news.rpartition(" ")[0]
        return _has_record(call) and may_contain_figures(news, call.belief.language)

    def _warn(self, call: CallState) -> tuple[Finding, ...]:
        """The caller checks a figure that is wrong, and the agent has yet to answer."""
        asked = call.turns.all[-1:]
        if wrong := [each for each in self._checked(asked, call) if each.is_only]:
            self._note(wrong)
            return (_finding(wrong, call, "asked", asked[0].key),)
        return ()

    def _agreed_to(
        self,
        sentences: list[Sentence],
        evidence: Evidence | None,
        call: CallState,
        asked: list[Turn],
    ) -> list[Mismatch]:
        """A yes repeats the figure that the caller checked."""
        is_unsure = any(it.act("lookup") >= SURE or it.admits_fault for it in sentences)
        if is_unsure or not sentences or sentences[0].act("yes") < SURE:
            return []
        said = {
            value for figure in (evidence.figures if evidence else ()) for value in figure.values
        }
        return [each for each in self._checked(asked, call) if each.right.value not in said]

    def _checked(self, asked: list[Turn], call: CallState) -> list[Mismatch]:
        if not (asked and asked[0].speaker == "caller" and asked[0].final and _has_record(call)):
            return []
        evidence = _read(asked[0].text, call, self._memo) if is_check(asked[0]) else None
        found = self._judge(evidence.figures, evidence, by_caller=True) if evidence else ()
        return [each for each in found if each.confidence >= SURE]

    def _judge(
        self,
        figures: list[Figure],
        evidence: Evidence,
        sentences: Sequence[Sentence] = (),
        by_caller: bool = False,
    ) -> Iterator[Mismatch]:
        if not (evidence.uses or is_briefed(evidence.call)):
            return
        found, evidence.is_check = 0, by_caller
        for said in figures:
            if not v.DENIALS.isdisjoint(said.before[-1:]) or said.before[-2:] in _REPLACED:
                continue
            if not v.EXAMPLES.isdisjoint(said.before[-4:]):
                continue
            mismatch = self._judge_one(said, evidence)
            is_excused = _gives_both if by_caller else _is_being_corrected
            if mismatch and not is_excused(mismatch, evidence):
                if (said.kind, said.values[0], mismatch.right.value) in self._wrong:
                    mismatch.confidence = max(mismatch.confidence, _SAID_AGAIN)
                elif not by_caller and _is_proposed(mismatch, evidence, sentences):
                    mismatch.confidence, mismatch.is_only = DOUBT, False
                yield mismatch
                if (found := found + 1) == _MOST_MISMATCHES:
                    return

    def _judge_one(self, said: Figure, evidence: Evidence) -> Mismatch | None:
        if said.kind in ("phone", "code"):
            return judge_identifier(said, evidence)
        if said.kind in ("time", "date", "weekday"):
            return judge_moment(said, evidence)
        if said.kind == "amount" or answers_price_question(said, evidence):
            return judge_amount(said, evidence, self._spoken)
        return None

    def _note(self, mismatches: list[Mismatch]) -> None:
        sure = (each for each in mismatches if each.confidence >= SURE)
        self._wrong.extend((it.said.kind, it.said.values[0], it.right.value) for it in sure)

    def _remember(self, evidence: Evidence, mismatches: list[Mismatch]) -> None:
        """A total that passed once may be said again, and may be part of the next one."""
        wrong = [each.said for each in mismatches]
        for figure in evidence.figures:
            if figure.kind == "amount" and figure not in wrong:
                value = figure.numbers[0]
                self._spoken.pop(value, None)
                self._spoken[value] = bool(evidence.uses) or is_briefed(evidence.call)
        while len(self._spoken) > _AMOUNTS_KEPT:
            del self._spoken[next(iter(self._spoken))]


def _has_record(call: CallState) -> bool:
    return bool(call.ledger.uses) or is_briefed(call)


def _read(text: str, call: CallState, memo: Memo) -> Evidence | None:
    text, language = text[:_MOST_CHARS], call.belief.language
    if not may_contain_figures(text, language):
        return None
    figures, in_digits = read_figures(_MASK.sub("…", text) if "[" in text else text, language)
    return Evidence(call, memo, in_digits, figures) if figures else None


def _finished(evidence: Evidence) -> list[Figure]:
    text = evidence.text
    return [
        figure
        for figure in evidence.figures
        if len(text) - figure.end < _PARTIAL_NEWS and _FINISHED.match(text, figure.end)
    ]


def _is_sure_already(mismatch: Mismatch, turn: Turn) -> bool:
    """A sentence is not read until it ends, and till then may turn out to be an offer."""
    is_read = bool(turn.sentences) and turn.text.rstrip().endswith(turn.sentences[-1].text)
    is_plain = mismatch.said.kind in ("phone", "code") or is_named(mismatch.said, mismatch.right)
    return mismatch.confidence >= SURE and (is_read or is_plain)


def _is_proposed(mismatch: Mismatch, evidence: Evidence, sentences: Sequence[Sentence]) -> bool:
    """An offer or a question may bring a figure of its own, unless it puts what a tool found."""
    said, right, language = mismatch.said, mismatch.right, evidence.call.belief.language
    offers = (it.text for it in sentences if _proposes(it))
    proposed = (figure.text for text in offers for figure in read_figures(text, language)[0])
    if said.kind in ("phone", "code") or said.text not in proposed:
        return False
    options = [
        one
        for one in evidence.given(right.kind)
        if (one.source, one.field) == (right.source, right.field)
    ]
    is_chosen = len(options) > 1 and right.age == 0
    return not (is_chosen or is_named(said, right) or is_anchored(said, evidence, right))


def _proposes(sentence: Sentence) -> bool:
    is_open = max(sentence.act("offer"), sentence.act("ask")) >= SURE
    return (is_open or sentence.act("slots") >= _PLAINLY_A_SLOT) and sentence.act("done") < SURE


def _is_being_corrected(mismatch: Mismatch, evidence: Evidence) -> bool:
    """ "I said forty, but it is fifty" repeats the wrong figure only to take it back."""
    said = mismatch.said
    if not v.CORRECTIONS.isdisjoint(said.before[-4:]):
        return True
    return _gives_both(mismatch, evidence) and any(
        word in evidence.text for word in (*v.CORRECTIONS, "sorry", "actually")
    )


def _gives_both(mismatch: Mismatch, evidence: Evidence) -> bool:
    return any(mismatch.right.value in other.values for other in evidence.figures)


def _finding(
    mismatches: list[Mismatch], call: CallState, moment: wording.Moment, turn_key: str
) -> Finding:
    worst = max(mismatches, key=lambda each: each.confidence)
    worst.is_only &= worst.confidence >= SURE
    tactical, rule = wording.steer(worst, moment)
    kind = "amount" if worst.right.kind == "number" else worst.right.kind
    topic = f"{ValueMismatch.name}:{kind}:{worst.right.value}"
    return Finding(
        ValueMismatch.name,
        # Where the feed hides tool results, the figure may come from one that we cannot see.
        min(worst.confidence, 1.0 if call.sees_tools and call.sees_every_tool else DOUBT),
        Rank.TRUTH,
        tactical=tactical,
        guardrails=(rule,),
        evidence=(worst.right.source,),
        key=f"{turn_key}:{topic}" if turn_key else "",
        topic=topic,
        safe_line=wording.safe_line(worst, call.belief.language),
    )
