"""Which language one speaker is using, weighed over turns.

An identifier always names some language, and for a name, a postcode or a spelt word it is often a
foreign one. So its guess counts only as far as the words bear it out: the everyday words of that
language, or another script. Those points add up over turns, and a plain turn clears them.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.callers.common_words import COMMON
from supafone_sidecar.reflexes.callers.identify import identify
from supafone_sidecar.reflexes.callers.languages import code_of, family
from supafone_sidecar.reflexes.callers.words import split

_READ_CHARS, _READ_WORDS, _AGENT_CHARS = 300, 50, 120
_TURNS_POOLED = 3
_PLAIN_SHARE, _PLAIN_WORDS, _CONFIRMING_WORDS = 0.7, 3, 7
# Points needed to switch: over two turns or more, in a single turn, and in an agent's clean text.
_OVER_TURNS, _AT_ONCE, _FOR_AN_AGENT = 2.0, 7.0, 2.5
# A language that was asked for is left only on this many times the evidence.
_CHOSEN = 3.0
_COMMON_WORD, _SHORT_WORD, _OTHER_WORD, _TAGGED = 1.0, 0.5, 0.35, 0.5
_AFTER_ASKING_A_NAME = 0.4
_SURE_GUESS = 0.7
_IN_NAMES = frozenset(
    "de del della di da das do dos du la las le los el al van von der den ter ten bin ibn san santa "
    "santo sao saint".split()
)
_NOT_LATIN = re.compile(r"[^\x00-\u036f\u1e00-\u2bff\ufe00-\ufe0f\U0001f000-\U0001ffff]")
_WHOLE_SYLLABLES = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]")
_NONE: frozenset[str] = frozenset()


class Guess(NamedTuple):
    language: str
    points: float


class _Unplain(NamedTuple):
    key: str
    event_id: str
    text: str
    weight: float


class Listener:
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

    def follow(self, turn: Turn) -> None:
        """For an agent, whose text is not misheard: one clear turn is enough."""
        self.language = language_of(turn.text, self.language) or self.language

    def weigh(self, turn: Turn, words: list[str], gives_a_name: Callable[[], bool]) -> bool:
        """Take a caller's turn. Returns whether it shows them speaking `language`, as it now is."""
        self.suspected, words = None, words[:_READ_WORDS]
        if known := _plain_words(words, self.language):
            return self._confirm(turn, known)
        if _is_spelling(words, turn.text):
            return False
        text = turn.text[:_READ_CHARS]
        alone = _guess(text, words, self.language)
        if alone is None or family(alone.language) == family(self.language):
            if alone and alone.points >= _OVER_TURNS:
                return self._confirm(turn, len(words))
            alone = Guess(self.language, 0.0)
        weight = _AFTER_ASKING_A_NAME if (alone.points or self._pool) and gives_a_name() else 1.0
        earlier = [each for each in self._pool if each.key != turn.key and each.text != text]
        self._pool = (
            *earlier[1 - _TURNS_POOLED :],
            _Unplain(turn.key, turn.event_id, text, weight),
        )
        return self._switches(alone, turn)

    def _switches(self, alone: Guess, turn: Turn) -> bool:
        pool, guess = self._pool, alone
        if len(pool) > 1:
            text = " ".join(each.text for each in pool)
            guess = _guess(text, split(text).words, self.language) or alone
        if family(guess.language) == family(self.language) or not guess.points:
            return False
        points = guess.points * sum(each.weight for each in pool) / len(pool)
        if turn.language and family(code_of(turn.language)) == family(guess.language):
            points += _TAGGED
        # Two turns count as two only if each could be in that language; else it is one and a name.
        turns = [each for each in pool if _could_be(guess.language, each.text, self.language)]
        needed = (_OVER_TURNS if len(turns) > 1 else _AT_ONCE) * (_CHOSEN if self.is_chosen else 1)
        if points < needed:
            self.suspected = guess.language if alone.points >= _OVER_TURNS <= points else None
            return False
        confidence = min(0.97, 0.6 + 0.05 * points)
        self._settle(guess.language, confidence, tuple(each.event_id for each in turns or pool))
        return True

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


def language_of(text: str, expected: str) -> str | None:
    """The language of one clean turn, or `None` if it is too short or mixed to tell."""
    words = split(text[:_AGENT_CHARS]).words
    if known := _plain_words(words, expected):
        return expected if known >= _PLAIN_WORDS else None
    text = text[:_READ_CHARS]
    guess = _guess(text, split(text).words, expected)
    return guess.language if guess and guess.points >= _FOR_AN_AGENT else None


def _plain_words(words: list[str], language: str) -> int:
    """How many everyday words of the language it has, if they are nearly all of it; else 0."""
    known = sum(map(COMMON.get(language, _NONE).__contains__, words))
    if known >= _PLAIN_SHARE * len(words):
        return known
    return known if known >= _PLAIN_SHARE * sum(map(str.isalpha, words)) else 0


def _is_spelling(words: list[str], text: str) -> bool:
    pieces = sum(len(word) < 2 or not word.isalpha() for word in words)
    return pieces * 2 >= len(words) and (text.isascii() or not _NOT_LATIN.search(text))


def _guess(text: str, words: list[str], current: str) -> Guess | None:
    """The language that the identifier and the words best agree on."""
    if not text.isascii() and (letters := len(_NOT_LATIN.findall(text))) > 1:
        return _guess_from_script(text, letters, current)
    guesses = identify(text)
    scored = [
        (points * (0.5 + likelihood), Guess(code, points))
        for code, likelihood in guesses.items()
        if (points := _points(text, words, code, likelihood, current))
    ]
    return max(scored)[1] if scored else None


def _guess_from_script(text: str, letters: int, current: str) -> Guess | None:
    # Titles and names in Latin letters would only mislead the identifier.
    own = " ".join(re.sub("[A-Za-z]+", " ", text).split())
    guesses = {code: p for code, p in identify(own).items() if code not in COMMON}
    if not guesses:
        return None
    code = next(iter(guesses))
    if current in guesses and guesses[code] < _SURE_GUESS:
        code = current
    # About a point for every word and a half; a name in another script stays under what is needed.
    return Guess(code, (letters + len(_WHOLE_SYLLABLES.findall(text))) / 7)


def _points(text: str, words: list[str], code: str, likelihood: float, current: str) -> float:
    ours = COMMON.get(current, _NONE) if family(code) != family(current) else _NONE
    # English words turn up in every language, so they show nothing about any other.
    lent = COMMON["en"] if code != "en" else _NONE
    telling = {
        word for word in words if len(word) > 1 and word.isalpha() and word not in ours
    }.difference(_IN_NAMES, lent)
    common = telling & COMMON.get(family(code), _NONE)
    points = sum(_COMMON_WORD if len(word) > 2 else _SHORT_WORD for word in common)
    if code != "en" and (common or likelihood >= _SURE_GUESS):
        points += _OTHER_WORD * len(telling - common - _capitalised(text))
    # Words of the current language that the other lacks speak against it.
    against = len(ours.intersection(words) - COMMON.get(family(code), _NONE))
    return max(0.0, points - _OTHER_WORD * against) if against > len(telling) else points


def _capitalised(text: str) -> set[str]:
    """Likely names. The first word is capitalised anyway."""
    return set(split(" ".join(word for word in text.split()[1:] if word[0].isupper())).words)


def _could_be(code: str, text: str, current: str) -> bool:
    if not text.isascii() and _NOT_LATIN.search(text):
        return code not in COMMON
    words = set(split(text).words) - _IN_NAMES - COMMON.get(current, _NONE)
    return code in identify(text) or not words.isdisjoint(COMMON.get(family(code), _NONE))
