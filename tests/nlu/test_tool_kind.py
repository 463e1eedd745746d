"""What outranks a tool's name. How well names are read is scored in `tests/judgment`."""

import pytest

from supafone_sidecar.nlu.tool_kind import kind_of, might_write
from supafone_sidecar.schema.tools import ToolSpec
from tests.support.tools import kind


@pytest.mark.parametrize(
    ("name", "role", "action"),
    [
        ("book_appointment", "write", "book"),
        ("cancel_order", "write", "cancel"),
        ("transfer_to_human", "write", "handoff"),
        ("get_order_details", "read", "any"),
        ("get_payment", "read", "any"),
        ("verify_identity", "check", "verify"),
    ],
)
def test_a_plain_name_gives_the_role_and_the_action(name, role, action):
    found = kind(name)
    assert (found.role, found.action, found.guessed) == (role, action, False)


@pytest.mark.parametrize("verb", ["list", "retrieve", "fetch", "search", "check"])
@pytest.mark.parametrize("noun", ["guest", "booking", "payment", "appointment", "ticket"])
def test_a_query_is_no_write_whatever_it_asks_about(verb, noun):
    assert kind(f"{verb}_{noun}").role != "write"
    assert kind(f"{verb}_{noun}", writes=True).role == "write"


@pytest.mark.parametrize(
    ("name", "description"),
    [
        ("find_and_book", None),
        ("check_in", None),
        ("list_item", "Puts an item up for sale."),
    ],
)
def test_a_write_may_begin_like_a_query(name, description):
    assert kind(name, description=description).role == "write"


def test_hanging_up_is_no_write():
    assert kind("end_call").role == "internal"


def test_the_description_decides_when_the_name_does_not():
    assert kind("fn_17", description="Books a table for the caller.").role == "write"
    assert kind("fn_17", description="Looks up the status of an order.").role == "read"


@pytest.mark.parametrize(
    ("name", "arguments", "writes"),
    [
        ("hotel_book", {"RequestType": "Check"}, False),
        ("hotel_book", {"RequestType": "Book"}, True),
        ("calendar", {"action": "list"}, False),
        ("calendar", {"action": "delete"}, True),
        ("http", {"method": "GET"}, False),
        ("http", {"method": "POST"}, True),
        ("pay_bill", {"method": "check"}, True),
        ("book_table", {"dry_run": True}, False),
        ("book_table", {"dryRun": "false"}, True),
        ("book_table", {"confirm": False}, False),
        ("get_quote", {"action": "cancel"}, False),
        ("book_table", "not an object", True),
    ],
)
def test_an_argument_can_name_the_operation(name, arguments, writes):
    assert (kind(name, arguments).role == "write") is writes


def test_a_declaration_outranks_the_name_but_not_a_rehearsal():
    assert kind("book_table", writes=False).role != "write"
    assert kind("get_slot", writes=True).role == "write"
    assert kind("get_slot", {"dry_run": True}, writes=True).role == "read"


def test_a_tool_that_nothing_describes_counts_as_a_write():
    assert kind("fn_17").role == "write"


@pytest.mark.parametrize(
    ("writes", "role", "guessed"),
    [(None, "write", True), (True, "write", False), (False, "read", False)],
)
def test_with_no_time_to_read_the_name_only_a_declaration_makes_a_read(writes, role, guessed):
    found = kind_of("get_order", {}, ToolSpec(name="get_order", writes=writes), lambda _: None)
    assert (found.role, found.guessed) == (role, guessed)


def test_a_fence_takes_any_tool_for_a_write_unless_it_plainly_reads():
    assert might_write("charge_card", {}, None)
    assert might_write("fn_17", {}, None)
    assert not might_write("get_order_details", {}, None)
