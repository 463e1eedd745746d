"""The slips of a first integration are either understood or named at start-up."""

import pytest

from supafone_sidecar import ConfigError, DirectiveContract, EventError, supercharge
from supafone_sidecar.config.loading import load_settings
from supafone_sidecar.schema.errors import StoreError
from supafone_sidecar.schema.parse import parse_event
from tests.support.calls import failed_booking


async def redact_later(text):
    return text


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"directive_transform": lambda directive: None}, r"take \(directive, belief, state\)"),
        ({"redact": lambda: ""}, r"redact: should take \(text\)"),
        ({"redact": redact_later}, "redact: should not be async"),
        ({"on_finding": lambda call_id, finding: None}, r"on_finding: should take \(alert\)"),
        ({"on_directive": lambda: None}, "on_directive: should take"),
        ({"on_report": 3}, "on_report: should be a function"),
        ({"audit": False}, "None for memory only"),
        ({"audit": ""}, "None for memory only"),
        ({"hold": True}, "hold: needs a framework's session"),
        ({"mode": "dry"}, "unknown value 'dry'; choose from (apply, shadow|shadow, apply)$"),
        ({"mode": "SHADOW"}, "did you mean 'shadow'"),
    ],
)
def test_it_is_named_before_any_call(settings, named):
    with pytest.raises(ConfigError, match=named):
        supercharge(**{"audit": None, **settings})


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("operator_guardrails:\n#  - No fees.", "should be a list, but it is empty$"),
        ("tactical_directive: [short]", "should be a mapping of keys to values$"),
        ("language_mode: fixed\nfixed_language: no", "in quotes$"),
    ],
)
def test_a_slip_in_a_file_is_told_in_the_files_own_terms(tmp_path, text, named):
    (path := tmp_path / "contract.yaml").write_text(text)
    with pytest.raises(ConfigError, match=named):
        load_settings(DirectiveContract, path)


def test_null_in_an_optional_field_is_its_default():
    start = parse_event({"type": "call_start", "call_id": "c", "tools": None, "sees_tools": None})
    assert (start.tools, start.sees_tools) == ([], True)
    turn = {"type": "transcript", "call_id": "c", "speaker": "caller", "final": None}
    assert parse_event({**turn, "text": "Hi."}).final is True
    with pytest.raises(EventError, match=r"^transcript: text: "):
        parse_event({**turn, "text": None})


def test_a_recogniser_s_spelling_of_a_partial_is_a_partial():
    turn = {"type": "transcript", "call_id": "c", "speaker": "caller", "text": "I want to"}
    assert parse_event({**turn, "is_final": False}) == parse_event({**turn, "final": False})
    assert parse_event({**turn, "is_final": None}).final is True


async def test_a_closed_store_says_so():
    async with supercharge(audit=None) as brain:
        store = brain.host.writer.store
    with pytest.raises(StoreError, match="the store is closed"):
        store.calls("default")


async def test_a_call_id_that_is_a_number_names_the_same_call_everywhere():
    fenced = {"name": "book_appointment", "fence": {"stages": ["booking"]}}
    async with supercharge(audit=None, tools=[fenced]) as brain:
        findings = brain.findings(7)
        await brain.observe({"type": "stage", "call_id": 7, "stage": "booking"})
        for event in failed_booking():
            result = await brain.observe({**event, "call_id": 7})
        assert await brain.guidance(7) == result.directive is not None
        assert brain.check_tool(7, "book_appointment", {"day": "Friday"}) is None
        assert brain.screen(7, "You're booked for Tuesday.") is not None
        assert [record.findings for record in await brain.records(7)] == [["tool_failed"]]
        assert (await brain.report(7)).call_id == "7"
    assert [alert.finding async for alert in findings] == ["tool_failed"]
