"""The caller's date and time zone, where the call gives them."""

import re
from datetime import date
from functools import lru_cache
from zoneinfo import ZoneInfo

from supafone_sidecar.core.state import CallState
from supafone_sidecar.text.figures.dates import year_of
from supafone_sidecar.text.figures.reading import read_figures

_STATED = re.compile(
    r"(?i:\btoday(?:'s date)?|\bcurrent (?:date|time)(?: and time)?)(?: is|:).{6,48}"
)


def today_of(call: CallState) -> date | None:
    """From `facts.today`, or else a whole date that the prompt gives as today's."""
    try:
        return date.fromisoformat(str(call.facts["today"])[:10])
    except (KeyError, TypeError, ValueError):
        stated = _STATED.search(call.instructions or "")
        return _whole_date(stated[0]) if stated else None


def zone_of(call: CallState) -> ZoneInfo | None:
    try:
        return ZoneInfo(call.facts["timezone"])
    except (KeyError, TypeError, ValueError, OSError):
        return None


@lru_cache(maxsize=64)
def _whole_date(text: str) -> date | None:
    dates = [each for each in read_figures(text)[0] if each.kind == "date"]
    if not dates or len(dates[0].values) > 1:
        return None
    try:
        return date(year_of(dates[0].text) or 0, *divmod(dates[0].numbers[0], 100))
    except ValueError:
        return None
