"""Whether speech names a tool's argument, however each of them writes it."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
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
_DAY_PART = re.compile(r"(?<=\d) (?:o'?clock )?in the (morning|afternoon|evening)")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_CENTS = re.compile(r"(\d+) (?:dollars?|euros?|pounds?) (?:and )?(\d\d?) (?:cents?|pence)")
_DIGIT_RUN = re.compile(r"\d(?:[ ().-]*\d)+")
_LONG_NUMBER = 5


def plain(text: str, language: str = "en") -> str:
    """Lower case, no accents, and numbers as digits."""
    base = language.lower().partition("-")[0]
    text = str(alpha2digit(text, base if base in _NUMBER_LANGUAGES else "en", 0)).casefold()
    text = unicodedata.normalize("NFKD", text.replace("’", "'"))
    text = "".join(letter for letter in text if not unicodedata.combining(letter))
    text = _MERIDIEM.sub(r"\1m", _ORDINAL.sub("", re.sub(r"\bnoon\b", "12 pm", text)))
    text = _DAY_PART.sub(lambda part: " am" if part[1] == "morning" else " pm", text)
    return _CENTS.sub(lambda money: f"{money[1]}.{int(money[2]):02}", text)


def words(text: str) -> list[str]:
    """The words of plain text, with one spelling for each number, day and month."""
    return [
        _number(word) if word[0].isdigit() else _ENGLISH.get(word, word)
        for word in _WORD.findall(text)
    ]


def is_figure(word: str) -> bool:
    return word[0].isdigit() or word in DAYS or (word in MONTHS and word != "may")


def figures(text: str) -> Iterator[str]:
    """The dates, times, numbers and days in a text, each as `Speech.names` takes it."""
    text = plain(text)
    for pattern in (_DATE, _CLOCK):
        yield from (found[0] for found in pattern.finditer(text))
        text = pattern.sub(" ", text)
    yield from filter(is_figure, words(text))


class Speech:
    def __init__(self, text: str, language: str = "en") -> None:
        self._text = plain(text, language)
        self.words = words(self._text)
        self._clocks = [_clock(found) for found in _CLOCK.finditer(self._text)]
        self._unclocked = words(_CLOCK.sub(" ", _DATE.sub(" ", self._text)))

    def names(self, value: Any) -> bool:
        """Whether every date, time, number and word of the value was said."""
        text = plain(str(value))
        if not all(map(self._names_date, _DATE.finditer(text))):
            return False
        text = _DATE.sub(" ", text)
        if not all(self._names_time(*_clock(found)) for found in _CLOCK.finditer(text)):
            return False
        text = _CLOCK.sub(" ", text)
        if all(word in self._unclocked or self._is_hour(word) for word in words(text)):
            return True
        # A phone number is grouped one way in an argument and another in speech.
        digits = re.sub(r"[ ()+-]", "", text)
        runs = (re.sub(r"\D", "", run) for run in _DIGIT_RUN.findall(self._text))
        return len(digits) >= _LONG_NUMBER and any(run in (digits, digits[-10:]) for run in runs)

    def _is_hour(self, word: str) -> bool:
        return any(word == str(hour) and not minute for hour, minute, _ in self._clocks)

    def _names_date(self, found: re.Match[str]) -> bool:
        if found[0].rstrip("t") in self._text:
            return True
        try:
            day = date(*map(int, found.groups()))
        except ValueError:
            return False
        said = self._unclocked
        months = {word for word in said if word in MONTHS}
        if MONTHS[day.month - 1] in months:
            return str(day.day) in said
        return not months - {"may"} and DAYS[day.weekday()] in said

    def _names_time(self, hour: int, minute: int, half: str) -> bool:
        for said_hour, said_minute, said_half in self._clocks:
            is_same_half = not half or not said_half or half == said_half
            if (said_hour % 12, said_minute) == (hour % 12, minute) and is_same_half:
                return True
        said = [*self._unclocked, ""]
        for at, word in enumerate(said[:-1]):
            if word in (str(hour), str(hour % 12 or 12)):
                following = said[at + 1]
                if (following if following.isdigit() else "0") == str(minute):
                    return True
        return False


def _clock(found: re.Match[str]) -> tuple[int, int, str]:
    """The hour, the minute, and `am` or `pm` where the writing tells."""
    hour, minute = int(found[1]), int(found[2] or found[4] or 0)
    implied = "pm" if hour > 12 else "am" if found[1].startswith("0") else ""
    return hour, minute, found[3] or found[5] or implied


def _number(written: str) -> str:
    written = re.sub(r",(?=\d{3}(?!\d))", "", written).replace(",", ".")
    if written.count(".") > 1 or len(written) > 24:
        return written
    return format(Decimal(written).normalize(), "f")
