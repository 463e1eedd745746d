"""A figure as somebody said it, one as a tool gave it, and a disagreement between the two."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["amount", "time", "date", "weekday", "phone", "code", "percent", "number"]
Value = int | str
"""Hundredths for an amount, a percent or a number, minutes of the day, month * 100 + day (month 0
when it was not said), Monday as 0, and bare characters for a phone number or a code."""
Read = tuple[Kind, tuple[Value, ...], int]
"""A figure's kind, its readings, and where it ends."""


@dataclass(slots=True)
class Figure:
    kind: Kind
    values: tuple[Value, ...]
    """Every way to read it: "four nineteen" is 419 or 4.19."""
    text: str
    before: list[str]
    """The words that lead up to it in its sentence."""
    after: list[str]
    unit: str = ""
    """An amount's currency, as it was said."""
    start: int = 0
    end: int = 0
    span: Literal["", "from", "to"] = ""
    """Which end of a range it is."""
    other_end: tuple[Value, ...] = ()

    @property
    def numbers(self) -> list[int]:
        return [value for value in self.values if isinstance(value, int)]


@dataclass(slots=True)
class Given:
    kind: Kind
    value: Value
    text: str
    field: str
    """The words of the keys above it."""
    row: int
    """The same for the figures of one object."""
    source: str
    """The id of the event that gave it."""
    age: int
    """How many turns the caller has had since."""
    zoned: bool = False
    """A moment in UTC, which the agent may rightly put into local time."""


@dataclass(slots=True)
class Mismatch:
    said: Figure
    right: Given
    confidence: float
    is_only: bool
    """The record gives `right` for this very thing, so the agent and the caller may hear it."""
    right_end: Given | None = None
    """Where `right` begins a range."""


def slips(said: str, given: str, most: int) -> int:
    """Edits between two short strings, a swap counting as one; `most + 1` for any more."""
    if abs(len(said) - len(given)) > most:
        return most + 1
    start = 0
    while start < len(said) and start < len(given) and said[start] == given[start]:
        start += 1
    said, given = said[start:], given[start:]
    if not said or not given:
        return len(said) + len(given)
    if most == 0:
        return 1
    rests = [(said[1:], given[1:]), (said[1:], given), (said, given[1:])]
    if said[:2] == given[1::-1]:
        rests.append((said[2:], given[2:]))
    return 1 + min(slips(one, other, most - 1) for one, other in rests)
