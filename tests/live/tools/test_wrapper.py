import asyncio
import inspect
import json

import pytest

from supafone_sidecar import supercharge
from tests.live.test_brain import Agent
from tests.support.calls import agent


async def test_the_steer_rides_in_the_result_and_is_not_also_injected():
    async def book(day: str, hour: int = 3):
        """Book a slot."""
        return {"error": "slot taken"}

    mine = Agent()
    async with supercharge(mine, audit=None) as brain:
        wrapped = brain.tool(book, call_id="c1")
        result = await wrapped("Tuesday")
        await brain.settle()
        (record,) = await brain.records("c1")
        assert brain.calls.core("c1").state.ledger.uses[0].arguments == {"day": "Tuesday"}
    assert result["error"] == "slot taken"
    assert record.directive.tactical_directive in result["supervisor_note"]
    assert (record.delivery, mine.steers) == ("sent", [])
    assert (inspect.signature(wrapped), wrapped.__doc__) == (inspect.signature(book), book.__doc__)


async def test_a_good_result_comes_back_untouched_and_confirms_the_claim():
    booked = {"status": "confirmed"}
    async with supercharge(audit=None) as brain:
        assert brain.tool(lambda: booked, call_id="c1", name="book_table")() is booked
        result = await brain.observe({"call_id": "c1", **agent("Your table is booked.")})
    assert result.records == []


@pytest.mark.parametrize("where", ["loop", "thread"])
@pytest.mark.parametrize("transform", [None, lambda directive, *_: directive])
async def test_a_synchronous_tool_stays_synchronous(where, transform):
    async with supercharge(audit=None, directive_transform=transform) as brain:
        book = brain.tool(lambda: '{"success": false}', call_id="c1", name="book_table")
        result = book() if where == "loop" else await asyncio.to_thread(book)
    assert set(json.loads(result)) == {"success", "supervisor_note"}


def test_it_works_with_no_loop_at_all():
    brain = supercharge(audit=None)
    result = brain.tool(lambda: "Error: no seats", call_id="c1", name="book_seat")()
    assert result.startswith("Error: no seats\n\nNote (do not read aloud)")
    asyncio.run(brain.aclose())


async def test_an_exception_is_raised_as_it_was_and_the_steer_goes_by_the_link():
    async def charge_card():
        raise PermissionError("declined")

    mine = Agent()
    async with supercharge(mine, audit=None) as brain:
        with pytest.raises(PermissionError):
            await brain.tool(charge_card, call_id="c1")()
        assert len(mine.steers) == 1


async def test_the_tool_still_runs_when_the_sidecar_is_closed():
    async with supercharge(audit=None) as brain:
        book = brain.tool(lambda: "done", call_id="c1", name="book")
    assert book() == "done"


async def test_a_fenced_write_runs_once_from_many_threads(tmp_path):
    charges = []
    tools = {"name": "charge_card", "fence": {}}
    async with supercharge(audit=tmp_path / "calls.db", tools=tools) as brain:
        charge = brain.tool(
            lambda amount: charges.append(amount) or "paid", "c1", name="charge_card"
        )
        await asyncio.gather(*(asyncio.to_thread(charge, 5) for _ in range(6)))
    assert charges == [5]


async def test_a_write_whose_connection_broke_may_have_gone_through():
    async def charge_card():
        raise ConnectionResetError

    async with supercharge(audit=None) as brain:
        with pytest.raises(ConnectionResetError):
            await brain.tool(charge_card, call_id="c1")()
        assert brain.calls.core("c1").state.ledger.uses[0].state == "unknown"
