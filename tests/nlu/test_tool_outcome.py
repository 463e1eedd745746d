"""Flags, codes and declarations. How well prose is read is scored in `tests/judgment`."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from supafone_sidecar.nlu.flags import explanation, flagged
from supafone_sidecar.nlu.labels import HEADS
from supafone_sidecar.nlu.tool_outcome import outcome_of
from supafone_sidecar.schema.events import ToolResult
from supafone_sidecar.schema.readings import ToolKind
from tests.support.tools import outcome

FAILED = [
    {"resourceType": "OperationOutcome", "issue": [{"severity": "error", "code": "business-rule"}]},
    {"code": 14, "message": "upstream connect"},
    {"detail": [{"loc": ["body", "date"], "msg": "field required"}]},
    {"resultCode": "Refused"},
    {"rc": 1},
    {"ResponseMetadata": {"HTTPStatusCode": 400}},
    "{'success': False}",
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
    {"status": "FAILED"},
    {"status": 409},
    {"state": "rejected"},
    {"code": 422},
    {"code": -32602, "message": "x"},
    {"statusCode": "502", "body": ""},
    {"statusCode": 200, "body": '{"success": false}'},
    {"success": True, "data": {"status": "declined"}},
    {"isError": True, "content": [{"type": "text", "text": "boom"}]},
    {"content": [{"type": "text", "text": '{"error": "boom"}'}]},
    {"data": {"createBooking": {"userErrors": [{"message": "taken"}]}}},
    {"rows_affected": 0},
    {"exit_code": 1},
    [{"ok": True}, {"ok": False}],
]
UNKNOWN = [
    None,
    "",
    {},
    [],
    {"result": None},
    {"status": 202},
    {"ok": True, "status": "queued"},
    {"queued": True, "job_id": "j1"},
    {"status": 504},
    {"timeout": True},
    {"status": "timed_out"},
]
SUCCEEDED = [
    True,
    {"status": "confirmed", "paid": False, "cancelled": False},
    {"status": "confirmed", "payment_status": "pending"},
    {"status": "confirmed", "message": "Sorry for the wait"},
    {"success": True, "notes": "the boiler shows error 41"},
    {"statusCode": 201},
]
NO_FLAG = [
    {"code": 1, "message": "See you on Tuesday"},
    {"code": 3, "name": "Room C"},
    {"id": 7, "error": None},
    {"id": 7, "errors": []},
    {"id": 7, "error": "", "error_code": 0},
    {"id": 7, "error": {"code": None, "message": ""}},
    {"isError": False, "content": [{"type": "text", "text": "Booked"}]},
    {"event": "Comedy of Errors", "seats": 2},
    {"id": 1, "reason": "car failed its inspection"},
    {"room": 404, "timeout": 30},
    {"confirmation": "A1", "code": "482"},
]


def no_time(_):
    return None


def judged(*given, **declared):
    return outcome(*given, **declared).state


@pytest.mark.parametrize(
    ("result", "state"),
    [(each, "failed") for each in FAILED]
    + [(each, "unknown") for each in UNKNOWN]
    + [(each, "succeeded") for each in SUCCEEDED],
    ids=repr,
)
def test_a_flag_decides_bare_as_json_text_in_an_envelope_and_with_no_encoder(result, state):
    shapes = [json.dumps(result), {"result": result}] if isinstance(result, dict | list) else []
    for shape in [result, *shapes]:
        assert judged(shape) == state, shape
        unread = outcome(shape, encode=no_time)
        assert (unread.state, unread.cause == "unread") == (state, False), shape


@pytest.mark.parametrize("result", NO_FLAG, ids=repr)
def test_what_only_looks_like_a_flag_is_left_to_the_words(result):
    assert flagged(result, "book_table", "write") is None


@pytest.mark.parametrize(
    ("result", "state", "cause"),
    [
        ("Your table has been booked successfully.", "succeeded", None),
        ("Sorry, there are no tables available at that time.", "failed", "refused"),
        ("Missing required field: phone number.", "failed", "needs_input"),
        ("Internal server error", "failed", "broken"),
        ("The request timed out.", "unknown", "timeout"),
        ("Your request has been queued for processing.", "unknown", "acknowledged"),
    ],
)
def test_plain_prose_gives_the_state_and_the_cause(result, state, cause):
    assert outcome(result)[:2] == (state, cause)


@pytest.mark.parametrize(
    ("result", "odds", "verdict"),
    [
        ({"error": "x"}, {"succeeded": 0.8, "already_done": 0.15}, ("failed", "refused")),
        ({"error": "x"}, {"already_done": 0.9}, ("failed", "already_done")),
        ("x", {"already_done": 0.7, "refused": 0.25}, ("failed", "refused")),
        (
            "x",
            {"already_done": 0.4, "refused": 0.35, "succeeded": 0.2},
            ("unknown", "acknowledged"),
        ),
    ],
)
def test_a_write_was_already_done_only_where_the_words_say_so_plainly(result, odds, verdict):
    scores = dict.fromkeys(HEADS["outcome"], 0.0) | {"refused": 0.05} | odds
    read = SimpleNamespace(head=lambda _: scores)
    event = ToolResult(call_id="c", tool_call_id="t", result=result)
    assert outcome_of(event, "pay", ToolKind(), None, lambda _: read)[:2] == verdict


def test_prose_that_there_was_no_time_to_read_is_unknown():
    assert outcome("Your table is booked.", encode=no_time) == ("unknown", "unread", False)


def test_cancelled_is_success_only_for_a_tool_that_cancels():
    assert judged({"status": "cancelled"}, "cancel_order") == "succeeded"
    assert judged({"status": "cancelled"}) == "cancelled"
    assert judged({"cancelled": False}, "cancel_order") == "failed"


@pytest.mark.parametrize(
    ("name", "status"), [("decline_invite", "declined"), ("reject_quote", "rejected")]
)
def test_a_bad_sounding_status_is_success_for_the_tool_that_sets_it(name, status):
    assert judged({"status": status}, name, writes=True) == "succeeded"
    assert judged({"status": status}, "book_table") == "failed"
    assert judged({"status": "failed"}, name, writes=True) == "failed"


@pytest.mark.parametrize(
    ("name", "result", "flag"),
    [
        ("pause_membership", {"paused": False}, "failed"),
        ("stop_payment", {"stopped": False}, "failed"),
        ("issue_refund", {"refunded": False}, "failed"),
        ("pause_membership", {"paused": True}, "succeeded"),
        ("add_guest", {"added": False}, "failed"),
        ("resume_membership", {"paused": False}, None),
        ("place_order", {"order_placed": False}, "failed"),
        ("place_order", {"isPlaced": False}, "failed"),
        ("create_booking", {"booking_confirmed": False}, "failed"),
        ("place_order", {"order_id": 7, "order_shipped": False}, None),
        ("renew_permit", {"status": "renewed", "renewal_letter_mailed": False}, "succeeded"),
    ],
)
def test_a_flag_named_after_the_tools_own_action_is_its_verdict(name, result, flag):
    assert flagged(result, name, "write") == flag


@pytest.mark.parametrize(
    "result", [[], {"status": "failed", "id": "p1"}, {"available": False}, "No slots available"]
)
def test_a_read_that_finds_nothing_or_bad_news_has_not_failed(result):
    assert judged(result, "get_payment", writes=False) == "succeeded"


@pytest.mark.parametrize("result", ["Internal server error", {"error": "down"}, {"status": 500}])
def test_a_read_that_breaks_has_failed(result):
    assert judged(result, "get_payment", writes=False) == "failed"


@pytest.mark.parametrize("ok", [None, True])
def test_a_check_that_ran_and_said_no_has_failed(ok):
    assert outcome({"verified": False}, "verify_identity", ok) == ("failed", "refused", False)
    assert outcome({"verified": True}, "verify_identity", ok) == ("succeeded", None, True)


def test_state_outranks_ok_and_ok_outranks_the_result():
    assert judged("Booked", ok=False) == "failed"
    assert judged(None, ok=True) == "succeeded"
    assert judged({"error": "boom"}, ok=False, state="succeeded") == "succeeded"
    assert judged({"status": 504}, ok=True, state="failed") == "failed"


@pytest.mark.parametrize(
    ("result", "state"),
    [
        ({"jobs": [{"phase": "settled"}]}, "succeeded"),
        ('{"jobs": [{"phase": "settled"}]}', "succeeded"),
        ({"jobs": [{"phase": "queued"}]}, "unknown"),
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
    st.none()
    | st.booleans()
    | st.integers(-(2**53), 2**53)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


@settings(max_examples=80)
@given(JSON)
def test_any_result_gets_a_state_and_none_hides_an_error_beside_it(result):
    assert judged(result) in ("succeeded", "failed", "unknown", "cancelled")
    assert judged({"data": result, "error": "slot taken"}) in ("failed", "unknown")
    assert judged({"data": result, "error": "slot taken"}, encode=no_time) == "failed"


@pytest.mark.parametrize(
    "text", ["[" * 50_000, "{'a':" * 390, '"' * 50_000, "no " * 20_000], ids=lambda text: text[:6]
)
def test_text_that_only_looks_like_json_is_read_as_text(text):
    assert flagged(text, "book_table", "write") is None
    assert outcome(text).cause != "unread"
