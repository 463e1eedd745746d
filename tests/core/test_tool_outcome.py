import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from supafone_sidecar.core.tool_kind import kind_of
from supafone_sidecar.core.tool_outcome import explanation, judge_result
from supafone_sidecar.schema.tools import ToolSpec

FAILED = [
    {"resourceType": "OperationOutcome", "issue": [{"severity": "error", "code": "business-rule"}]},
    "The order has shipped and can no longer be changed.",
    {"code": 14, "message": "upstream connect"},
    {"detail": [{"loc": ["body", "date"], "msg": "field required"}]},
    {"detail": "Not authenticated"},
    {"resultCode": "Refused"},
    {"rc": 1},
    {"ResponseMetadata": {"HTTPStatusCode": 400}},
    "Transaction rolled back",
    "Daily limit reached",
    "Account locked",
    "The line must be active to add data.",
    "Only delivered orders can be returned.",
    "<html><head><title>502 Bad Gateway</title></head></html>",
    "Error: slot taken",
    "slot taken",
    "HTTP 503",
    "504 Gateway Timeout",
    "Request timed out after 30s",
    "Traceback (most recent call last):\n  File x",
    "Sorry, that could not be done.",
    "The appointment was not booked.",
    "No tables available at that time",
    "The doctor has a conflicting appointment. Try another time.",
    "That time is already booked.",
    "The room is booked. Please choose another time.",
    "Booking saved but the payment failed",
    "{'success': False}",
    "success=false",
    "<error>boom</error>",
    "No se pudo completar la reserva",
    "Échec de la réservation",
    "Buchung fehlgeschlagen",
    "Não foi possível agendar",
    False,
    500,
    {"error": "slot taken"},
    {"error": True},
    {"error": {"code": 503}},
    {"errors": [{"message": "bad date"}], "data": None},
    {"errorCode": "E42"},
    {"ok": False},
    {"success": "false"},
    {"isSuccess": 0},
    {"booked": False},
    {"available": False},
    {"status": "FAILED"},
    {"status": "no_availability"},
    {"status": "not_found"},
    {"status": "full"},
    {"status": "bounced"},
    {"status": 409},
    {"state": "rejected"},
    {"BookingStatus": "Booking Failed"},
    {"code": 422},
    {"code": "SLOT_UNAVAILABLE"},
    {"code": -32602, "message": "x"},
    {"statusCode": "502", "body": ""},
    {"statusCode": 200, "body": '{"success": false}'},
    {"status": "ok", "message": "Unable to book"},
    {"success": True, "data": {"status": "declined"}},
    {"isError": True, "content": [{"type": "text", "text": "boom"}]},
    {"content": [{"type": "text", "text": '{"error": "boom"}'}]},
    {"data": {"createBooking": {"userErrors": [{"message": "taken"}]}}},
    {"detail": "Not Found"},
    {"rows_affected": 0},
    {"exit_code": 1},
    [{"ok": True}, {"ok": False}],
]
UNKNOWN = [
    "<!DOCTYPE html><html><title>Sign in</title></html>",
    None,
    "",
    {},
    [],
    {"result": None},
    "queued",
    "Successfully queued",
    "Your request is being processed",
    "Request received",
    {"status": "pending"},
    {"status": "in_progress"},
    {"status": "requires_action"},
    {"status": 202},
    {"ok": True, "status": "queued"},
    {"queued": True, "job_id": "j1"},
    {"accepted": True, "job_id": "j1"},
    {"Message": "Available"},
    {"estado": "pendiente"},
]
SUCCEEDED = [
    {"code": 1, "message": "See you on Tuesday"},
    {"code": 3, "name": "Room C"},
    "<response><error/><status>OK</status></response>",
    "Booked. Guests must be 21 or older.",
    "Ticket opened: customer cannot log in",
    True,
    "OK",
    "Success.",
    "BK-404",
    "Booked for Tuesday at 3. If you cannot come, call us.",
    "Completed with no errors",
    "Booked, no conflicts found",
    "Report of a failed delivery saved successfully",
    "Appointment confirmed. Payment is pending.",
    "Reserva confirmada",
    {"id": 7, "error": None},
    {"id": 7, "errors": []},
    {"id": 7, "error": "", "error_code": 0},
    {"id": 7, "error": {"code": None, "message": ""}},
    {"isError": False, "content": [{"type": "text", "text": "Booked"}]},
    {"status": "confirmed", "paid": False, "cancelled": False},
    {"status": "confirmed", "payment_status": "pending"},
    {"status": "confirmed", "message": "Sorry for the wait"},
    {"success": True, "notes": "the boiler shows error 41"},
    {"event": "Comedy of Errors", "seats": 2},
    {"id": 1, "reason": "car failed its inspection"},
    {"statusCode": 201},
    {"room": 404, "timeout": 30},
    {"confirmation": "A1", "code": "482"},
]


def judged(result, name="book_table", ok=None, **declared):
    spec = ToolSpec(name=name, **declared)
    kind = kind_of(name, {}, spec)
    return judge_result(result, ok, kind.writes, spec, kind)


@pytest.mark.parametrize(
    ("result", "state"),
    [(each, "failed") for each in FAILED]
    + [(each, "unknown") for each in UNKNOWN]
    + [(each, "succeeded") for each in SUCCEEDED],
    ids=repr,
)
def test_a_write_is_judged_alike_bare_as_json_text_and_in_an_envelope(result, state):
    assert judged(result) == state
    if isinstance(result, dict | list):
        assert judged(json.dumps(result)) == state
        assert judged({"result": result}) == state


def test_cancelled_is_success_only_for_a_tool_that_cancels():
    assert judged({"status": "cancelled"}, "cancel_order") == "succeeded"
    assert judged({"status": "cancelled"}) == "cancelled"
    assert judged({"cancelled": False}, "cancel_order") == "failed"
    assert judged({"refunded": False}, "issue_refund") == "failed"


@pytest.mark.parametrize(
    ("name", "status"),
    [("decline_invite", "declined"), ("reject_quote", "rejected"), ("freeze_card", "blocked")],
)
def test_a_bad_sounding_status_is_success_for_the_tool_that_sets_it(name, status):
    assert judged({"status": status}, name) == "succeeded"
    assert judged({"status": status}, "book_table") == "failed"
    assert judged({"status": "failed"}, name) == "failed"


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("file_claim", {"accepted": True}),
        ("approve_quote", {"status": "accepted"}),
        ("report_outage", {"status": "accepted"}),
        ("submit_application", {"status": "received"}),
        ("request_upgrade", {"status": "submitted"}),
    ],
)
def test_being_taken_in_is_success_for_a_report_or_a_request_only(name, result):
    assert judged(result, name) == "succeeded"
    assert judged(result, "book_table") == "unknown"
    assert judged(result, "submit_payment") == "unknown"
    assert judged({**result, "status": "queued"}, name) == "unknown"


def test_the_status_of_a_returned_record_is_its_own():
    order = {"id": "W1", "user": "u", "items": [], "address": "1 Oak St"}
    assert judged({**order, "status": "pending"}, "update_address") == "succeeded"
    assert judged({**order, "status": "return requested"}, "return_items") == "succeeded"
    assert judged({**order, "status": "pending"}, "place_order") == "unknown"
    assert judged({**order, "status": "queued"}, "update_address") == "unknown"


@pytest.mark.parametrize(
    "result", [[], {"status": "failed", "id": "p1"}, {"available": False}, "No slots available"]
)
def test_a_read_that_finds_nothing_or_bad_news_has_not_failed(result):
    assert judged(result, "get_payment") == "succeeded"


@pytest.mark.parametrize("result", ["Error: no such user", {"error": "down"}, {"status": 500}])
def test_a_read_that_breaks_has_failed(result):
    assert judged(result, "get_payment") == "failed"


def test_ok_outranks_the_result():
    assert judged("Booked", ok=False) == "failed"
    assert judged(None, ok=True) == "succeeded"


@pytest.mark.parametrize(
    ("result", "state"),
    [
        ({"jobs": [{"phase": "settled"}]}, "succeeded"),
        ('{"jobs": [{"phase": "settled"}]}', "succeeded"),
        ({"jobs": []}, "unknown"),
        ("Success.", "unknown"),
        ({"error": "boom"}, "failed"),
    ],
)
def test_a_declared_success_test_is_the_only_way_to_succeed(result, state):
    assert judged(result, ok=True, success={"path": "jobs.0.phase", "equals": ["settled"]}) == state


def test_the_explanation_is_the_tools_own_sentence():
    assert explanation({"error": {"code": "E1", "message": "slot taken"}}) == "slot taken"
    assert explanation({"ok": False}) == ""


KEYS = st.sampled_from(["error", "status", "ok", "data", "code", "message", "content", "x", ""])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(JSON)
def test_any_result_gets_a_state_and_none_hides_an_error_beside_it(result):
    assert judged(result) in ("succeeded", "failed", "unknown", "cancelled")
    assert judged({"data": result, "error": "boom"}) == "failed"


@pytest.mark.parametrize("text", ["[" * 50_000, "{'a':" * 390, '"' * 50_000, "no " * 20_000])
def test_text_that_only_looks_like_json_is_read_as_text(text):
    assert judged(text) == "succeeded"


@pytest.mark.parametrize(
    ("name", "result", "state"),
    [
        ("pause_membership", {"paused": False}, "failed"),
        ("stop_payment", {"stopped": False}, "failed"),
        ("send_text", {"delivered": False}, "failed"),
        ("send_text", {"message_id": "m1", "sent": True, "delivered": False}, "succeeded"),
        ("resume_membership", {"paused": False}, "succeeded"),
    ],
)
def test_a_false_flag_named_after_the_tools_own_deed_is_a_failure(name, result, state):
    assert judge_result(result, None, True, None, kind_of(name, {}, None)) == state
