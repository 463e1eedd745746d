"""The days and times that speech names, held against the calendar."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.clock import as_time, follows_a_clock_word
from supafone_sidecar.text.figures.dates import days_from_today, year_of
from supafone_sidecar.text.figures.figure import Figure
from supafone_sidecar.text.figures.reading import read_figures
from supafone_sidecar.text.words import is_grammar, words

_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_MONTHS = "January February March April May June July August September October November December"
_MOST_CHARS, _RECENT_DAYS = 2000, 180
_JOINS_A_PAIR = re.compile(r",? (?:the |el |le |den |dia )?(?:[^\W\d]+\.? (?:the )?)?")
# With one of these a figure is a limit or a starting point, and no longer the moment itself.
_SHIFTS = v.words(
    """before after later earlier earliest latest by until till between from past following within
    except any anytime either other another same whenever ahead sooner
    antes después luego hasta entre avant après vor nach bis depois"""
)
_AFTER_A_TIME = v.words("today tomorrow works next instead") | {*v.WEEKDAYS}
_DAY_UNITS = v.words("day night eve prior next día jour tag")
_DAY_SPANS = v.words("days week weeks weekend month months nights días semana jours woche tage")
_TIME_SPANS = v.words(
    """hour hours minutes mins hora horas minutos stunde minuten zone pacific mountain central
    eastern est edt cst cdt mst mdt pst pdt gmt utc"""
)


class Moments:
    """What one turn says of days and times."""

    def __init__(self, said: str, language: str) -> None:
        figures, self.text = read_figures(said[:_MOST_CHARS], language, every_word=True)
        self.figures = sorted(figures, key=lambda figure: figure.start)
        for figure in self.figures:
            # "At 14 Mill Lane" is no time.
            stands_alone = all(is_grammar(it) or it in _AFTER_A_TIME for it in figure.after[:1])
            if follows_a_clock_word(figure) and stands_alone and (times := as_time(figure)):
                figure.kind, figure.values = "time", times
        self.days = [each for each in self.figures if each.kind in ("date", "weekday")]
        self.times = [each for each in self.figures if each.kind == "time"]
        self.days_ahead = days_from_today(self.text)
        self._words = set(words(self.text))

    def is_loose(self, kind: str, anywhere: bool = True) -> bool:
        """Whether it may mean a `day` or a `time` other than those that it names.

        Without `anywhere`, only the words next to a figure count.
        """
        spans, figures = (_DAY_SPANS, self.days) if kind == "day" else (_TIME_SPANS, self.times)
        if kind == "day" and anywhere and not figures and not self._words.isdisjoint(_DAY_UNITS):
            return True
        is_rough = any(it.span or not v.ROUGHLY.isdisjoint(it.before[-1:]) for it in figures)
        near = {word for it in figures for word in it.before[-3:] + it.after[:2]}
        return is_rough or not (self._words if anywhere else near).isdisjoint(_SHIFTS | spans)

    def may_name_day(self, day: date, todays: list[date]) -> bool:
        ahead = {(day - today).days for today in todays}
        if self.days_ahead and (not todays or ahead & self.days_ahead):
            return True
        dates = {value for each in self.days if each.kind == "date" for value in each.numbers}
        weekdays = {each.numbers[0] for each in self.days if each.kind == "weekday"}
        is_numbered = re.search(rf"(?<![\d:]){day.day}(?:st|nd|rd|th)?(?![\w:]| [ap]m)", self.text)
        is_bare = bool(is_numbered) and all(value % 100 != day.day for value in dates)
        is_dated = not dates.isdisjoint((day.day, day.month * 100 + day.day))
        return is_dated or is_bare or (day.weekday() in weekdays and len(weekdays) > len(dates))

    def may_name_time(self, minutes: int) -> bool:
        return any(
            minutes in (each.values if each.kind == "time" else as_time(each))
            for each in self.figures
        )

    def pairs(self) -> Iterator[tuple[Figure, Figure]]:
        """Each weekday, with the date that follows it at once."""
        for first, then in pairwise(self.days):
            is_pair = (first.kind, then.kind, len(then.values)) == ("weekday", "date", 1)
            joint = self.text[first.end : then.start]
            is_joined = _JOINS_A_PAIR.fullmatch(joint) and {*words(joint)} <= _IN_A_PAIR
            if is_pair and is_joined and then.numbers[0] > 100:
                yield first, then


_IN_A_PAIR = {*v.MONTHS, "the", "el", "le", "den", "dia"}


class WrongPair(NamedTuple):
    weekday: int
    day: date


def wrong_pair(moments: Moments, todays: list[date]) -> WrongPair | None:
    """A date with the wrong day of the week, whichever of `todays` it is."""
    found = {_wrong_pair(moments, today) for today in todays} or {_wrong_pair(moments, None)}
    return found.pop() if len(found) == 1 else None


def _wrong_pair(moments: Moments, today: date | None) -> WrongPair | None:
    """With no year, the date may be coming or lately past."""
    for weekday, said in moments.pairs():
        year = year_of(said.text)
        years = [year] if year else [today.year + n for n in (-1, 0, 1)] if today else []
        days = [day for each in years if (day := _date(each, said.numbers[0]))]
        if today and not year:
            coming = [day for day in days if day >= today][:1]
            days = coming + [it for it in days if today - timedelta(_RECENT_DAYS) <= it < today]
        if days and all(day.weekday() != weekday.numbers[0] for day in days):
            nearest = min(days, key=lambda day: abs(day - (today or day)))
            return WrongPair(weekday.numbers[0], nearest)
    return None


def _date(year: int, month_and_day: int) -> date | None:
    try:
        return date(year, *divmod(month_and_day, 100))
    except ValueError:
        return None


def weekday_name(weekday: int) -> str:
    return _DAYS[weekday]


def date_name(month: int, day: int) -> str:
    return f"{_MONTHS.split()[month - 1]} {day}" if 0 < month < 13 else f"day {day} of the month"


def day_name(figure: Figure) -> str:
    number = figure.numbers[0]
    return weekday_name(number) if figure.kind == "weekday" else date_name(*divmod(number, 100))


def time_name(*readings: int) -> str:
    """With no am or pm where it could be either."""
    hour, minute = divmod(readings[0] % 1440, 60)
    half = "" if len(readings) > 1 else " am" if hour < 12 else " pm"
    return f"{(hour - 1) % 12 + 1}:{minute:02}{half}"
