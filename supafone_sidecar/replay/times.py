"""The times beside a recording's turns, as each event's `ts`."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import Any

from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.events import epoch_seconds

_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[AaPp]\.?[Mm]\b\.?)?"
_DAY = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}"
TIME = rf"(?:{_DAY}(?:T|,? ))?{_CLOCK}(?:Z| UTC|[+-]\d\d:?\d\d(?![:\d]))?|\d+(?:[.,]\d+)?s\b"
"""A time as it is written in text."""

_ON_THE_CLOCK = re.compile(rf"(?P<day>.*\d.*[ T])??(?P<clock>{_CLOCK})(?:Z| ?[A-Z]{{3,4}})?")
EPOCH = 1e9
"""No call lasts this many seconds, so a larger number is a date."""
_NO_TIME = ("", "-", "nan", "n/a", "na", "null", "none")
_HOUR, _DAY_SECONDS = 3600, 86_400
# Nobody takes this many seconds over a usual turn, so such numbers are milliseconds.
_LONGEST_USUAL_TURN = 250


def call_times(given: Sequence[Any], in_milliseconds: bool = False) -> list[float | None]:
    """Seconds into the call, or since 1970 where the recording has dates."""
    times = [_seconds(each) for each in given]
    known = [time for time in times if time is not None]
    if not known or known[0] >= EPOCH:
        return [time and (time / 1000 if time >= 100 * EPOCH else time) for time in times]
    if any(isinstance(each, str) and ":" in each for each in given):
        # A time of day counts from the first turn, also across midnight.
        start = known[0] if known[0] >= _HOUR else 0
        return [None if time is None else _since(start, time) for time in times]
    gaps = [later - earlier for earlier, later in pairwise(known) if later > earlier]
    if in_milliseconds or (gaps and median(gaps) > _LONGEST_USUAL_TURN):
        return [time and time / 1000 for time in times]
    return times


def _since(start: float, time: float) -> float:
    return max(0.0, round(time - start + _DAY_SECONDS * (start - time > _DAY_SECONDS / 2), 3))


def _seconds(given: Any) -> float | None:
    text = "" if given is None else " ".join(str(given).split())
    if text.lower() in _NO_TIME:
        return None
    if re.fullmatch(r"\d+(?:[.,]\d+)?(?:[eE][-+]?\d\d?)? ?s?", text):
        return float(text.removesuffix("s").replace(",", "."))
    try:
        return epoch_seconds(text.removesuffix(" UTC"))
    except ValueError:
        # 3/4/2026 is two dates, but only the time between turns matters.
        found = _ON_THE_CLOCK.fullmatch(text[:60])
    if not found:
        raise EventError(f"{text[:40]!r} is not a time; give seconds, 1:02:03 or ISO 8601")
    clock = found["clock"].lower()
    half = re.search("[ap]", clock)
    parts = [float(x) for x in clock.rstrip(" apm.").replace(",", ".").split(":")]
    if len(parts) == 2:
        parts = [*parts, 0] if half or found["day"] else [0, *parts]
    hours = parts[0] % 12 + 12 * (half[0] == "p") if half else parts[0]
    return hours * _HOUR + parts[1] * 60 + parts[2]
