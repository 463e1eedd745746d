"""Figures that the agent names in its own business's words."""

import pytest

from tests.reflexes.figures.test_value_mismatch import after, raised
from tests.support.calls import agent, caller

LINES = {"lines": [{"label": "plan", "amount": 70}, {"label": "late fee", "amount": 17}]}


@pytest.mark.parametrize(
    ("tool", "result", "said", "wrong", "right"),
    [
        ("create_job", {"job": {"number": "JB2094"}}, "Your job number is {}.", "JB7731", "JB2094"),
        ("get_ride", {"plate": "TRB7150"}, "The plate is {}.", "KLM4829", "TRB7150"),
        ("pay_bill", {"payment_id": "P83977"}, "Confirmation number {}.", "P55102", "P83977"),
        ("get_card", {"limit": 3200, "fee": 5}, "Your limit is {}.", "$4,000", "$3,200"),
        ("get_bill", LINES, "A late fee of {} was applied.", "$12.50", "$17"),
        ("get_order", {"created": "2026-03-11"}, "It was placed on {}.", "March 4", "March 11"),
        ("order_card", {"eta": "2026-05-20"}, "It should arrive by {}.", "May 12", "May 20"),
    ],
)
def test_a_named_figure_is_held_against_its_field(tool, result, said, wrong, right):
    assert raised(after(result, name=tool), agent(said.format(wrong)))
    assert not raised(after(result, name=tool), agent(said.format(right)))


def test_a_named_date_stays_checked_later_in_the_call():
    call = after({"contract_end": "2026-11-30"})
    for _ in range(4):
        call.play(agent("Go on."), caller("Hm, okay."))
    assert raised(call, agent("Your contract ends on December 31."))


def test_the_gap_between_two_prices_needs_no_announcing():
    lamps = {"items": [{"price": price} for price in (48.2, 91.35, 53.7, 44.1, 12.95)]}
    assert not raised(after(lamps), agent("That's $5.50 charged to your card."))
    assert raised(after(lamps), agent("That's $53.20 charged to your card."))
