import pytest

from supafone_sidecar.core.tool_kind import is_write, kind_of
from supafone_sidecar.schema.tools import ToolSpec

WRITES = {
    "book": """book_appointment BookTable restaurant_book calendar.events.create reserveRoom
        schedule-visit find_and_book_slot place_order create_booking confirm_reservation
        reservar_mesa termin_buchen mcp__shop__buy_item""",
    "change": "update_address reschedule order_update set_status check_in_passenger resetPassword",
    "cancel": "cancel_order cancelPendingOrder delete_event freeze_card annuler_commande",
    "pay": "make_payment TransferMoney charge_card send_money process_payment",
    "refund": "issue_refund refund_order create_refund return_delivered_order_items",
    "send": "send_sms send_payment_link email_receipt",
    "handoff": "transfer_to_human transferCall escalate",
    "record": "bank_fraud_report submit_claim add_note create_lead log_call",
}
READS = """get_order_details check_availability searchFlights order_status list_bookings lookup_user
    find_user_id_by_email bank_balance weather calculate think get_cancellation_policy
    booking_lookup verify_identity confirm_availability available_slots refund_eligibility end_call
    buscar_vuelos get_schedule can_cancel"""


@pytest.mark.parametrize(
    ("name", "action"), [(name, action) for action, each in WRITES.items() for name in each.split()]
)
def test_a_name_says_what_a_write_does(name, action):
    kind = kind_of(name, {}, None)
    assert (kind.writes, kind.action) == (True, action)


@pytest.mark.parametrize("name", READS.split())
def test_a_name_says_that_a_tool_reads(name):
    assert not is_write(name, {}, None)


@pytest.mark.parametrize(
    ("name", "description", "writes"),
    [
        ("fn_17", "Books a table for the caller.", True),
        ("fn_17", "Use this to look up an order.", False),
        ("fn_17", "Returns the opening hours.", False),
        ("GetTickets", "Reserve tickets for a journey", True),
        ("get_order", "Order details by id", False),
        ("get_quote", "Create a quote for a booking", False),
        ("schedule", "Show the doctor's schedule", False),
    ],
)
def test_the_description_decides_when_the_name_does_not(name, description, writes):
    assert is_write(name, {}, ToolSpec(name=name, description=description)) is writes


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
        ("get_ride", {"destination": "the airport"}, True),
        ("get_ride", {"ride_id": "r1"}, False),
        ("book_table", "not an object", True),
    ],
)
def test_an_argument_can_name_the_operation(name, arguments, writes):
    assert is_write(name, arguments, None) is writes


def test_a_declaration_outranks_the_name_but_not_a_rehearsal():
    assert not is_write("book_table", {}, ToolSpec(name="book_table", writes=False))
    declared = ToolSpec(name="get_slot", writes=True)
    assert is_write("get_slot", {}, declared)
    assert not is_write("get_slot", {"dry_run": True}, declared)


def test_a_tool_that_nothing_describes_is_guessed_to_write():
    kind = kind_of("fn_17", {}, None)
    assert (kind.writes, kind.guessed) == (True, True)
