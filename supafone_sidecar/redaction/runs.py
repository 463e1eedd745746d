"""Runs of digits: written, grouped, or spoken one by one, in pairs and as "double four"."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from supafone_sidecar.redaction.marks import ANY_MARK


def _numbered(groups: str, first: int = 0, step: int = 1) -> dict[str, str]:
    names = enumerate(groups.split(","))
    return {name: str(first + n * step) for n, group in names for name in group.split()}


_ONES = _numbered(
    """zero nought cero zéro null, one uno un eins, two dos deux zwei zwo dois,
    three tres trois drei três, four cuatro quatre vier quatro, five cinco cinq fünf,
    six seis sechs meia, seven siete sept sieben sete, eight ocho huit acht oito,
    nine nueve neuf neun nove"""
)
_TEENS = _numbered(
    """ten diez dix zehn dez, eleven onze elf, twelve doce douze zwölf doze, thirteen trece treize,
    fourteen catorce quatorze, fifteen quince quinze, sixteen dieciséis, seventeen diecisiete,
    eighteen dieciocho, nineteen diecinueve""",
    10,
)
_TENS = _numbered(
    """twenty veinte vingt vinte, thirty treinta trente trinta, forty cuarenta quarante quarenta,
    fifty cincuenta cinquante cinquenta, sixty sesenta soixante sessenta, seventy setenta,
    eighty ochenta oitenta, ninety noventa""",
    20,
    10,
)
_NUMBERS = _ONES | _TEENS | _TENS
_TIMES = {"double": 2, "triple": 3, "treble": 3, "doble": 2}
_SCALES = {"hundred": 2, "thousand": 3}
_PORTUGUESE = frozenset("dois três quatro sete oito nove meia".split())
# "null" is also JSON's, and every result would be taken for speech.
NUMBER_WORDS = frozenset(word.encode() for word in _NUMBERS if word != "null")
_FILLERS = "uh uhh um umm er erm ah hmm okay ok sorry and then dash hyphen space y et e".split()
# What a recogniser may write for a digit. They count only in the midst of spoken digits.
_MISHEARD = {"oh": "0", "o": "0", "won": "1", "to": "2", "too": "2", "for": "4", "ate": "8"}
JOINING_WORDS = frozenset(word.encode() for word in (*_FILLERS, *_TIMES, *_SCALES, *_MISHEARD))

# Figures whose form shows that they are something else: prices, dates, times, phone numbers.
_OTHER_FORMS = (
    r"[$€£] ?\d[\d,.]{0,20}|\+\d{1,3}(?:[ .()-]{0,2}\d){6,11}(?!\d)|\(\d{3}\) ?\d{3}[ .-]\d{4}"
    r"|(?:\d{3}[.-]\d{3}[.-]\d{4}|\d{4}-[01]\d-[0-3]\d|\d\d?/\d\d?(?:/\d{2,4})?|\d\d?/\d{4}"
    r"|\d\d?[.-]\d\d?[.-](?:19|20)\d\d|\d\d?:\d\d(?::\d\d)?|\d{5}-\d{4}|\d{1,20}\.\d\d?"
    r"|(?:(?<=uary |arch |pril | may |june |july |gust |ober )|(?<=tember |vember |cember ))"
    r"\d\d?,? (?:19|20)\d\d|\d{1,3}\.\d{5,30})(?![.-]?\d)"
)
_PIECE = re.compile(r"\d+|[^\W\d_]+")


@dataclass(slots=True)
class Run:
    start: int
    end: int
    groups: list[str]
    digits: str


def find_runs(text: str, spoken: bool) -> Iterator[Run]:
    for found in _pattern(spoken).finditer(text):
        if found["run"] and (groups := _groups(found["run"].lower())):
            yield Run(found.start(), found.end(), groups, "".join(groups))


def _groups(run: str) -> list[str]:
    pieces = _PIECE.findall(run)
    groups: list[str] = []
    times, room = 1, 0
    """How many of the last group's trailing zeros the next word may fill: "forty" + "two"."""
    for piece in pieces:
        if piece in _TIMES:
            times = _TIMES[piece]
        elif piece in _SCALES and groups:
            groups[-1] += "0" * (room := _SCALES[piece])
        elif digits := _digits(piece, pieces):
            if piece in _NUMBERS and times == 1 and len(digits) <= room and digits != "0":
                groups[-1] = groups[-1][: -len(digits)] + digits
            else:
                groups.append(digits * times)
            times, room = 1, int(piece in _TENS)
    return groups


def _digits(piece: str, pieces: list[str]) -> str:
    if piece.isdecimal():
        return piece if piece.isascii() else "".join(str(unicodedata.decimal(c)) for c in piece)
    if piece == "um":
        return "" if _PORTUGUESE.isdisjoint(pieces[:40]) else "1"
    return _MISHEARD.get(piece) or _NUMBERS.get(piece, "")


@cache
def _pattern(spoken: bool) -> re.Pattern[str]:
    gap = r"[\s,.…/_–—-]{1,4}"
    if spoken:
        words = "|".join(sorted([*_NUMBERS, *_TIMES, "oh"], key=len, reverse=True))
        first = rf"(?:\d+|\b(?:{words})\b)"
        digit = rf"(?:zero|one|two|three|four|five|six|seven|eight|nine|{'|'.join(_MISHEARD)})"
        misheard = rf"(?<=[a-z] )(?:{'|'.join(_MISHEARD)})(?= {digit}(?: {digit}\b|[.,]|$))"
        piece = rf"(?:\d+|(?:{words}|hundred|thousand|o)\b(?!')|{misheard})"
    else:
        first = piece = r"\d+"
    filler = rf"(?:(?:{'|'.join(_FILLERS)}){gap}){{0,2}}"
    run = rf"{first}(?:{gap}{filler}(?!{_OTHER_FORMS}){piece})*+"
    opens = "" if spoken else r"(?=[\d\[$€£+(])"
    return re.compile(rf"{opens}(?:{ANY_MARK.pattern}|{_OTHER_FORMS}|(?P<run>{run}))", re.I)
