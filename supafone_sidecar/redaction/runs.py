"""Runs of digits: written, grouped, or spoken one by one, in pairs and as "double four".

This finds where a run stands in the text. The figure reader says what its words are worth.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from supafone_sidecar.redaction.marks import ANY_MARK, plain_spacing
from supafone_sidecar.text.figures.number_words import CARDINALS
from supafone_sidecar.text.figures.spoken import in_digits
from supafone_sidecar.text.words import PIECE, letter_runs, pieces

_GERMAN_LARGE = r"[a-zäöüß]{0,12}(?:hundert|tausend)[a-zäöüß]{0,40}"
_UNACCENTED = str.maketrans("éêóü", "eeou")
# A transcript may lack accents, and the figure reader needs them.
_SPELLING = {
    language: {form: word for word in words for form in (word, word.translate(_UNACCENTED))}
    for language, words in CARDINALS.items()
}
# Ordinary words in English. They are numbers only beside another number word of their language.
_AMBIGUOUS = frozenset("once un um cent cents seize elf doze null sept quince mil".split())
_ALL = frozenset().union(*_SPELLING.values())
NUMBER_WORDS = frozenset(word.encode() for word in _ALL - _AMBIGUOUS)
_TIMES = {"double": 2, "triple": 3, "treble": 3, "doble": 2, "doppel": 2, "zweimal": 2}
_FILLERS = frozenset(
    """uh uhh um umm er erm ah eh äh ähm euh hmm okay ok sorry and then dash hyphen space y et e und
    luego después guion puis ensuite tiret dann depois""".split()
)
# What a recogniser may write for a digit. They count only in the midst of spoken digits.
_MISHEARD = {"won": "1", "to": "2", "too": "2", "for": "4", "ate": "8"}
# Names for a digit that are only used in dictation.
_DICTATED = {"oh": "0", "o": "0", "nought": "0", "meia": "6", "one": "1"}
JOINING_WORDS = frozenset(
    word.encode() for word in (*_FILLERS, *_TIMES, *_MISHEARD, *_DICTATED, *_AMBIGUOUS)
)

# Figures whose form shows that they are something else: prices, dates, times, phone numbers.
_OTHER_FORMS = (
    r"[$€£] ?\d[\d,.]{0,20}|\+\d{1,3}(?:[ .()-]{0,2}\d){6,11}(?!\d)|\(\d{3}\) ?\d{3}[ .-]\d{4}"
    r"|(?:\d{3}[.-]\d{3}[.-]\d{4}|\d{4}-[01]\d-[0-3]\d|\d\d?/\d\d?(?:/\d{2,4})?|\d\d?/\d{4}"
    r"|\d\d?[.-]\d\d?[.-](?:19|20)\d\d|\d\d?:\d\d(?::\d\d)?|\d{5}-\d{4}|\d{1,20}\.\d\d?"
    r"|(?:(?<=uary |arch |pril | may |june |july |gust |ober )|(?<=tember |vember |cember ))"
    r"\d\d?,? (?:19|20)\d\d|\d{1,3}\.\d{5,30})(?![.-]?\d)"
)
_GAP = r"[\s,.…/_–—-]{1,4}"
_IS_GAP = re.compile(_GAP)
_LARGE = re.compile(_GERMAN_LARGE)


@dataclass(slots=True)
class Run:
    start: int
    end: int
    groups: list[str]
    digits: str


def find_runs(text: str, spoken: bool) -> Iterator[Run]:
    text = plain_spacing(text)
    if not spoken:
        for found in _written().finditer(text):
            if found["run"]:
                groups = list(map(_ascii, pieces(found["run"])))
                yield Run(found.start(), found.end(), groups, "".join(groups))
        return
    for start, end in _spans(text):
        if groups := groups_in(text[start:end]):
            yield Run(start, end, groups, "".join(groups))


def is_number_word(word: str) -> bool:
    """`word` is in lower case."""
    return word in _ALL or (("hundert" in word or "tausend" in word) and bool(_LARGE.match(word)))


def groups_in(said: str, language: str | None = None) -> list[str]:
    """The groups of digits in a stretch of figures and number words."""
    text = said.lower()
    for each in [language] if language else languages_of(letter_runs(text)):
        spelling = _SPELLING[each]
        spelled = PIECE.sub(lambda word: spelling.get(word[0], word[0]), text)  # noqa: B023
        text = in_digits(spelled, each)
    groups, times = [], 1
    for piece in pieces(text):
        digits = _ascii(piece) if piece.isdecimal() else _MISHEARD.get(piece, _DICTATED.get(piece))
        if digits:
            groups.append(digits[0] * (times - 1) + digits)
        times = _TIMES.get(piece, 1)
    return groups


def languages_of(words: list[str]) -> list[str]:
    """Those needed to read every number word, the likeliest first."""
    left, languages = {word for word in words if word in _ALL and word not in _AMBIGUOUS}, []
    if any(word not in _ALL and is_number_word(word) for word in words):
        languages.append("de")
    while left:
        languages.append(max(_SPELLING, key=lambda it: len(_SPELLING[it].keys() & left)))
        left -= _SPELLING[languages[-1]].keys()
    return languages


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Stretches of figures and number words, with at most two fillers between any two."""
    tokens = list(_token().finditer(text))
    words = [token[0].lower() if token["piece"] else "|" for token in tokens]
    sure = [word.isdecimal() or (word not in _AMBIGUOUS and is_number_word(word)) for word in words]
    is_linked = [
        bool(at and _IS_GAP.fullmatch(text, tokens[at - 1].end(), tokens[at].start()))
        for at in range(len(tokens))
    ]
    first = last = -1
    for at, word in enumerate(words):
        is_open = first >= 0 and is_linked[at]
        if sure[at] or _counts_here(at, words, sure, is_open and last == at - 1):
            if not is_open and first >= 0:
                yield tokens[first].start(), tokens[last].end()
            first, last = first if is_open else at, at
        elif first >= 0 and not (is_open and word in _FILLERS and at - last <= 2):
            yield tokens[first].start(), tokens[last].end()
            first = -1
    if first >= 0:
        yield tokens[first].start(), tokens[last].end()


def _counts_here(at: int, words: list[str], sure: list[bool], is_inside: bool) -> bool:
    """Whether a word that is only sometimes a digit is one here."""
    word, ahead = words[at], words[at + 1 : at + 3]
    if word in _AMBIGUOUS:
        near = words[max(0, at - 3) : at + 4]
        return any(word in _SPELLING[language] for language in languages_of(near))
    if word in _MISHEARD:
        is_dictation = is_inside and not words[at - 1].isdecimal() and bool(ahead)
        return is_dictation and all(it in _SPELLING["en"] or it in _MISHEARD for it in ahead)
    if word in _TIMES or word in _DICTATED:
        is_followed = bool(ahead) and (sure[at + 1] or ahead[0] in _DICTATED)
        return (is_followed and word != "o") or (is_inside and word in _DICTATED)
    return False


def _ascii(digits: str) -> str:
    return digits if digits.isascii() else "".join(str(unicodedata.decimal(c)) for c in digits)


@cache
def _token() -> re.Pattern[str]:
    piece = r"\d+|[^\W\d_]+(?:['’][a-z]+)?"
    return re.compile(
        rf"{ANY_MARK.pattern}|(?=[\d$€£+(])(?:{_OTHER_FORMS})|(?P<piece>{piece})", re.I
    )


@cache
def _written() -> re.Pattern[str]:
    run = rf"\d+(?:{_GAP}(?!{_OTHER_FORMS})\d+)*+"
    return re.compile(rf"(?=[\d\[$€£+(])(?:{ANY_MARK.pattern}|{_OTHER_FORMS}|(?P<run>{run}))", re.I)
