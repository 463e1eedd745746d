"""A fence must tell a new write from a repeat, whatever types a wrapped tool takes."""

import enum
from dataclasses import dataclass
from pathlib import PurePath
from types import MappingProxyType

import pytest

from supafone_sidecar import supercharge

Day = enum.Enum("Day", {"Monday": "Monday", "Friday": "Friday"})


@dataclass
class Slot:
    day: str


class Plain:
    def __init__(self, day):
        self.day, self.key = day, "very-private"


class Slotted:
    __slots__ = ("day",)

    def __init__(self, day):
        self.day = day


def named(slot):
    return {"status": "confirmed"}


def starred(*slots):
    return {"status": "confirmed"}


@pytest.mark.parametrize(
    "make",
    [Slot, Day, Plain, Slotted, PurePath, lambda d: {d}, lambda d: MappingProxyType({"day": d})],
)
@pytest.mark.parametrize(("function", "first"), [(named, ()), (starred, ("Ann",))])
async def test_another_write_runs_and_a_repeat_is_refused(make, function, first):
    async with supercharge(audit=None, tools=[{"name": "book", "fence": {}}]) as brain:
        call = brain.attach(call_id="c1")
        book = call.tool(function, name="book")
        results = [book(*first, make(day)) for day in ("Monday", "Friday", "Friday")]
        assert [result.get("status") for result in results] == ["confirmed", "confirmed", None]
        assert "very-private" not in repr(call.live.core.state.ledger.uses)


async def test_the_object_that_a_method_belongs_to_is_no_argument():
    async with supercharge(audit=None) as brain:
        call = brain.attach(call_id="c1")

        @dataclass
        class Desk:
            key: str = "very-private"

            @call.tool
            def book(self, day):
                return {"status": "confirmed"}

        Desk().book("Monday")
        assert call.live.core.state.ledger.uses[0].arguments == {"day": "Monday"}
