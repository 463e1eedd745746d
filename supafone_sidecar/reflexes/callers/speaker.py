"""Which language one speaker is using. Points add up over turns, and a plain turn clears them."""

from typing import NamedTuple

from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.nlu.language.evidence import (
    Guess,
    could_be,
    guess,
    is_name,
    is_spelling,
    plain_words,
)
from supafone_sidecar.nlu.language.names import code_of, family

_READ_CHARS, _READ_WORDS = 300, 50
_TURNS_POOLED = 3
_PLAIN_WORDS, _CONFIRMING_WORDS = 3, 7
# Points needed to switch: over two turns or more, in a single turn, and in an agent's clean text.
_OVER_TURNS, _AT_ONCE = 1.6, 7.0
_WORTH_A_DOUBT = 2.5
# A language that was asked for is left only on this many times the evidence.
_CHOSEN = 4.0
_TAGGED, _SHORT_ANSWER = 0.5, 0.4


class _Unplain(NamedTuple):
    key: str
    event_id: str
    text: str
    weight: float


class SpeakerLanguage:
    __slots__ = ("_pool", "_words", "confidence", "evidence", "is_chosen", "language", "suspected")

    def __init__(self, language: str = "en") -> None:
        self.language = language
        self.evidence: tuple[str, ...] = ()
        """The events that show it. Empty while the language is only assumed."""
        self.confidence = 0.8
        self.is_chosen = False
        self.suspected: str | None = None
        """Another language that the latest turn points to, though not yet enough."""
        self._pool: tuple[_Unplain, ...] = ()
        self._words = 0

    def choose(self, language: str, confidence: float, turn: Turn) -> None:
        self._settle(language, confidence, (turn.event_id,))
        self.is_chosen = True

    def weigh(self, turn: Turn, words: list[str], is_short_answer: bool) -> bool:
        """Take a turn. Returns whether it shows them speaking `language`, as that now is."""
        self.suspected, words, text = None, words[:_READ_WORDS], turn.text[:_READ_CHARS]
        if known := plain_words(words, text, self.language):
            return self._confirm(turn, known)
        if is_spelling(words, text) or is_name(words):
            return False
        alone = guess(text, self.language)
        if alone and self._is_current(alone):
            if alone.points >= _OVER_TURNS:
                return self._confirm(turn, max(len(words), _PLAIN_WORDS))
            alone = None
        weight = _SHORT_ANSWER if is_short_answer else 1.0
        # Saying the same words again, or a corrected transcript, is not a second turn.
        earlier = [each for each in self._pool if each.key != turn.key and each.text != text]
        latest = _Unplain(turn.key, turn.event_id, text, weight)
        self._pool = (*earlier[1 - _TURNS_POOLED :], latest)
        return self._switches(alone, turn)

    def _switches(self, alone: Guess | None, turn: Turn) -> bool:
        pool, best = self._pool, alone
        if len(pool) > 1:
            best = guess(". ".join(each.text for each in pool), self.language) or alone
        if best is None or self._is_current(best):
            return False
        points = best.points * sum(each.weight for each in pool) / len(pool)
        if turn.language and family(code_of(turn.language)) == family(best.language):
            points += _TAGGED
        if points < _OVER_TURNS:
            return False
        # Two turns count as two only if each could be in that language; else it is one and a name.
        turns = [each for each in pool if could_be(best.language, each.text, self.language)]
        needed = _OVER_TURNS if len(turns) > 1 else _AT_ONCE
        if points < (max(needed, _OVER_TURNS * _CHOSEN) if self.is_chosen else needed):
            if alone and min(alone.points, points) >= _WORTH_A_DOUBT and not self.is_chosen:
                self.suspected = best.language
            return False
        confidence = min(0.97, 0.7 + 0.04 * points)
        self._settle(best.language, confidence, tuple(each.event_id for each in turns or pool))
        return True

    def _is_current(self, guessed: Guess) -> bool:
        return family(guessed.language) == family(self.language)

    def _confirm(self, turn: Turn, words: int) -> bool:
        if words < _PLAIN_WORDS:
            return False
        self._pool = ()
        self._words += words
        if self._words >= _CONFIRMING_WORDS and not self.is_chosen:
            self.evidence = (turn.event_id,)
        return bool(self.evidence)

    def _settle(self, language: str, confidence: float, evidence: tuple[str, ...]) -> None:
        self.language, self.confidence, self.evidence = language, confidence, evidence
        self._pool, self._words, self.is_chosen, self.suspected = (), 0, False, None
