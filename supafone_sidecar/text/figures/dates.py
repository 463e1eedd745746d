"""Dates, and days named from today."""

import re

from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.figure import Read

DAYS_AHEAD = ("today", "tomorrow", "the day after tomorrow")
_CUES = v.words("on for by from to until is was date due of el le am em dia día den")
_ISO = re.compile(r"\d{4}-(\d\d)-(\d\d)(?!\d)")
_SHORT = re.compile(r"(\d\d?)(?:/(\d\d?)(?:/\d{2,4})?|[.-](\d\d?)[.-]\d{4})(?![\d/])")
_DAY = re.compile(r"(\d\d?)(st|nd|rd|th|er|º)?(?![\w:]|\.\d\d ?[ap]m)(?:\.? (?:of |de )?(\w+))?")
_YEAR = re.compile(r"^(\d{4})-|[/.-](\d{4})$|(?:,| de| del)? ((?:19|20) ?\d\d)(?![\w:]|[.,]\d)$")
_YEAR_AFTER = re.compile(r"(?:,| de| del)? (?:19|20) ?\d\d(?![\w:]|[.,]\d)")
_AFTER_LONE_DAY = (None, "at", "this", "and", "from", "to", "for", "or", "next", "the")
_MAY_AS_VERB = (["you", "may"], ["i", "may"], ["we", "may"], ["it", "may"])
_FROM_TODAY = re.compile(
    r"\b(?:(?P<two>day after tomorrow|pasado ma[ñn]ana|apr[èe]s-demain|[üu]bermorgen"
    r"|depois de amanh[ãa])"
    r"|(?P<one>tomorrow|demain|amanh[ãa]|(?<!la )(?<!esta )ma[ñn]ana"
    r"|(?<!guten )(?<!heute )(?<!am )morgen)"
    r"|today|tonight|this (?:morning|afternoon|evening)|hoy|aujourd'hui|heute|hoje)\b"
)


def read_date(text: str, start: int, before: list[str]) -> Read | None:
    if iso := _ISO.match(text, start):
        return "date", (int(iso[1]) * 100 + int(iso[2]),), iso.end()
    if short := _SHORT.match(text, start):
        one, other = int(short[1]), int(short[2] or short[3])
        is_date = len(short[0]) > 5 or (bool(before) and before[-1] in _CUES)
        orders = [(one, other), (other, one)] if is_date and short[0] not in ("24/7", "1/2") else []
        dates = tuple(month * 100 + day for month, day in orders if 0 < month < 13 and 0 < day < 32)
        return "date", dates, short.end()
    day = _DAY.match(text, start)
    if day is None or not 0 < int(day[1]) < 32:
        return None
    number, end = int(day[1]), day.end(2) if day[2] else day.end(1)
    lead = before[-2] if len(before) > 1 and before[-1] == "the" else "".join(before[-1:])
    if day[3] in v.MONTHS and (day[3] != "may" or day[2] or lead in v.WEEKDAYS):
        return "date", (v.MONTHS[day[3]] * 100 + number,), _with_year(text, day.end())
    if lead in v.MONTHS and day[3] not in ("am", "pm") and before[-2:] not in _MAY_AS_VERB:
        return "date", (v.MONTHS[lead] * 100 + number,), _with_year(text, end)
    is_cued = before[-1:] == ["the"] and (lead in _CUES or lead in v.WEEKDAYS)
    is_cued = is_cued or text.startswith((" of this month", " of the month"), end)
    if day[2] and is_cued and day[3] in _AFTER_LONE_DAY:
        return "date", (number,), end
    return None


def year_of(date_text: str) -> int | None:
    found = _YEAR.search(date_text)
    return int((found[1] or found[2] or found[3]).replace(" ", "")) if found else None


def days_from_today(text: str) -> set[int]:
    """Today is 0 and tomorrow 1, in lower-case text."""
    return {2 if it["two"] else 1 if it["one"] else 0 for it in _FROM_TODAY.finditer(text)}


def _with_year(text: str, end: int) -> int:
    year = _YEAR_AFTER.match(text, end)
    return year.end() if year else end
