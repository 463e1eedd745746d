"""Amounts of money and times of day in speech, and whether they are the true ones."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from text_to_num import alpha2digit

_NUMBER = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?"
_MONEY = re.compile(
    rf"(?:[$€£]|\b(?:usd|eur|gbp)) ?(?P<after>{_NUMBER})"
    rf"|(?P<before>{_NUMBER}) ?(?:dollars?|euros?|pounds?|usd|eur|gbp|bucks)\b"
    r"(?:,? (?:and )?(?P<cents>\d\d?) (?:cents?|pence))?"
    r"|(?<![\d.:$€£])(?P<bare>\d+\.\d\d)\b(?! ?[ap]\.?m\b)"
)
_TIME = re.compile(
    r"\b(?P<hour>\d\d?)(?:(?:[:. ](?P<minute>[0-5]\d))? ?(?:(?P<half>[ap])\.?m\b|o'clock)"
    r"|:(?P<plain>[0-5]\d)\b)|\b(?P<noon>noon|midday|midnight)\b"
)
_PAST = re.compile(r"\b(?P<part>half past|(?:a )?quarter (?:past|to)) (?P<hour>\d\d?)\b")
_UNITLESS = re.compile(r"(?<![\w.,:$€£])\d+(?: \d\d){0,2}(?![\w:%]|[.,]\d| ?[ap]\.?m\b)")
_AFTER_CLOCK_WORD = re.compile(r"\b(?:at|until|till|by|for|is|it's) $")
_HALF_DAY = 12 * 60


@dataclass(frozen=True, slots=True)
class Figure:
    kind: Literal["money", "time"]
    values: frozenset[int]
    """Cents, or minutes after midnight. A time with no am or pm has two."""
    start: int = 0

    def matches(self, other: "Figure") -> bool:
        return self.kind == other.kind and not self.values.isdisjoint(other.values)


def in_digits(text: str) -> str:
    text = str(alpha2digit(text.lower().replace("’", "'"), "en", threshold=0))
    return _PAST.sub(_on_the_clock, text)


def figures_in(text: str) -> list[Figure]:
    """`start` counts in `in_digits(text)`."""
    text = in_digits(text)
    return [*map(_money, _MONEY.finditer(text)), *map(_time, _TIME.finditer(text))]


def unitless_in(text: str) -> Iterator[Figure]:
    """What "one ninety-nine" or "at eleven" could mean. It counts only beside a known figure."""
    text = in_digits(text)
    for found in _UNITLESS.finditer(text):
        parts = found.group().split()
        amounts = {_cents("".join(parts))}
        if len(parts) > 1:
            amounts.add(_cents("".join(parts[:-1]) + "." + parts[-1]))
        yield Figure("money", frozenset(amounts), found.start())
        is_time = len(parts) > 1 or _AFTER_CLOCK_WORD.search(text[: found.start()][-8:])
        if is_time and (clock := _TIME.fullmatch(":".join([*parts, "00"][:2]))):
            yield Figure("time", _time(clock).values, found.start())


def amounts_in(texts: Iterable[str]) -> Iterator[Figure]:
    """Every number read as money, since tools give amounts with no currency."""
    for text in texts:
        for number in re.findall(_NUMBER, text):
            yield Figure("money", frozenset({_cents(number)}))


def worked_out(known: Iterable[Figure]) -> Iterator[Figure]:
    """Differences of known amounts: "that is $12 more" is arithmetic, not a misquote."""
    amounts = {value for figure in known if figure.kind == "money" for value in figure.values}
    for one, other in itertools.combinations(amounts, 2):
        yield Figure("money", frozenset({abs(one - other)}))


def _on_the_clock(found: re.Match[str]) -> str:
    hour = int(found["hour"])
    if found["part"].endswith("to"):
        return f"{(hour - 2) % 12 + 1}:45"
    return f"{hour}:{30 if found['part'] == 'half past' else 15}"


def _cents(number: str) -> int:
    return round(float(number.replace(",", "")[:20]) * 100)


def _money(found: re.Match[str]) -> Figure:
    cents = _cents(found["after"] or found["before"] or found["bare"]) + int(found["cents"] or 0)
    return Figure("money", frozenset({cents}), found.start())


def _time(found: re.Match[str]) -> Figure:
    if found["noon"]:
        values = {0 if found["noon"] == "midnight" else _HALF_DAY}
    else:
        hour = int(found["hour"])
        morning = hour % 12 * 60 + int(found["minute"] or found["plain"] or 0)
        if found["half"] or hour > 12:
            values = {morning + _HALF_DAY * (found["half"] == "p" or hour > 12)}
        else:
            values = {morning, morning + _HALF_DAY}
    return Figure("time", frozenset(values), found.start())
