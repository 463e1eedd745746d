"""Masking neither hides a finding, nor causes one, nor changes what a fence allows."""

import pytest

from supafone_sidecar import supercharge
from tests.support.calls import agent, caller, numbered, tool_call, tool_result

TAKE_A_CARD = [
    agent("What's your card number?"),
    caller("4539 1488 0343 6467"),
    agent("And the security code?"),
    caller("737"),
]
RECEIPT = {"status": "succeeded", "total": "$450", "confirmation_number": "778812"}


async def mismatches(*events):
    async with supercharge(None, audit=None) as brain:
        results = [await brain.observe(event) for event in numbered(list(events))]
    found = [name for result in results for record in result.records for name in record.findings]
    return [name for name in found if name == "value_mismatch"]


@pytest.mark.parametrize(
    "hidden", [{}, {"card_number": "4539148803436467"}, {"date_of_birth": "1985-03-04"}]
)
@pytest.mark.parametrize(
    ("said", "found"),
    [
        ("That comes to 540.", ["value_mismatch"]),
        ("Your confirmation number is 778821.", ["value_mismatch"]),
        ("Your confirmation number is 190355.", ["value_mismatch"]),
        ("That comes to 450. Your confirmation number is 778812.", []),
    ],
)
async def test_a_wrong_figure_is_found_after_a_card_was_taken(said, found, hidden):
    charge = tool_call("charge_card"), tool_result("charge_card", RECEIPT | hidden)
    assert await mismatches(*TAKE_A_CARD, *charge, agent(said)) == found


@pytest.mark.parametrize(
    ("said", "found"),
    [
        ("I have your date of birth as March 4th.", []),
        ("I have you down as March 4, 1985.", []),
        ("Your birthday is coming up on March 4th.", []),
        ("Your appointment is on March 12th.", ["value_mismatch"]),
    ],
)
async def test_a_date_of_birth_is_not_held_against_another_date(said, found):
    record = {"date_of_birth": "1985-03-04", "appointment_date": "2027-03-11"}
    look_up = tool_call("get_patient"), tool_result("get_patient", record)
    assert await mismatches(*look_up, agent(said)) == found


async def runs(fence, turns, *uses):
    """The uses that the fence lets through."""
    ran = []

    async def update_record(**arguments):
        ran.append(arguments)
        return {"status": "succeeded"}

    tools = [{"name": "update_record", "writes": True, "fence": fence}]
    async with supercharge(None, audit=None, tools=tools) as brain:
        for event in numbered(turns):
            await brain.observe(event)
        for arguments in uses:
            await brain.tool(update_record, "c1")(**arguments)
    return ran


@pytest.mark.parametrize(
    ("put", "key", "agreed", "other"),
    [
        ("your date of birth to March 4th, 1985", "dob", "1985-03-04", "1985-04-03"),
        ("your date of birth to March 4th, 1985", "new_value", "1985-03-04", "1958-03-04"),
        ("the date of birth to the fourth of March", "dob", "1985-03-04", "1985-03-05"),
        ("Ana's record to June 2, 2023", "dob", "2023-06-02", "2023-06-03"),
        ("your account number to 5512 0934 77", "account_number", "5512093477", "5521093477"),
        (
            "it to GB82 WEST 1234 5698 7654 32",
            "iban",
            "GB82WEST12345698765432",
            "DE89370400440532013000",
        ),
    ],
)
async def test_confirm_allows_the_masked_value_that_was_agreed_and_no_other(
    put, key, agreed, other
):
    turns = [agent(f"Shall I update {put}?"), caller("Yes.")]
    assert await runs({"confirm": True}, turns, {key: other}, {key: agreed}) == [{key: agreed}]


async def test_once_tells_two_dates_of_birth_apart():
    first, second = {"dob": "1985-03-04"}, {"dob": "1987-11-20"}
    turns = [caller("I was born on March 4, 1985.")]
    assert await runs({"once": True}, turns, first, second, first, second) == [first, second]
