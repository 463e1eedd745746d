"""A write's date and time."""

import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from supafone_sidecar.core.reflex import DOUBT, SURE, VERY_SURE
from supafone_sidecar.core.today import possible_todays, zone_of
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.core.write_check.heard import Fault, Heard
from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.calendar import (
    Moments,
    date_name,
    day_name,
    time_name,
    weekday_name,
)
from supafone_sidecar.text.figures.dates import DAYS_AHEAD
from supafone_sidecar.text.figures.figure import Figure
from supafone_sidecar.text.words import content_stems, stems, words

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.{0,20})?")
_CLOCK = re.compile(r"([01]?\d|2[0-3])(?::([0-5]\d))?(?::\d\d)? ?([ap]m)?", re.I)
# These keys hold some other moment than the one that is being arranged.
_OTHER_KEYS = v.words(
    """birth birthday birthdate dob created updated timestamp old original previous current from
    expiry expires expiration exp end until out return duration due deadline purchase incident
    accident injury loss last since"""
)
_LOOKS_BACK = re.compile(r"\blast (?!name)|\bago\b|\bpasado\b")
_ASKS_WHEN = re.compile(r"\b(?:when|day|date|time|cuándo|día|fecha|hora)\b")
_DAY_PARTS = stems("morning afternoon evening night tomorrow today next")
_NEAR_DAYS, _NEAR_TURNS, _MOST_WORDS_AFTER = 240, 10, 6


class _Sent(NamedTuple):
    days: set[date]
    times: set[int]
    """Each in every zone that it could fairly be meant in."""
    as_utc: int | None = None
    """The time as written, if it is in UTC and the caller is not."""


def wrong_moments(given: list[tuple[str, str]], heard: Heard) -> Iterator[Fault]:
    own = [(key, value) for key, value in given if _OTHER_KEYS.isdisjoint(key.split())]
    dated = [_dated(value, heard) for _, value in own if _ISO.fullmatch(value)]
    clocks = {minutes for _, value in own if (minutes := _minutes(value)) is not None}
    # Several are a journey or a list, and which was said for which cannot be told.
    if len(dated) > 1 or len(clocks) > 1 or None in dated:
        return
    sent = (dated[0] if dated else None) or _Sent(set(), set())
    times = sent.times or clocks
    if sent.days:
        yield from _past_year(min(sent.days), heard)
    if not heard.is_complete:
        return
    if sent.days:
        yield from _wrong_day(sent.days, heard)
    if times:
        yield from _wrong_time(times, sent.as_utc, heard)


def _dated(value: str, heard: Heard) -> _Sent | None:
    try:
        moment = datetime.fromisoformat(value)
        zone = zone_of(heard.call)
        local = moment.astimezone(zone) if zone and moment.tzinfo else moment
        near = {moment.date() + timedelta(n) for n in (-1, 0, 1)}
    except (ValueError, OverflowError):
        return None
    written, there = (each.hour * 60 + each.minute for each in (moment, local))
    if moment.utcoffset() != timedelta(0):
        return _Sent({moment.date(), local.date()}, {written, there} if written else set())
    # A slot passed back just as a tool gave it is that tool's to interpret.
    if not written or zone is None or value.lower() in heard.on_record:
        return _Sent({moment.date()} if 10 <= moment.hour < 20 else near, set())
    return _Sent({local.date(), moment.date()}, {there}, written)


def _minutes(value: str) -> int | None:
    clock = _CLOCK.fullmatch(value)
    if clock is None or not (clock[3] or (clock[2] and len(clock[1]) == 2)):
        return None
    hour = int(clock[1]) % 12 + 12 * (clock[3].lower() == "pm") if clock[3] else int(clock[1])
    return hour * 60 + int(clock[2] or 0)


def _past_year(day: date, heard: Heard) -> Iterator[Fault]:
    todays = possible_todays(heard.call)
    if not todays or not all(_is_a_year_behind(day, today) for today in todays):
        return
    talk = [heard.moments(turn) for turn in heard.turns]
    is_said = any(str(day.year) in it.text or _LOOKS_BACK.search(it.text) for it in talk)
    if not is_said and str(day) not in heard.on_record:
        today, about = todays[len(todays) // 2], "about " if todays[1:] else ""
        now = f"{about}{date_name(today.month, today.day)}, {today.year}"
        yield Fault("date", f"the date sent is in the past, in {day.year}; today is {now}")


def _is_a_year_behind(day: date, today: date) -> bool:
    """The day and month are soon to come, and only the year is behind."""
    ahead = (day.timetuple().tm_yday - today.timetuple().tm_yday) % 365
    return ahead <= _NEAR_DAYS < (today - day).days


def _wrong_day(days: set[date], heard: Heard) -> Iterator[Fault]:
    todays = possible_todays(heard.call)
    turn = _contradicting(
        heard,
        "day",
        lambda said: said.days or sorted(said.days_ahead - {0}),
        lambda said: any(said.may_name_day(day, todays) for day in days),
    )
    if turn is not None:
        said, day = heard.moments(turn), sorted(days)[len(days) // 2]
        sent = f"{weekday_name(day.weekday())}, {date_name(day.month, day.day)}"
        ahead = sorted({today + timedelta(n) for today in todays for n in said.days_ahead})
        named = [*map(day_name, said.days)] or [date_name(it.month, it.day) for it in ahead]
        if todays[1:] and not said.days:
            named = [DAYS_AHEAD[n] for n in sorted(said.days_ahead)]
        reason = f"the date sent is {sent}, but {_who(turn)} {', '.join(named[:4])}"
        yield Fault("date", reason, (turn.event_id,))


def _wrong_time(times: set[int], as_utc: int | None, heard: Heard) -> Iterator[Fault]:
    sent = time_name(min(times))
    naming = [it for it in heard.turns if as_utc and heard.moments(it).may_name_time(as_utc)]
    if naming and not any(heard.moments(it).may_name_time(min(times)) for it in heard.turns):
        assert as_utc is not None
        reason = f"{time_name(as_utc)} was sent as UTC, which is {sent} for the caller"
        yield Fault("time", reason, (naming[0].event_id,))
        return
    turn = _contradicting(
        heard, "time", lambda said: said.times, lambda said: any(map(said.may_name_time, times))
    )
    if turn is not None:
        named = ", ".join(time_name(*each.numbers) for each in heard.moments(turn).times[:4])
        yield Fault("time", f"the time sent is {sent}, but {_who(turn)} {named}", (turn.event_id,))


def _contradicting(
    heard: Heard,
    kind: str,
    named: Callable[[Moments], list[Figure] | list[int]],
    allows: Callable[[Moments], bool],
) -> Turn | None:
    """The latest turn to settle the day or time, if it settles on another than was sent."""
    for at, turn in enumerate(heard.turns[:_NEAR_TURNS]):
        said, is_caller = heard.moments(turn), turn.speaker == "caller"
        # A caller may move a day or a time without naming it, unless they only agree.
        is_free = is_caller and turn.label("yes") < VERY_SURE
        if allows(said) or said.is_loose(kind, anywhere=is_free):
            return None
        if not named(said):
            continue
        figures = [each for each in named(said) if isinstance(each, Figure)]
        if figures and all(_is_denied(each) for each in figures):
            continue
        is_agreed = at > 0 and heard.turns[at - 1].label("yes") >= SURE
        if not (is_caller or is_agreed or max(map(turn.act, ("slots", "offer", "ask"))) >= SURE):
            continue
        if is_caller and not _is_a_choice(turn, heard, at):
            return None
        # An earlier value stands, as the start of another errand, unless this turn corrects it.
        corrects = is_caller and turn.label("no") >= SURE
        if not corrects and any(allows(heard.moments(it)) for it in heard.turns[at + 1 :]):
            return None
        since = [it for it in heard.turns[:at] if it.speaker == "caller"]
        if any(it.label("no") >= SURE for it in since):
            return None
        # The talk has moved on, and a look-up since may have given the value.
        looked = (use for use in heard.call.ledger.recent(4) if not use.writes and since)
        return None if any(use.seq > since[-1].seq for use in looked) else turn
    return None


def _is_a_choice(turn: Turn, heard: Heard, at: int) -> bool:
    """In "it broke on Sunday" or "I land at three, so come after customs", it is only a remark."""
    said = heard.moments(turn)
    figures = said.days + said.times
    end = max((each.end for each in figures), default=len(said.text))
    if len(words(said.text[end:])) > _MOST_WORDS_AFTER:
        return False
    if max(map(turn.label, ("request", "yes", "no"))) >= DOUBT or "?" in turn.text:
        return True
    before = [heard.moments(it) for it in heard.turns[at + 1 : at + 2] if it.speaker == "agent"]
    is_asked = any(it.days or it.times or _ASKS_WHEN.search(it.text) for it in before)
    own = stems(" ".join([*v.MONTHS, *(each.text for each in figures)]))
    return is_asked or len(content_stems(said.text) - own - _DAY_PARTS) <= 1


def _is_denied(figure: Figure) -> bool:
    return not v.NEGATIONS.isdisjoint(figure.before[-3:] + figure.after[:2])


def _who(turn: Turn) -> str:
    return "the caller said" if turn.speaker == "caller" else "you told the caller"
