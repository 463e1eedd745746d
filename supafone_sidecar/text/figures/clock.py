"""Times of day. Each way of saying one is first rewritten as H:MM, and then read in one place."""

import re

from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.figure import Figure, Read
from supafone_sidecar.text.words import words

DAY_MINUTES, NOON = 1440, 720

# `in_digits` writes the Spanish and Portuguese for "quarter" as the ordinal 4º.
_PARTS = {"half": 30, "media": 30, "meia": 30, "demie": 30, "demi": 30, "dreiviertel": 15}
_PARTS |= dict.fromkeys(("quarter", "quart", "viertel", "4º"), 15)
_PART = rf"(?:(?:a|1|le) )?(?P<part>{'|'.join(_PARTS)}|\d\d?)(?![\w:]|[.,]\d)"
_HOUR = r"(?<![\w:.,$€£])(?P<hour>[012]?\d)(?![\d:]|[.,]\d|st|nd|rd|th)"
_MINUTES = r"(?P<minutes> minut\w+)?"
_BEFORE_HOUR = re.compile(
    rf"(?<![\w:.,$€£]){_PART}{_MINUTES} (?:(?P<way>past|after|nach|to|till|of|vor|para) )?"
    rf"(?:(?:las?|as?) (?=\d))?{_HOUR}(?P<half> ?[ap]m\b)?"
)
_AFTER_HOUR = re.compile(
    rf"{_HOUR}(?P<unit> ?(?:heures?|horas?|uhr|h(?![a-z])))?"
    rf" ?(?:(?P<way>y|e|et|con|menos|moins) )?{_PART}{_MINUTES}"
)
_GERMAN_HALF = re.compile(r"\b(?:(5|10) (vor|nach) )?halb ([01]?\d)\b")
_DASHED = re.compile(
    r"(?<![\w:-])(\d\d?(?::\d\d)?(?: ?[ap]m|h)?) ?[-–—] ?(?=\d\d?(?::\d\d| ?(?:[ap]m|h|uhr)\b))"
)
_CLOCK = re.compile(
    r"(\d\d?)(?:([:. ])(\d\d)(?::\d\d(?:\.\d+)?)?)?"
    r" ?(am|pm|o'? ?clock|uhr|heures?|h(?![a-z]))?(?!\w)"
)
_DAY_PART = re.compile(
    r"(?: horas?| o'? ?clock)? (?:(?:in the|at|this|de la|por la|du|da|de|am|ce|esta) )?([\w'-]+)"
)
_LATE = v.words(
    """afternoon evening tonight tarde soir l'après-midi nachmittag nachmittags abend abends
    mittags mediodía"""
)
_NIGHT = v.words("night noche noite nachts")
_EARLY = v.words("morning mañana madrugada matin manhã morgens früh vormittag vormittags")
_ENDS_THERE = re.compile(
    r"[.!?]?$|[.!?] | (?:today|tomorrow|then|sharp|on \w+day|en punto|em ponto|horas?)\b"
)
_SCORES = v.words("rated rating stands capped limit set is valued")
_CUES = v.words("at las la à às um gegen vers")
_SPOKEN_CUES = _CUES | v.words("for is it's be about around by until say") | {*v.WEEKDAYS}
_ROUND_MINUTES = ("5", "10", "20", "25")


def with_clock_times(text: str) -> str:
    """ "20 past 3", "3 y 20", "3 heures 20" and "halb 4" as 3:20 and 3:30."""
    if "halb " in text:
        text = _GERMAN_HALF.sub(_german_half, text)
    text = _AFTER_HOUR.sub(_after_hour, _BEFORE_HOUR.sub(_before_hour, text))
    return _DASHED.sub(r"\1 – ", text)


def read_time(text: str, start: int, before: list[str]) -> Read | None:
    clock = _CLOCK.match(text, start)
    if clock is None:
        return None
    hour, joint, minute, mark = int(clock[1]), clock[2], int(clock[3] or 0), clock[4]
    if hour > 24 or minute > 59:
        return None
    end = clock.end() if mark else start + len(clock[0].rstrip())
    found = _DAY_PART.match(text, end)
    part = found[1] if found else ""
    # "2 morning flights" counts them, and a lone "mañana" is tomorrow.
    is_adverb = part.endswith("s") or part == "tonight" or (joint and part in _LATE)
    part = part if found and (is_adverb or found.start(1) > end + 1) else ""
    is_late, is_early = mark == "pm" or part in _LATE, mark == "am" or part in _EARLY
    is_span = mark in ("heure", "heures", "h") and not joint and not _is_cued(before, "de", "et")
    if not (is_late or is_early or part in _NIGHT or joint == ":" or (mark and not is_span)):
        is_open = not joint and not _ENDS_THERE.match(text, end)
        if is_open or not _is_cued(before) or not v.MONEY.isdisjoint(before[-2:]):
            return None
        if _is_counted(text, end) or (not joint and not _SCORES.isdisjoint(before[-4:])):
            return None
        if not joint and hour > 12 and before[-1] == "at":
            return None
    if part in _NIGHT and not mark:
        is_late, is_early = 5 < hour < 12, not 5 < hour < 12
    is_early = is_early or (clock[1][0] == "0" and not is_late)
    return "time", _readings(hour, minute, is_early, is_late), end


def as_time(figure: Figure) -> tuple[int, ...]:
    """The times that a bare number would be, were it one: "4", or "4 05"."""
    found = re.fullmatch(r"(\d\d?)(?:[ .]([0-5]\d))?", figure.text)
    if figure.kind != "number" or found is None or int(found[1]) > 24:
        return ()
    is_counted = not v.UNITS.isdisjoint(figure.after[:1])
    return () if is_counted else _readings(int(found[1]), int(found[2] or 0), False, False)


def follows_a_clock_word(figure: Figure) -> bool:
    return _is_cued(figure.before)


def _readings(hour: int, minute: int, is_early: bool, is_late: bool) -> tuple[int, ...]:
    if hour > 12 or hour == 0:
        return ((hour * 60 + minute) % DAY_MINUTES,)
    morning = hour % 12 * 60 + minute
    if is_late == is_early:
        return morning, morning + NOON
    return (morning + NOON * is_late,)


def _is_cued(before: list[str], *others: str) -> bool:
    return bool(before) and (before[-1] in _CUES or before[-1] in others)


def _is_counted(text: str, end: int) -> bool:
    following = "".join(words(text[end : end + 16])[:1])
    return following in v.UNITS or following in v.CURRENCIES or following in v.CENTS


def _lead(said: re.Match[str]) -> list[str]:
    return words(said.string[max(0, said.start() - 24) : said.start()])[-2:]


def _before_hour(said: re.Match[str]) -> str:
    part, way, hour, lead = said["part"], said["way"], int(said["hour"]), _lead(said)
    is_named, is_cued = part in _PARTS, not _SPOKEN_CUES.isdisjoint(lead[-1:])
    if way is None:
        is_clock = part == "dreiviertel" or (part == "half" and is_cued)
    elif way == "of":
        is_clock = part == "quarter" and is_cued
    elif way == "past" or is_named or said["minutes"]:
        is_clock = is_named or int(part) < 30
    else:
        # "10 to 4" is as often opening hours.
        is_plain = way != "to" or is_cued or int(part) > 10
        is_clock = part in (*_ROUND_MINUTES, "15") and is_plain and hour <= 12
        is_clock = is_clock and v.RANGE_OPENERS.isdisjoint(lead[-1:])
    if not is_clock or not 0 < hour <= 24 or _is_counted(said.string, said.end()):
        return said[0]
    minutes, half = _PARTS.get(part) or int(part), said["half"] or ""
    if way in ("past", "after", "nach") or part == "half":
        return _written(hour, minutes) + half
    # A quarter to noon is still morning.
    half = half.translate(str.maketrans("ap", "pa")) if hour == 12 else half
    return _written(hour, -minutes) + half


def _after_hour(said: re.Match[str]) -> str:
    part, way, unit, lead = said["part"], said["way"], said["unit"], _lead(said)
    minutes, hour = _PARTS.get(part) or int(part), int(said["hour"])
    is_cued = not {*_CUES, "as"}.isdisjoint(lead[-1:]) and "entre" not in lead
    if way:
        is_clock = is_cued or (part in _PARTS and "hora" not in (unit or "") and way != "et")
        is_clock = is_clock or bool(unit and "heure" in unit and "entre" not in lead and (
            part in _PARTS or way == "moins"
        ))  # fmt: skip
    else:
        is_clock = bool(unit) and part.isdigit() and (is_cued or not said["minutes"])
    if not is_clock or hour > 24 or minutes > 59 or _is_counted(said.string, said.end()):
        return said[0]
    return _written(hour, -minutes if way in ("menos", "moins") else minutes)


def _german_half(said: re.Match[str]) -> str:
    return _written(int(said[3]), int(said[1] or 0) * (-1 if said[2] == "vor" else 1) - 30)


def _written(hour: int, minutes: int) -> str:
    if minutes < 0:
        hour, minutes = hour - 1 if hour > 1 else 12, minutes + 60
    return f"{hour}:{minutes:02}"
