import pytest

from tests.support.calls import Played, caller, tool_call, tool_result

SLOT = {"day": "Tuesday", "party": 2}
FIRST, DONE = tool_call("book_table", "t1", SLOT), tool_result("book_table", {"success": True})
AGAIN = tool_call("book_table", "t9", SLOT)


def is_duplicate(*events):
    return "duplicate_write" in Played().findings(*events)


def test_the_steer_surfaces_the_result_that_was_lost():
    (record,) = Played().play(FIRST, DONE, {"type": "interruption"}, AGAIN)
    assert (record.findings, record.evidence[:2]) == (["duplicate_write"], ["e1", "e2"])
    assert record.directive.surface_facts == ["The booking succeeded."]


@pytest.mark.parametrize("result", [[], [tool_result("book_table", {"status": "queued"})]])
def test_a_first_attempt_that_may_yet_succeed_counts(result):
    assert is_duplicate(FIRST, *result, AGAIN)


def test_spelling_and_request_ids_do_not_make_it_another_write():
    respelled = {"party": "2", "day": "tuesday ", "note": None, "request_id": "r2"}
    assert is_duplicate(FIRST, DONE, tool_call("book_table", "t2", respelled))


@pytest.mark.parametrize(
    "events",
    [
        [FIRST, tool_result("book_table", {"error": "down"}), AGAIN],
        [FIRST, DONE, tool_call("book_table", "t2", {**SLOT, "day": "Friday"})],
        [FIRST, DONE, caller("Book another one just like it."), AGAIN],
        [FIRST, DONE, tool_call("cancel_table", "t2"), tool_result(None, True, "t2"), AGAIN],
        [
            *(tool_call("cancel_voucher"), tool_result(None, True)),
            *(tool_call("redeem_voucher", "t2"), tool_result(None, True, "t2")),
            tool_call("cancel_voucher", "t3"),
        ],
        [FIRST, FIRST],
        [tool_call("get_menu"), tool_result("get_menu", "soup"), tool_call("get_menu", "t2")],
    ],
)
def test_a_retry_a_new_request_or_a_read_is_no_duplicate(events):
    assert not is_duplicate(*events)


@pytest.mark.parametrize(
    ("tools", "is_repeated"),
    [
        (["suspend_line", "suspend_line"], True),
        (["suspend_line", "resume_line", "suspend_line"], False),
        (["toggle_roaming", "toggle_roaming"], False),
    ],
)
def test_a_write_that_was_undone_may_be_sent_again(tools, is_repeated):
    uses = (
        (tool_call(name, f"t{n}"), tool_result(name, True, f"t{n}")) for n, name in enumerate(tools)
    )
    assert is_duplicate(*(event for use in uses for event in use)) == is_repeated


def test_a_write_that_follows_its_own_failure_is_a_retry_whatever_came_before():
    played = Played()
    played.play(FIRST, DONE, AGAIN, tool_result("book_table", {"error": "down"}, "t9"))
    assert "duplicate_write" not in played.findings(tool_call("book_table", "t3", SLOT))
