"""Durations and times as people type them: `30d`, `1h30m`, `2026-03-01`."""

import re
from datetime import datetime

from supafone_sidecar.schema.errors import ConfigError

_UNITS = {
    spelling: seconds
    for spellings, seconds in (
        ("s sec secs second seconds", 1),
        ("m min mins minute minutes", 60),
        ("h hr hrs hour hours", 3600),
        ("d day days", 86_400),
        ("w week weeks", 604_800),
        ("y year years", 31_536_000),
    )
    for spelling in spellings.split()
}
_PART = re.compile(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([A-Za-z]+) ?")


def duration(given: str) -> float:
    """In seconds. A bare number is refused, and so is `M`: a wrong guess would delete calls."""
    parts = _PART.findall(given)
    is_whole = parts and not _PART.sub("", given).strip()
    if is_whole and all(unit != "M" and unit.lower() in _UNITS for _, unit in parts):
        return sum(float(count) * _UNITS[unit.lower()] for count, unit in parts)
    raise ConfigError(f"{given[:40]!r} is not a duration such as 90s, 15m, 12h, 30d, 2w or 1y")


def moment(given: str, now: float) -> float:
    """Seconds since 1970, from a time ago or an ISO 8601 time. One with no zone is local."""
    try:
        return now - duration(given)
    except ConfigError:
        pass
    try:
        return datetime.fromisoformat(given.strip()).timestamp()
    except (ValueError, OverflowError):
        raise ConfigError(
            f"{given[:40]!r} is neither a time ago, such as 24h, nor a date, such as 2026-03-01"
        ) from None
