"""The caller's date and time zone: as the call gives them, or by when a live call began."""

import re
from datetime import date, timedelta, timezone
from functools import lru_cache
from zoneinfo import ZoneInfo

from supafone_sidecar.core.state import CallState
from supafone_sidecar.text.figures.dates import year_of
from supafone_sidecar.text.figures.reading import read_figures

_STATED = re.compile(
    r"(?i:\btoday(?:'s date)?|\bcurrent (?:date|time)(?: and time)?)(?: is|:).{6,48}"
)
# From the first place on earth to begin a day to the last, in steps of under a day.
_EVERY_ZONE = [timezone(timedelta(hours=hours)) for hours in (14, 0, -12)]
# Until four in the morning, "tomorrow" may still be counted from the evening before.
_SMALL_HOURS = timedelta(hours=4)
_LONGEST_CALL_SECONDS = 12 * 3600


def possible_todays(call: CallState) -> list[date]:
    """Each date that it may be for the caller. A mistake is one only if it is so on all of them."""
    given = _in_facts(call) or _in_prompt(call)
    return [given] if given else _by_the_clock(call)


def certain_today(call: CallState) -> date | None:
    """For a fence, which takes no date from a prompt: that may have been written days ago."""
    dates = [given] if (given := _in_facts(call)) else _by_the_clock(call)
    return dates[0] if len(dates) == 1 else None


def zone_of(call: CallState) -> ZoneInfo | None:
    try:
        return ZoneInfo(call.facts["timezone"])
    except (KeyError, TypeError, ValueError, OSError):
        return None


def _in_facts(call: CallState) -> date | None:
    try:
        return date.fromisoformat(str(call.facts["today"])[:10])
    except (KeyError, TypeError, ValueError):
        return None


def _in_prompt(call: CallState) -> date | None:
    stated = _STATED.search(call.instructions or "")
    return _whole_date(stated[0]) if stated else None


def _by_the_clock(call: CallState) -> list[date]:
    if call.began is None:
        return []
    zones = [zone] if (zone := zone_of(call)) else _EVERY_ZONE
    now = call.began + timedelta(seconds=min(call.now, _LONGEST_CALL_SECONDS))
    moments = call.began - _SMALL_HOURS, now
    return sorted({moment.astimezone(each).date() for moment in moments for each in zones})


@lru_cache(maxsize=64)
def _whole_date(text: str) -> date | None:
    dates = [each for each in read_figures(text)[0] if each.kind == "date"]
    if not dates or len(dates[0].values) > 1:
        return None
    try:
        return date(year_of(dates[0].text) or 0, *divmod(dates[0].numbers[0], 100))
    except ValueError:
        return None
