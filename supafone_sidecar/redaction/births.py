"""Dates of birth: a date that is called one, answers a request for one, or lies long ago."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from supafone_sidecar.redaction.known import Birth
from supafone_sidecar.redaction.labels import SENSITIVE, fold, label_before, labels_in
from supafone_sidecar.redaction.marks import without_marks
from supafone_sidecar.redaction.runs import is_number_word, languages_of
from supafone_sidecar.redaction.setting import Setting
from supafone_sidecar.text.figures.spoken import in_digits
from supafone_sidecar.text.figures.vocabulary import MONTHS

# In speech, a whole date from before this year is nearly always somebody's birth.
_LONG_AGO = 2010
# From this year on it is more often a trip or a visit, so it must be named or asked for outright.
_LATELY = 2022
_MONTHS = {fold(name): number for name, number in MONTHS.items()}
MONTH_WORDS = frozenset(name.encode() for name in (*MONTHS, *_MONTHS))
_NUMERIC = re.compile(
    r"(?<![\w./-])(?:((?:19|20)\d\d)([-/.])(\d\d?)\2(\d\d?)(?:T00:00[\d:.]*Z?)?"
    r"|(\d\d?)([-/.])(\d\d?)\6((?:19|20)?\d\d))(?![\w/]|[.-]\d)"
)
_TOKEN = re.compile(r"\d+(?:st|nd|rd|th|er|º)?|[^\W\d_]+|\|")
_GAP = re.compile(r"[ ,.'’/-]{0,3}")
_ORDINAL = re.compile(
    r"first|second|third|\w+(?:teen|ie|our|if|ix|ven|igh|nin|ten|elf)th|(?:four|fif|six|nin|ten)th"
    r"|eighth|primero|premier|primeiro|oh|(?:ers|zwei|drit|vier|fünf|sechs|sieb|ach|neun|elf|zwölf"
    r"|\w*zehn|\w*igs)te[nr]?"
)
_JOINTS = frozenset("of the in de del do y e et and".split())
_NUMBER = re.compile(r"\d+")
_WORDS_AROUND = 9


@dataclass(slots=True)
class _Date:
    start: int
    end: int
    year: int | None
    readings: list[Birth]


def mask_births(text: str, setting: Setting) -> str:
    pieces, position, known = [], 0, setting.known
    for date in sorted(_dates(text), key=lambda date: date.start):
        if date.start >= position and _is_birth(date, text, position, setting):
            mark = known.birth(date.readings, not setting.is_partial)
            pieces += [text[position : date.start], mark]
            position = date.end
    return "".join([*pieces, text[position:]]) if pieces else text


def mask_ordinals(text: str, setting: Setting) -> str:
    """An answer that names no month: "the ninth of the seventh, seventy-two"."""
    tokens = [it for it in _TOKEN.finditer(without_marks(text)) if it[0] != "|"]
    words = [token[0].lower() for token in tokens]
    first = next((at for at, word in enumerate(words) if _ORDINAL.fullmatch(word)), None)
    if first is None or words[first] == "oh" or setting.asked() != "birth":
        return text
    said = [*_reach(text, tokens, first, -1), tokens[first], *_reach(text, tokens, first, 1)]
    start, end = min(it.start() for it in said), max(it.end() for it in said)
    readings = readings_of(" ".join(map(str, _numbers(text[start:end]))))
    mark = setting.known.birth(readings, not setting.is_partial)
    return text[:start] + mark + text[end:] if readings else text


def readings_of(text: str) -> list[Birth]:
    """Of a value that is one date, or of its digits: 19850304, 03041985, "3 4 85"."""
    if date := next(_dates(text), None):
        return date.readings
    parts = _NUMBER.findall(text)
    digits = "".join(parts)
    if len(parts) != 3 and len(digits) in (6, 8):
        is_iso = len(digits) == 8 and digits[:2] in ("19", "20") and digits[4:6] < "13"
        cuts = (4, 6) if is_iso else (2, 4)
        parts = [digits[: cuts[0]], digits[cuts[0] : cuts[1]], digits[cuts[1] :]]
    elif len(parts) == 4:
        parts[2:] = [parts[2] + parts[3]]
    if len(parts) != 3 or max(map(len, parts)) > 4:
        return []
    first, second, third = map(int, parts)
    return _readings(first, (second, third)) if first > 31 else _either(first, second, third)


def _is_birth(date: _Date, text: str, position: int, setting: Setting) -> bool:
    if date.year is not None and setting.known.find_birth(date.readings):
        return True
    label, is_direct = label_before(text[max(position, date.start - 90) : date.start])
    is_whole = date.year is not None and bool(date.readings)
    is_old = is_whole and 1900 <= (date.year or 0) < _LONG_AGO
    is_past = is_whole and (date.year or 0) < _LATELY
    if label == "birth" and (is_direct or is_past):
        return True
    after = labels_in(text[date.end : date.end + 28].partition(". ")[0])
    if after and after[0][0] == "birth" and setting.speaker and label is None and is_past:
        return True
    if setting.speaker is None:
        return setting.asked() == "birth"
    if is_old:
        return True
    if setting.speaker == "agent":
        is_repeat = any(it[1:] == one[1:] for it in date.readings for one in setting.known.aliases)
        return is_repeat and "birth" in (label, setting.asked())
    if position or label in ("other", "reference"):
        return False
    is_short = len(text) - (date.end - date.start) < 40
    asked = setting.asked()
    return (asked == "birth" and is_short) or (asked in SENSITIVE and is_past)


def _dates(text: str) -> Iterator[_Date]:
    text = without_marks(text)
    for found in _NUMERIC.finditer(text):
        if found[1]:
            year, readings = int(found[1]), _readings(int(found[1]), (int(found[3]), int(found[4])))
        else:
            year, readings = int(found[8]), _either(int(found[5]), int(found[7]), int(found[8]))
        if readings:
            yield _Date(found.start(), found.end(), _full(year), readings)
    tokens = list(_TOKEN.finditer(text))
    for at, token in enumerate(tokens):
        if (month := _MONTHS.get(fold(token[0]))) and (date := _around(text, tokens, at, month)):
            yield date


def _around(text: str, tokens: list[re.Match[str]], at: int, month: int) -> _Date | None:
    """The day and year beside a month's name, and no number that only follows them."""
    before = _reach(text, tokens, at, -1)
    after = _reach(text, tokens, at, 1)
    start, day = tokens[at].start(), []
    for token in before:
        numbers = _numbers(text[token.start() : tokens[at].end()])
        if len(numbers) == 1 and 0 < numbers[0] < 32:
            start, day = token.start(), numbers
    best = _Date(start, tokens[at].end(), None, _readings(None, (month, day[0]))) if day else None
    for token in after:
        if text[token.end() : token.end() + 1] == ":" and text[token.end() + 1 :][:1].isdigit():
            break
        said = _numbers(text[tokens[at].start() : token.end()])
        date = _date(day + said, month, start, token.end())
        # A number before the month need not be its day: "gate 4, March 9 1985".
        if date is None and day:
            date = _date(said, month, tokens[at].start(), token.end())
        best = date or best
    return best


def _date(numbers: list[int], month: int, start: int, end: int) -> _Date | None:
    match numbers:
        case [day] if 0 < day < 32:
            return _Date(start, end, None, _readings(None, (month, day)))
        case [year] if 1900 <= year < 2100:
            return _Date(start, end, year, [])
        case [day, year] if 0 < day < 32 and (31 < year < 100 or 1900 <= year < 2100):
            return _Date(start, end, _full(year), _readings(year, (month, day)))
        case [day, 19 | 20 as century, year] if 0 < day < 32 and year < 100:
            return _Date(start, end, century * 100 + year, _readings(year, (month, day)))
    return None


def _reach(text: str, tokens: list[re.Match[str]], at: int, step: int) -> list[re.Match[str]]:
    """The numbers next to a month on one side, nearest first."""
    found = []
    for near in range(at + step, at + step * (_WORDS_AROUND + 1), step):
        if not 0 <= near < len(tokens):
            break
        left, right = sorted((near, near - step))
        word = tokens[near][0].lower()
        if not _GAP.fullmatch(text, tokens[left].end(), tokens[right].start()):
            break
        if word[0].isdigit() or is_number_word(word) or _ORDINAL.fullmatch(word):
            found.append(tokens[near])
        elif word not in _JOINTS:
            break
    return found


def _numbers(said: str) -> list[int]:
    said = said.lower()
    words = _TOKEN.findall(said)
    if any(is_number_word(word) or _ORDINAL.fullmatch(word) for word in words):
        ordinals = {"primero": "es", "premier": "fr", "primeiro": "pt"}
        guess = ordinals.get(words[0], "de" if words[0].endswith(("te", "ten", "ter")) else "en")
        for language in [*languages_of(words), guess]:
            said = in_digits(said, language)
    return [int(number[:9]) for number in _NUMBER.findall(said)]


def _full(year: int) -> int:
    return year if year > 99 else year + (1900 if year > 40 else 2000)


def _either(first: int, second: int, year: int) -> list[Birth]:
    return _readings(year, (first, second), (second, first))


def _readings(year: int | None, *days: tuple[int, int]) -> list[Birth]:
    short = -1 if year is None else year % 100
    return [(short, *day) for day in dict.fromkeys(days) if 0 < day[0] < 13 and 0 < day[1] < 32]
