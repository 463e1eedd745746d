"""A prerequisite must have said a clear yes, which is more than that it ran."""

import pytest

from supafone_sidecar.fences.tool_fence import refusal
from supafone_sidecar.schema.parse import parse_event
from tests.support.calls import Played, numbered, tool_call, tool_result

CHECK = "verify_identity"


def after(result, infer=True, **fields):
    played = Played(tools=[{"name": "issue_refund", "fence": {"requires": [CHECK]}}])
    for given in numbered([tool_call(CHECK), tool_result(CHECK, result, **fields)]):
        event = parse_event(given)
        played.call.reader.read(event, infer=infer or event.type == "tool_call")
        played.call.apply(event)
    return refusal("issue_refund", {}, played.call.state)


@pytest.mark.parametrize("fields", [{}, {"ok": True}, {"state": "succeeded"}], ids=repr)
@pytest.mark.parametrize(
    "result",
    [
        {"verified": False},
        {"success": True, "verified": False},
        False,
        "false",
        "The date of birth does not match.",
        {"success": True, "message": "The date of birth does not match."},
        None,
        "",
        {},
        [],
    ],
    ids=repr,
)
def test_a_no_or_an_empty_result_keeps_the_fence_shut(result, fields):
    assert "did not succeed" in (after(result, **fields) or "")


@pytest.mark.parametrize("result", [{"verified": True}, True, "Identity verified successfully."])
def test_a_clear_yes_opens_it(result):
    assert after(result) is None


def test_when_the_reading_is_skipped_only_a_flag_opens_it():
    prose = "Identity verified successfully, in words that went unread."
    assert "did not succeed" in after(prose, infer=False)
    assert after({"verified": True}, infer=False) is None
