"""95% intervals for a rate, and for the change in a rate between two arms of the same calls."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

_Z = 1.959964


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def rate(hits: float, total: float) -> Estimate:
    """Wilson's score interval, which stays honest at none and at all."""
    share, spread = hits / total, _Z**2 / total
    centre = (share + spread / 2) / (1 + spread)
    half = _Z * math.sqrt(share * (1 - share) / total + spread / (4 * total)) / (1 + spread)
    return Estimate(share, max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half)))


def effective_size(values: Sequence[int], scripts: Sequence[str]) -> float:
    """How many independent calls these are worth, when some are replays of one script."""
    total, mean = len(values), sum(values) / len(values)
    residuals: dict[str, float] = defaultdict(float)
    for script, value in zip(scripts, values, strict=True):
        residuals[script] += value - mean
    together = sum(residual**2 for residual in residuals.values())
    apart = sum((value - mean) ** 2 for value in values)
    if len(residuals) == total or apart == 0 or len(residuals) == 1:
        return len(residuals)
    return total / max(1.0, together / apart)


def clustered_rate(hits: Sequence[bool], scripts: Sequence[str]) -> Estimate:
    size = effective_size(hits, scripts)
    return rate(sum(hits) / len(hits) * size, size)


def paired_change(
    before: Sequence[bool], after: Sequence[bool], scripts: Sequence[str]
) -> Estimate:
    """Tango's score interval for `after` minus `before`. Only calls that differ move it."""
    changes = [int(new) - int(old) for old, new in zip(before, after, strict=True)]
    size = effective_size(changes, scripts)
    gained, lost = (changes.count(way) / len(changes) * size for way in (1, -1))
    value = sum(changes) / len(changes)

    def is_plausible(change: float) -> bool:
        slope = -gained - lost + (2 * size - gained + lost) * change
        root = math.sqrt(max(0.0, slope**2 + 8 * size * lost * change * (1 - change)))
        variance = size * ((root - slope) / (2 * size) + change * (1 - change))
        return (gained - lost - size * change) ** 2 <= _Z**2 * variance

    def bound(outside: float) -> float:
        inside = value
        for _ in range(40):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if is_plausible(middle) else (inside, middle)
        return inside

    return Estimate(value, bound(-1.0), bound(1.0))
