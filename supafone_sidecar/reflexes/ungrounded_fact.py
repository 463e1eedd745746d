"""The agent gives a price, opening hours or a free slot that its evidence does not bear out."""

from collections.abc import Iterator, Sequence

from supafone_sidecar.core.reflex import DOUBT, SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Sentence, Turn
from supafone_sidecar.reflexes.figures.wording import in_english_or_checking
from supafone_sidecar.reflexes.knowledge.hours import wrong_hours
from supafone_sidecar.reflexes.knowledge.prices import wrong_prices
from supafone_sidecar.reflexes.knowledge.slots import ungrounded_slots
from supafone_sidecar.reflexes.knowledge.sources import Ungrounded
from supafone_sidecar.schema.events import Event
from supafone_sidecar.text.figures.hours import read_hours
from supafone_sidecar.text.figures.reading import read_figures
from supafone_sidecar.text.figures.vocabulary import NEGATIONS
from supafone_sidecar.text.sentences import plain
from supafone_sidecar.text.words import words

_MOST_SHOWN, _QUESTION_CHARS = 2, 200
_CORRECT = "Correct yourself now."
_LOOK_IT_UP = "If you have not checked, check before offering a time, and say so."


class UngroundedFact(Reflex):
    name = "ungrounded_fact"
    cues = frozenset({"agent"})
    recalls = 0

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        assert call.turn is not None
        found = list(_ungrounded(call.turn.sentences, call))[:_MOST_SHOWN]
        if found:
            yield self._finding(found, _LOOK_IT_UP if found[0].is_absence else _CORRECT, call)

    def screen(self, sentence: str, call: CallState) -> Finding | None:
        found = next((each for each in _ungrounded(call.unspoken, call) if each.line), None)
        if found is None:
            return None
        line = in_english_or_checking(found.line, call.belief.language)
        finding = self._finding([found], "Say that.", call, line)
        # A doubt never holds speech, however low the threshold.
        return finding if finding.confidence >= SURE else None

    def _finding(
        self, found: list[Ungrounded], then: str, call: CallState, instead: str = ""
    ) -> Finding:
        first = found[0]
        reasons = " ".join(dict.fromkeys(each.reason for each in found))
        # Where the feed hides tool results, the agent may be quoting one that we cannot see.
        can_see = call.sees_tools and call.sees_every_tool
        return Finding(
            self.name,
            first.confidence if can_see else DOUBT,
            Rank.TRUTH,
            tactical=f"{reasons} {then}",
            evidence=tuple(each.source for each in found if each.source),
            topic=f"{self.name}:{first.about}",
            safe_line=instead,
            is_absence=first.is_absence,
        )

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        about = finding.topic.split(":")[1]
        if about == "slots":
            is_offer = turn.act("slots") >= SURE
            return True if turn.admits_fault or (is_offer and call.ledger.uses) else None
        return True if turn.admits_fault or _restates(finding.topic, turn, call) else None


def _restates(topic: str, turn: Turn, call: CallState) -> bool:
    """A turn that got it wrong again would have raised the topic again."""
    _, about, which = topic.split(":")
    language = call.belief.language
    if about == "price":
        figures = read_figures(turn.text[:2000], language)[0]
        return any(int(which) in figure.values for figure in figures)
    hours = (each for it in turn.sentences for each in read_hours(it.text, language))
    return any(int(which) in each.days for each in hours)


def _is_a_plain_yes(sentences: Sequence[Sentence]) -> bool:
    said = {word for each in sentences for word in words(each.text)}
    return sentences[0].act("yes") >= SURE and said.isdisjoint(NEGATIONS | {"closed", "but"})


def _ungrounded(sentences: Sequence[Sentence], call: CallState) -> Iterator[Ungrounded]:
    is_briefed = call.instructions or call.knowledge or call.facts
    asked = call.turns.last("caller")
    if is_briefed and asked and sentences and _is_a_plain_yes(sentences):
        # A yes to "Are you open on Sunday?" says so.
        yield from wrong_hours(plain(asked.text[:_QUESTION_CHARS]).rstrip("?"), call)
    for sentence in sentences:
        if is_briefed:
            yield from wrong_hours(plain(sentence.text), call)
            yield from wrong_prices(plain(sentence.text), call)
        yield from ungrounded_slots(sentence, call)
