"""How surely something said matches a rule's phrases, examples or figure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from supafone_sidecar.nlu.meanings import MATCHES, SURELY_MATCHES
from supafone_sidecar.schema.rules import Match
from supafone_sidecar.text.figures.figure import Figure
from supafone_sidecar.text.figures.reading import read_figures
from supafone_sidecar.text.phrases import Phrase, phrase, plain

CERTAIN, LIKELY, DOUBTFUL = 0.95, 0.6, 0.3
_MOST_MATCHES, _CACHED_CHARS = 20, 1000
# "I can't promise that you will win" holds the words of a promise and makes none.
_DISCLAIMER = re.compile(
    r"(?:\b(?:not|never|no|unable to|not able to) (?:\w+ly |be |a |any )?"
    r"|\b(?:not|never|unable|nobody can|no one can)(?: \w+){0,2}"
    r" (?:say|promise|guarantee|tell|know|sure|mean|predict|advise|ask)\b"
    r"(?:(?!\bbut\b)[^.,;!?]){0,30}"
    r"|\bwhether (?:or not )?)$"
)
# "I can't do 20 percent" refuses the figure. "I can't go over 20 percent" offers it.
_REFUSAL = re.compile(
    r"\b(?:(?:can|will) not|not (?:able|allowed)|unable)\b"
    r"(?:(?!\b(?:but|only|than|over|under|above|below|beyond|past)\b)[^.,;!?\d]){0,30}$"
)


@dataclass(slots=True, frozen=True)
class Said:
    text: str
    language: str = "en"
    like: Mapping[str, float] = field(default_factory=dict)


def strength(match: Match, said: Said, is_forbidden: bool = False) -> float:
    """From 0 to `CERTAIN`. What is forbidden is only doubtful where the agent disowns it."""
    found = 0.0 if match.says or match.like else CERTAIN if match.figure else 0.0
    if match.says:
        found = closest_phrase(match, said.text, is_forbidden)[0]
    if likeness := said.like.get(match.key) if match.like else None:
        found = max(found, _by_meaning(likeness))
    if found and match.figure:
        figures, text = _figures(said)
        figures = [it for it in figures if _is_of_kind(it, match) and _is_in_bounds(it, match)]
        if not figures:
            return 0.0
        # Refusing a figure keeps a cap. With no cap, the figure is not to be spoken at all.
        is_cap = is_forbidden and match.bounds != (None, None)
        if is_cap and all(_REFUSAL.search(plain(text[: it.start][-70:])) for it in figures):
            return DOUBTFUL
    return found


def closest_phrase(match: Match, text: str, is_forbidden: bool) -> tuple[float, str]:
    words = _plain(text)
    present = (each for each in map(phrase, match.says) if each.anchor in words)
    scored = ((_by_words(each, words, is_forbidden), each.written) for each in present)
    return max(scored, key=lambda pair: pair[0], default=(0.0, ""))


def words_before(match: Match, said: Said) -> Said:
    """What comes before the match's first phrase. Nothing, if it matched in another way."""
    words = _plain(said.text)
    starts = [found.start() for each in match.says if (found := phrase(each).pattern.search(words))]
    return Said(words[: min(starts, default=0)], said.language)


def _by_words(wanted: Phrase, words: str, is_forbidden: bool) -> float:
    confidence = 0.0
    for count, found in enumerate(wanted.pattern.finditer(words)):
        lead = words[max(0, found.start() - 70) : found.start()]
        if not is_forbidden or count == _MOST_MATCHES or not _DISCLAIMER.search(lead):
            return CERTAIN
        confidence = DOUBTFUL
    return confidence


def _by_meaning(likeness: float) -> float:
    if likeness < MATCHES:
        return DOUBTFUL
    share = min((likeness - MATCHES) / (SURELY_MATCHES - MATCHES), 1.0)
    return round(LIKELY + share * (CERTAIN - LIKELY), 3)


def _is_of_kind(figure: Figure, match: Match) -> bool:
    is_any_day = match.figure == "date" and match.bounds == (None, None)
    return figure.kind == match.figure or (is_any_day and figure.kind == "weekday")


def _is_in_bounds(figure: Figure, match: Match) -> bool:
    """In every way that it can be read: "at three" is not surely after noon."""
    above, below = match.bounds
    if above is None and below is None:
        return True
    is_between = above is None or below is None or above < below

    def fits(value: int) -> bool:
        if figure.kind == "date" and value < 100:
            return False
        sides = above is None or value > above, below is None or value < below
        return all(sides) if is_between else any(sides)

    return bool(figure.numbers) and all(map(fits, figure.numbers))


def _figures(said: Said) -> tuple[list[Figure], str]:
    read = _read if len(said.text) <= _CACHED_CHARS else _read.__wrapped__
    return read(said.text, said.language)


@lru_cache(maxsize=256)
def _read(text: str, language: str) -> tuple[list[Figure], str]:
    """Every partial of a turn brings its earlier sentences again, and for every rule."""
    return read_figures(text, language)


_plain = lru_cache(maxsize=8)(plain)
