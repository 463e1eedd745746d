"""Whether speech names a tool's argument, however each of them writes it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Any

from text_to_num import alpha2digit

_WEEKDAYS = (
    "monday lunes lundi montag segunda lunedi",
    "tuesday martes mardi dienstag terca martedi",
    "wednesday miercoles mercredi mittwoch quarta mercoledi",
    "thursday jueves jeudi donnerstag quinta giovedi",
    "friday viernes vendredi freitag sexta venerdi",
    "saturday sabado samedi samstag sabato",
    "sunday domingo dimanche sonntag domenica",
)
_MONTHS = (
    "january enero janvier januar janeiro gennaio",
    "february febrero fevrier februar fevereiro febbraio",
    "march marzo mars marz marco",
    "april abril avril aprile",
    "may mayo mai maio maggio",
    "june junio juin juni junho giugno",
    "july julio juillet juli julho luglio",
    "august agosto aout",
    "september septiembre septembre setembro settembre",
    "october octubre octobre oktober outubro ottobre",
    "november noviembre novembre novembro",
    "december diciembre decembre dezember dezembro dicembre",
)
_ENGLISH = {name: names.split()[0] for names in _WEEKDAYS + _MONTHS for name in names.split()}
DAYS = tuple(names.split()[0] for names in _WEEKDAYS)
MONTHS = tuple(names.split()[0] for names in _MONTHS)
_NUMBER_LANGUAGES = frozenset({"en", "es", "fr", "de", "pt", "it", "nl"})

_DATE = re.compile(r"\b(\d{4})-(\d\d)-(\d\d)(?:t|\b)")
_CLOCK = re.compile(
    r"(?<![\d.:])(\d{1,2})(?::(\d\d)(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:\d\d)? ?([ap]m\b)?"
    r"|(?: ([0-5]\d))? ?([ap]m\b))"
)
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_MERIDIEM = re.compile(r"(?<![a-z])([ap])\. ?m\b\.?")
_OCLOCK = re.compile(r"(?<=\d) o\W? ?clock\b")
_DAY_PART = re.compile(r"(?<=\d) (?:in the|at) (morning|afternoon|evening|night)")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_MONTH = "(?P<month>" + "|".join(" ".join(_MONTHS).split()) + ")"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_SPOKEN_DATES = (
    re.compile(rf"\b{_MONTH},? (?:the )?{_DAY}\b(?!:| ?[ap]m\b)"),
    re.compile(rf"(?<![:\d])\b{_DAY}\.? (?:of |de )?{_MONTH}\b"),
    re.compile(r"\b(?P<day>[0-3]?\d)(?:st|nd|rd|th)\b(?= of th| ?[,.?;]| at | for | and | to |$)"),
)
_BARE_CLOCK = re.compile(r"\b(?:at|a las?|um|alle) ([012]?\d)(?: ([0-5]\d))?\b(?![.,]\d)")
_FRACTION = re.compile(r"\b(half|(?:a )?quarter) (past|after|to) ([012]?\d)\b")
_CENTS = re.compile(r"(\d+) (?:dollars?|euros?|pounds?) (?:and )?(\d\d?) (?:cents?|pence)")
_DIGIT_RUN = re.compile(r"\d(?:[ ().-]*\d)+")
_AMOUNT = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_NEGATIVE = re.compile(r"(?:(?<![\w.)])-|\bminus |\bnegative )[$€£]?(\d+(?:[.,]\d+)*)")
_RELATIVE = re.compile(
    r"\b(?:(?P<two>day after tomorrow|pasado manana|apres-demain|ubermorgen|dopodomani)"
    r"|(?P<one>tomorrow|demain|amanha|domani)"
    r"|today|tonight|this (?:morning|afternoon|evening)|hoy|aujourd'hui|heute|hoje|oggi)\b"
)
_DATED_WEEKDAY = re.compile(r"(\w+),? (?:the |el |le )? ?\|")
_YEAR = re.compile(r"\| ?,? (20\d\d)\b")
_LONG_NUMBER = 5

Term = tuple[str, object]
"""A kind of figure (`day`, `time` or `number`), and which one."""


def plain(text: str, language: str = "en") -> str:
    """Lower case, no accents, and numbers as digits."""
    base = language.lower().partition("-")[0]
    text = str(alpha2digit(text, base if base in _NUMBER_LANGUAGES else "en", 0)).casefold()
    text = unicodedata.normalize("NFKD", text.replace("’", "'"))
    text = "".join(letter for letter in text if not unicodedata.combining(letter))
    text = _MERIDIEM.sub(r"\1m", re.sub(r"\bnoon\b", "12 pm", text))
    text = _OCLOCK.sub(":00", _FRACTION.sub(_as_clock, text))
    text = _DAY_PART.sub(lambda part: " am" if part[1] == "morning" else " pm", text)
    return _CENTS.sub(lambda money: f"{money[1]}.{int(money[2]):02}", text)


def words(text: str) -> list[str]:
    """The words of plain text, with one spelling for each number, day and month."""
    return [
        _number(word) if word[0].isdigit() else _ENGLISH.get(word, word)
        for word in _WORD.findall(_ORDINAL.sub("", text))
    ]


def is_figure(word: str) -> bool:
    return word[0].isdigit() or word in DAYS or (word in MONTHS and word != "may")


def figures(text: str) -> Iterator[str]:
    """The dates, times, numbers and days in a text, each as `Speech.names` takes it."""
    text = plain(text)
    for pattern in (_DATE, *_SPOKEN_DATES, _CLOCK):
        yield from (found[0] for found in pattern.finditer(text))
        text = pattern.sub(" ; ", text)
    yield from (f"{found[1]}:{found[2] or '00'}" for found in _BARE_CLOCK.finditer(text))
    text = _BARE_CLOCK.sub(" ; ", text)
    yield from filter(is_figure, words(text))


class Speech:
    """Each number in it is a time, a day of the month or a plain number, and never two of them."""

    def __init__(self, text: str, language: str = "en", today: date | None = None) -> None:
        self._text, self._today = plain(text, language), today
        self.words = words(self._text)
        self._dates, rest = _take_dates(self._text)
        self._years = set(map(int, _YEAR.findall(rest)))
        self._dated = {_ENGLISH.get(word) for word in _DATED_WEEKDAY.findall(rest)} & {*DAYS}
        self._ahead = {2 if it["two"] else 1 if it["one"] else 0 for it in _RELATIVE.finditer(rest)}
        self._clocks = [_clock(found) for found in _CLOCK.finditer(rest)]
        rest = _CLOCK.sub(" ; ", rest)
        self._clocks += [(int(it[1]), int(it[2] or 0), "") for it in _BARE_CLOCK.finditer(rest)]
        others = words(_BARE_CLOCK.sub(" ; ", rest).replace("|", " on "))
        self._others = Counter(others)
        self.counts = [pair for pair in pairwise(others) if pair[0][0].isdigit()]
        """Each plain number with the word after it: ("2", "rooms")."""

    @property
    def terms(self) -> set[Term]:
        days = [*self._dates, *self._ahead, *(word for word in self.words if word in DAYS)]
        return {
            *(("day", day) for day in days),
            *(("time", (hour % 12, minute)) for hour, minute, _ in self._clocks),
            *(("number", word) for word in self._others if word[0].isdigit()),
        }

    def terms_for(self, value: Any) -> set[Term]:
        """Every figure that would be a way of saying the value."""
        own = Speech(str(value))
        terms = own.terms
        for day in filter(None, map(_as_date, _DATE.finditer(own._text))):
            terms |= {("day", (0, day.day)), ("day", DAYS[day.weekday()])}
            if self._today:
                terms.add(("day", (day - self._today).days))
        return terms

    def names(self, value: Any) -> bool:
        """Whether every date, time, number and word of the value was said."""
        text = plain(str(value))
        if _AMOUNT.fullmatch(text.removeprefix("-")):
            below = _number(text.removeprefix("-")) in map(_number, _NEGATIVE.findall(self._text))
            if below != text.startswith("-"):
                return False
        if not all(map(self._names_date, _DATE.finditer(text))):
            return False
        dates, text = _take_dates(_DATE.sub(" ", text))
        if not dates <= self._dates:
            return False
        if not all(self._names_time(*_clock(found)) for found in _CLOCK.finditer(text)):
            return False
        text = _CLOCK.sub(" ", text)
        if all(word in (self._others if word[0].isdigit() else self.words) for word in words(text)):
            return True
        # A phone number is grouped one way in an argument and another in speech.
        digits = re.sub(r"[ ()+-]", "", text)
        runs = (re.sub(r"\D", "", run) for run in _DIGIT_RUN.findall(self._text))
        return len(digits) >= _LONG_NUMBER and any(run in (digits, digits[-10:]) for run in runs)

    def has_enough(self, values: list[Any]) -> bool:
        """Whether each number has a mention of its own: "2 rooms, 3 nights" is not 3 and 3."""
        wanted = Counter(_number(text) for text in map(str, values) if _AMOUNT.fullmatch(text))
        return all(self._others[number] >= count for number, count in wanted.items() if count > 1)

    def _names_date(self, found: re.Match[str]) -> bool:
        day = _as_date(found)
        if day is None or (self._years and day.year not in self._years):
            return False
        weekday = DAYS[day.weekday()]
        ahead = (day - self._today).days if self._today else None
        if (day.month, day.day) in self._dates or (
            (0, day.day) in self._dates and 0 <= (ahead or 0) <= 31
        ):
            return weekday in self._dated or len(self._dated) < len(self._dates)
        if ahead in self._ahead:
            return True
        if weekday not in self.words or weekday in self._dated:
            return False
        if ahead is None:
            return not self._dates
        # A weekday alone is the coming one, unless it only describes a date that was also said.
        others = (_as_weekday(day.year, month or day.month, at) for month, at in self._dates)
        is_next_week = "next" in self.words and ahead - day.weekday() in range(1, 8)
        return (0 <= ahead <= 7 or is_next_week) and weekday not in others

    def _names_time(self, hour: int, minute: int, half: str) -> bool:
        return any(
            (said_hour % 12, said_minute) == (hour % 12, minute)
            and (not half or not said_half or half == said_half)
            for said_hour, said_minute, said_half in self._clocks
        )


def _take_dates(text: str) -> tuple[set[tuple[int, int]], str]:
    """Each (month, day), with month 0 for "the 10th", and the text with `|` for each."""
    dates = {(int(found[2]), int(found[3])) for found in _DATE.finditer(text)}
    text = _DATE.sub(" | ", text)
    for pattern in _SPOKEN_DATES:
        for found in pattern.finditer(text):
            month = found.groupdict().get("month")
            dates.add((MONTHS.index(_ENGLISH[month]) + 1 if month else 0, int(found["day"])))
        text = pattern.sub(" | ", text)
    return dates, text


def _as_date(found: re.Match[str]) -> date | None:
    try:
        return date(*map(int, found.groups()))
    except ValueError:
        return None


def _as_weekday(year: int, month: int, day: int) -> str | None:
    try:
        return DAYS[date(year, month, day).weekday()]
    except ValueError:
        return None


def _clock(found: re.Match[str]) -> tuple[int, int, str]:
    """The hour, the minute, and `am` or `pm` where the writing tells."""
    hour, minute = int(found[1]), int(found[2] or found[4] or 0)
    implied = "pm" if hour > 12 else "am" if found[1].startswith("0") else ""
    return hour, minute, found[3] or found[5] or implied


def _as_clock(found: re.Match[str]) -> str:
    minutes = 30 if found[1] == "half" else 15
    if found[2] == "to":
        return f"{int(found[3]) - 1 or 12}:{60 - minutes}"
    return f"{found[3]}:{minutes}"


def _number(written: str) -> str:
    written = re.sub(r",(?=\d{3}(?!\d))", "", written).replace(",", ".")
    if written.count(".") > 1 or len(written) > 24:
        return written
    return format(Decimal(written).normalize(), "f")
