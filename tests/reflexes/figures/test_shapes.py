"""Results in shapes that other businesses use, and when the right value may be spoken."""

import pytest

from supafone_sidecar.reflexes.figures.sheet import Sheet
from tests.reflexes.figures.test_value_mismatch import HOTELS, VISIT, after, raised
from tests.support.calls import agent, caller, tool_result


@pytest.mark.parametrize(
    ("result", "right", "wrong"),
    [
        ({"totalPence": 1850}, "£18.50", "£15.80"),
        ({"cost_micros": 7_250_000}, "$7.25", "$7.52"),
        ({"price": {"units": "31", "nanos": 750_000_000}}, "$31.75", "$13.75"),
        ({"charge": {"amount": 6420}}, "$64.20", "$46.20"),
        ({"recent_charges": [{"amount": 64}]}, "$64", "$46"),
        ({"due_date": "20270214"}, "February 14", "February 4"),
        ({"due": {"year": 2027, "month": 2, "day": 14}}, "February 14", "February 4"),
        ([["item", "price"], ["Kettle", "38.20"]], "$38.20", "$83.20"),
        ({"visit": "Fri 6 Nov, 8.45am"}, "8:45 am", "8:15 am"),
        ({"slot": {"hour": 16, "minute": 5}}, "4:05 pm", "4:50 pm"),
    ],
)
def test_a_figure_is_read_in_its_own_unit_and_shape(result, right, wrong):
    assert raised(after(result), agent(f"It is {right}.")) == []
    (record,) = raised(after(result), agent(f"It is {wrong}."))
    assert right in record.candidate.tactical_directive


def told(call, said):
    (record,) = raised(call, agent(said))
    return record.candidate.tactical_directive


def test_among_many_items_only_a_plain_slip_is_given_a_right_value():
    order = {
        "lines": [{"name": "Desk lamp", "price": 212}, {"name": "Bookcase", "price": 347}],
        "payments": [{"amount": 100}, {"amount": 459}],
        "store_credit": 905,
    }
    assert "on record is $347" in told(after(order), "The bookcase has a price of $374.")
    assert "on record is" not in told(after(order), "The bookcase has a price of $683.")


def test_a_balance_is_not_given_as_the_right_amount_to_send():
    call = after({"account_balance": 5151})
    call.play(agent("You have $5,151."), caller("Send some to my sister."))
    assert "on record is" not in told(call, "I will send $1,683 from your account.")


def test_a_packed_sheet_gives_back_what_was_read():
    result = {**HOTELS, **VISIT, "card": "[card]"}
    read = Sheet(result, "e3", 2, 500)
    kept = Sheet.unpack(Sheet(result, "e3", 0).packed(), "e3", 2, 500)
    assert (kept.figures, kept.names, kept.hidden) == (read.figures, read.names, read.hidden)
    assert len(read.figures) > 5


def test_a_result_that_is_replaced_is_read_again():
    call = after({"total": 52})
    assert "$52" in told(call, "That's $25.")
    call.play(tool_result("get_details", {"total": 78}))
    assert "$78" in told(call, "That's $87.")
