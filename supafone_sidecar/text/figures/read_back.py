"""Whether speech names a tool's argument, however each of them writes it.

Both are read by the one reader. Where speech could mean either of two dates, it names neither.
"""

import re
from collections import Counter
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.clock import NOON, as_time, follows_a_clock_word
from supafone_sidecar.text.figures.dates import days_from_today, year_of
from supafone_sidecar.text.figures.figure import Figure
from supafone_sidecar.text.figures.reading import MOST_FIGURES, bare_code, read_figures
from supafone_sidecar.text.words import pieces, unaccented, words

_AMOUNT = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?")
_EXACT = re.compile(r"\d+\.\d{3,}")
_MINUS = re.compile(r"(?:(?<![\w.)])-|\b(?:minus|negative|menos|moins) )[$€£]?$")
_ON_24_HOURS = re.compile(r"\d\d:\d\d(?::[\d.]+)?")
_DIGIT_RUN = re.compile(r"\d(?:[ ().-]*\d)+")
_NEXT = v.words("next próximo próxima prochain prochaine nächsten nächste nächster following")
_WEEK = v.words("week semana semaine woche")
_LONG_NUMBER, _NATIONAL_DIGITS = 5, 10
# Nobody who says "at three" means the small hours.
_DAWN = 6 * 60


class Term(NamedTuple):
    kind: str
    """`day`, `time` or `number`."""
    which: object


class Speech:
    """Each number in it is a time, a day of the month or a plain number, and never two of them."""

    def __init__(self, text: str, language: str = "en", today: date | None = None) -> None:
        self.figures, self.text = read_figures(text, language, every_word=True)
        self._language, self._today = language, today
        for figure in self.figures:
            if follows_a_clock_word(figure) and (times := as_time(figure)):
                figure.kind, figure.values = "time", times
        self.words = _pieces(self.text)
        self.days_ahead = days_from_today(self.text)
        self._dates, self._times = self._of("date"), self._of("time")
        self._weekdays = {figure.numbers[0] for figure in self._of("weekday")}
        self.numbers = [
            (number, figure) for figure in self.figures for number in self._numbers_in(figure)
        ]
        self.plain_words = self._words_between()
        """Those that are no part of a figure."""

    @property
    def terms(self) -> set[Term]:
        found = {term for figure in self.figures for term in self.terms_of(figure)}
        found.update(Term("number", Decimal(word)) for word in self.plain_words if word.isdecimal())
        return found | {Term("day", ("ahead", days)) for days in self.days_ahead}

    def terms_of(self, figure: Figure) -> set[Term]:
        if figure.kind == "time":
            return {Term("time", figure.numbers[0] % NOON)}
        if figure.kind in ("date", "weekday"):
            return {Term("day", (figure.kind, figure.values[0]))}
        return {Term("number", number) for number in self._numbers_in(figure)[:1]}

    def terms_for(self, value: Any) -> set[Term]:
        """Every figure that would be a way of saying the value."""
        own = Speech(str(value), self._language)
        terms = own.terms
        for figure in own._dates:
            terms.add(Term("day", ("date", figure.numbers[0] % 100)))
            if day := _as_date(figure):
                terms.add(Term("day", ("weekday", day.weekday())))
                if self._today:
                    terms.add(Term("day", ("ahead", (day - self._today).days)))
        return terms

    def names(self, value: Any) -> bool:
        """Whether every date, time, number and word of the value was said."""
        text = str(value)
        if _AMOUNT.fullmatch(text):
            return bool(self.mentions(text)) or self._spells(text)
        own = Speech(text, self._language)
        is_read = len(own.figures) < MOST_FIGURES
        if is_read and all(self._names_figure(figure, own) for figure in own.figures):
            heard = {*self.words}
            if all(
                word in (self.plain_words if word.isdecimal() else heard)
                for word in own.plain_words
            ):
                return True
        return not (own._dates or own._times) and self._spells(text)

    def names_figures_of(self, other: "Speech") -> bool:
        return all(self._names_figure(figure, other, is_spoken=True) for figure in other.figures)

    def mentions(self, value: Any) -> list[Figure]:
        """The figures that say this plain number."""
        wanted = Decimal(str(value)) if _AMOUNT.fullmatch(str(value)) else None
        return [figure for number, figure in self.numbers if number == wanted]

    def has_enough(self, values: list[Any]) -> bool:
        """Whether each number has a mention of its own: "2 rooms, 3 nights" is not 3 and 3."""
        wanted = Counter(Decimal(text) for text in map(str, values) if _AMOUNT.fullmatch(text))
        return all(len(self.mentions(it)) >= count for it, count in wanted.items() if count > 1)

    def _of(self, kind: str) -> list[Figure]:
        return [figure for figure in self.figures if figure.kind == kind]

    def _numbers_in(self, figure: Figure) -> list[Decimal]:
        if figure.kind in ("phone", "code"):
            return [Decimal(it) for it in map(str, figure.values[:1]) if it.isdecimal()]
        if figure.kind not in ("amount", "number", "percent"):
            return []
        sign = -1 if _MINUS.search(self.text, max(0, figure.start - 12), figure.start) else 1
        if exact := _EXACT.match(figure.text):
            return [sign * Decimal(exact[0])]
        # "Twelve fifty" is 1250 or 12.50, and neither 12 nor 50.
        readings = figure.numbers[: 2 if len(figure.values) == 4 else 1]
        return [sign * Decimal(hundredths) / 100 for hundredths in readings]

    def _words_between(self) -> set[str]:
        text = self.text
        for figure in self.figures:
            text = text[: figure.start] + " " * (figure.end - figure.start) + text[figure.end :]
        return set(_pieces(text)) - ({*v.MONTHS} if self._dates else set())

    def _names_figure(self, figure: Figure, own: "Speech", is_spoken: bool = False) -> bool:
        if figure.kind == "time":
            return self._names_time(figure, is_spoken)
        if figure.kind == "date":
            return self._names_date(figure, is_spoken)
        if figure.kind == "weekday":
            return figure.values[0] in self._weekdays
        if figure.kind in ("phone", "code"):
            return self._spells(figure.text) or {*_pieces(figure.text)} <= {*self.words}
        # "Three works" repeats "three pm".
        is_a_time = is_spoken and any(
            it in said.values for said in self._times for it in as_time(figure)
        )
        return is_a_time or any(map(self.mentions, own._numbers_in(figure)))

    def _spells(self, text: str) -> bool:
        """A code or a phone number is grouped one way in an argument and another in speech."""
        bare = bare_code(text)
        if len(bare) < _LONG_NUMBER - 1 or re.search(r"^-|\.\d\d?$", text):
            return False
        heard = {str(it) for figure in self._of("code") for it in figure.values}
        if len(bare) >= _LONG_NUMBER and bare.isdecimal():
            runs = _DIGIT_RUN.findall(self.text)
            heard.update(bare_code(run) for run in runs if run.count(".") != 1)
        return bare in heard or (bare.isdecimal() and bare[-_NATIONAL_DIGITS:] in heard)

    def _names_time(self, wanted: Figure, is_spoken: bool) -> bool:
        times = set(wanted.numbers)
        if len(times) > 1 and not is_spoken and _ON_24_HOURS.fullmatch(wanted.text):
            times = {wanted.numbers[wanted.text.startswith("12")]}
        pairs = [as_time(figure) for figure in self.figures if " " in figure.text]
        return any(
            time in times and (len(said) == 1 or time >= _DAWN)
            for said in (*(tuple(figure.numbers) for figure in self._times), *pairs)
            for time in said
        )

    def _names_date(self, wanted: Figure, is_spoken: bool) -> bool:
        day, said = _as_date(wanted), {figure.numbers[0] for figure in self._dates}
        if day is None:
            days = {value % 100 for value in said} if is_spoken else set()
            return wanted.numbers[0] in said | days and year_of(wanted.text) is None
        years = {year_of(figure.text) for figure in self._dates} - {None}
        if years and day.year not in years:
            return False
        ahead = (day - self._today).days if self._today else None
        is_weekday = day.weekday() in self._weekdays
        is_this_month = is_weekday if ahead is None else 0 <= ahead < 31
        if day.month * 100 + day.day in said or (day.day in said and is_this_month):
            is_near = bool(years) or ahead is None or abs(ahead) < 365
            return is_near and (is_weekday or len(self._weekdays) < len(self._dates))
        if ahead is None or ahead in self.days_ahead:
            return ahead is not None
        return is_weekday and len(self._weekdays) > len(self._dates) and self._is_coming(day, ahead)

    def _is_coming(self, day: date, ahead: int) -> bool:
        """A weekday alone is the coming one. On a Monday, "next Tuesday" may be either of two."""
        is_next_week = ahead - day.weekday() in range(1, 8)
        if _NEXT.isdisjoint(words(self.text)):
            return 0 < ahead < 7
        return is_next_week and (ahead <= 7 or not _WEEK.isdisjoint(self.words))


def _pieces(text: str) -> list[str]:
    return pieces(unaccented(text))


def _as_date(figure: Figure) -> date | None:
    try:
        return date(year_of(figure.text) or 0, *divmod(figure.numbers[0], 100))
    except ValueError:
        return None
