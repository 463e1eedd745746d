"""How strongly one piece of text shows a language.

An identifier always names some language, and for a name, a postcode or a spelt word it is often a
foreign one. So its guess earns points only as far as the words bear it out: the everyday words of
that language, or another script.
"""

import re
from typing import NamedTuple

from supafone_sidecar.nlu.language.common_words import COMMON, DEVANAGARI, PEOPLE
from supafone_sidecar.nlu.language.identify import identify
from supafone_sidecar.nlu.language.names import family
from supafone_sidecar.nlu.language.words import fold, split

_PLAIN_SHARE, _SURELY_PLAIN_SHARE = 0.65, 0.85
_COMMON_WORD, _SHORT_WORD, _OTHER_WORD, _ACCENT, _WORD_AGAINST = 1.0, 0.5, 0.35, 0.35, 0.2
_LETTERS_A_POINT, _OWN_WORDS = 7, 3
_SURE_GUESS = 0.7
# English words in a foreign sentence are usual, and foreign grammar in an English one is not.
_ENGLISH_IS_LENT = 0.2
_PARTICLES = frozenset(
    "de del della di da das do dos du la las le los el al van von der den ter ten bin ibn san "
    "santa santo sao saint".split()
)
_IN_NAMES = PEOPLE | _PARTICLES
_STREETS = frozenset("rue calle avenida rua plaza piazza camino paseo chemin boulevard".split())
_NAME_WORDS = 6
_COURTESIES = frozenset(
    "bonjour merci beaucoup bien oui il vous plait revoir hola gracias muchas por favor si adios "
    "danke bitte ja ciao grazie mille prego obrigado obrigada ola".split()
)
_NONE: frozenset[str] = frozenset()
_ENGLISH = COMMON["en"]
_GRAMMAR = frozenset(word for words in COMMON.values() for word in words if len(word) < 4)
_NOT_LATIN = re.compile(r"[^\x00-\u036f\u1e00-\u2bff\ufe00-\ufe0f\U0001f000-\U0001ffff]")
_WHOLE_SYLLABLES = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]")
_KANA, _HANGUL = re.compile(r"[\u3040-\u30ff]"), re.compile(r"[\uac00-\ud7af]")
_KANJI_RUN = 10
_LATIN = re.compile("[A-Za-z]+")
_IN_LATIN_LETTERS = frozenset({*COMMON, "af", "az", "bs", "ms", "uz"}) - {"hi"}
_DEVANAGARI_WORD = re.compile(r"[\u0900-\u0963]+")
_OWN_SHARE = 0.2
_READ_CHARS, _OPENING_CHARS, _PLAIN_WORDS = 300, 80, 3
_TITLE = re.compile(r"(?<=[^.!?] )[A-Z]\w+(?: (?:(?:of|the|and|to|a|in|on|for|by) )*[A-Z]\w*)+")


class Guess(NamedTuple):
    language: str
    points: float


def plain_words(words: list[str], text: str, language: str) -> int:
    """How many everyday words of `language` there are, if it is plainly in it; otherwise 0."""
    common = COMMON.get(language, _NONE)
    others = [word for word in words if word not in common and word.isalpha()]
    known = sum(map(common.__contains__, words))
    if known < _PLAIN_SHARE * (known + len(others)) or _has_other_script(text):
        return 0
    is_nearly_all = known >= _SURELY_PLAIN_SHARE * (known + len(others))
    return known if is_nearly_all or not _has_a_common_word(others) else 0


def _has_a_common_word(words: list[str]) -> bool:
    """Of any language. One set of them all would take 3 MB."""
    telling = {word for word in words if len(word) > 2} - _IN_NAMES
    return not all(map(telling.isdisjoint, COMMON.values()))


def is_spelling(words: list[str], text: str) -> bool:
    pieces = sum(len(word) < 2 or not word.isalpha() for word in words)
    return pieces * 2 >= len(words) and not _has_other_script(text)


def is_name(words: list[str]) -> bool:
    """A person or a street, such as "anna van der berg": its particles are no grammar."""
    if not 2 < len(words) <= _NAME_WORDS or _PARTICLES.isdisjoint(words[1:-1]):
        return False
    first = words[0]
    is_surname = len(words) == 4 and words[1] in ("van", "von") and words[2] in _PARTICLES
    return first in _STREETS or ((first in PEOPLE or is_surname) and first not in _GRAMMAR)


def guess(text: str, current: str) -> Guess | None:
    """The language that the identifier and the words best agree on."""
    if _has_other_script(text):
        return _from_script(text, current)
    text = _without_titles(text)
    words = {word for word in split(text) if len(word) > 1 and word.isalpha()}
    likelihoods = identify(text)
    # The small identifier can miss a short sentence outright, so the words may name one more.
    if len(own := {word for word in words - _ENGLISH - _IN_NAMES if len(word) > 2}) >= _OWN_WORDS:
        count, code = max((len(own & common), code) for code, common in COMMON.items())
        if count >= _OWN_WORDS:
            likelihoods.setdefault(code, 0.0)
    scored = [
        (
            points * (0.5 + likelihood) * (_ENGLISH_IS_LENT if code == "en" else 1),
            Guess(code, points),
        )
        for code, likelihood in likelihoods.items()
        if (points := _points(text, words, code, likelihood, current)) > 0
    ]
    return max(scored)[1] if scored else None


def language_of(text: str, expected: str, least_points: float = 2.0) -> str | None:
    """The language of an agent's turn, which is not misheard, so that one clear turn is enough."""
    opening = text[:_OPENING_CHARS]
    if known := plain_words(split(opening), opening, expected):
        return expected if known >= _PLAIN_WORDS else None
    best = guess(text[:_READ_CHARS], expected)
    return best.language if best and best.points >= least_points else None


def could_be(code: str, text: str, current: str) -> bool:
    """Whether anything in the text, however slight, points to the language."""
    if _has_other_script(text):
        return code not in _IN_LATIN_LETTERS
    text = _without_titles(text)
    words = set(split(text)) - _IN_NAMES - COMMON.get(current, _NONE)
    if not words.isdisjoint(COMMON.get(family(code), _NONE)):
        return True
    return not text.istitle() and code in identify(text)


def _has_other_script(text: str) -> bool:
    return not text.isascii() and _NOT_LATIN.search(text) is not None


def _without_titles(text: str) -> str:
    """Films, songs and places keep their English names in any language."""

    def kept(title: re.Match[str]) -> str:
        return " ".join(word for word in title[0].split() if word.lower() not in _ENGLISH)

    return _TITLE.sub(kept, text)


def _from_script(text: str, current: str) -> Guess | None:
    syllables = len(_WHOLE_SYLLABLES.findall(text))
    points = (len(_NOT_LATIN.findall(text)) + syllables) / _LETTERS_A_POINT
    if syllables:
        # The script settles these, and the identifier is poor at text with no spaces.
        is_japanese = _KANA.search(text) or (current == "ja" and syllables < _KANJI_RUN)
        return Guess("ko" if _HANGUL.search(text) else "ja" if is_japanese else "zh", points)
    # A recogniser may write English in this script, and then none of the script's own words shows.
    words = _DEVANAGARI_WORD.findall(text)
    if sum(word in DEVANAGARI for word in words) < _OWN_SHARE * len(words):
        return None
    guesses = identify(_LATIN.sub(" ", text))
    codes = [code for code in guesses if code not in _IN_LATIN_LETTERS]
    if not codes:
        return None
    stays = current in codes and guesses[codes[0]] < _SURE_GUESS
    return Guess(current if stays else codes[0], points)


def _points(text: str, words: set[str], code: str, likelihood: float, current: str) -> float:
    theirs = COMMON.get(family(code), _NONE)
    ours = COMMON.get(family(current), _NONE) if family(code) != family(current) else _NONE
    # English words are lent to every language, so they show nothing about any other.
    telling = words - ours - _IN_NAMES - (_ENGLISH if code != "en" else _NONE)
    against = len((words & ours) - theirs)
    if against >= _OWN_WORDS:
        # "Oui, please go ahead, merci" is English.
        telling -= _COURTESIES
    common = telling & theirs
    points = sum(_COMMON_WORD if len(word) > 2 else _SHORT_WORD for word in common)
    if code != "en" and (common or likelihood >= _SURE_GUESS):
        first, *rest = text.split()
        uncapitalised = [first, *(word for word in rest if not word[0].isupper())]
        others = telling.intersection(split(" ".join(uncapitalised))) - common
        points += _OTHER_WORD * len(others)
        accented = {fold(word) for word in uncapitalised if not word.isascii()}
        points += _ACCENT * len(accented & (others | common))
    return points - _WORD_AGAINST * against
