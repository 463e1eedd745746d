from tests.support.calls import Played, tool_call, tool_result


def uses(*events):
    played = Played()
    played.play(*events)
    return played.call.state.ledger.uses


def test_a_call_is_pending_until_its_result_and_a_later_result_replaces_it():
    events = [
        tool_call("book_table"),
        tool_result("book_table", {"status": "queued"}),
        tool_result("book_table", {"status": "confirmed"}),
    ]
    states = [uses(*events[:count])[0].state for count in (1, 2, 3)]
    assert states == ["pending", "unknown", "succeeded"]


def test_a_result_that_overtakes_its_call_is_judged_again_by_the_arguments():
    (use,) = uses(
        tool_result("calendar", {"status": "cancelled"}),
        tool_call("calendar", arguments={"action": "get"}),
    )
    assert (use.writes, use.state) == (False, "succeeded")


def test_a_stated_outcome_survives_the_late_call():
    (use,) = uses(tool_result("book_table", "fine", ok=False), tool_call("book_table"))
    assert use.state == "failed"


def test_the_first_declaration_stands():
    start = {"type": "call_start", "tools": [{"name": "book_table", "writes": False}]}
    again = {"type": "call_start", "tools": [{"name": "book_table", "writes": True}]}
    assert not uses(start, again, tool_call("book_table"))[0].writes
