import pytest
from hypothesis import given
from hypothesis import strategies as st

from supafone_sidecar import EventError, LimitError
from supafone_sidecar.schema.limits import MAX_NESTING, MAX_TEXT_CHARS
from supafone_sidecar.schema.parse import CLIENT_EVENTS, event_json, parse_event, stored_event
from tests.support.calls import caller, tool_result
from tests.support.strategies import json_values


def parsed(event):
    return parse_event({"call_id": "c1", **event})


@pytest.mark.parametrize(
    ("name", "speaker"), [("user", "caller"), ("Customer", "caller"), (" ASSISTANT", "agent")]
)
def test_common_speaker_names_are_understood(name, speaker):
    assert parsed(caller("hi", speaker=name)).speaker == speaker


@pytest.mark.parametrize(
    ("event", "named"),
    [
        ({"type": "transcipt"}, "did you mean 'transcript'"),
        ({"type": "transcript", "speaker": "caller"}, "text: Field required"),
        (caller("hi", speaker="narrator"), "speaker"),
        (caller("hi", ts="yesterday"), "ts: should be seconds"),
        (caller("hi", ts=float("nan")), "ts: should be seconds"),
        ({"type": "model_reply"}, "unknown event type"),
    ],
)
def test_a_bad_event_names_its_field(event, named):
    with pytest.raises(EventError, match=named):
        parsed(event)


def test_limits_are_refused_as_limits():
    nested = []
    for _ in range(MAX_NESTING + 1):
        nested = [nested]
    for event in (caller("a" * (MAX_TEXT_CHARS + 1)), tool_result("t", nested)):
        with pytest.raises(LimitError):
            parsed(event)


def test_a_lone_surrogate_does_not_lose_the_turn():
    assert parsed(caller("hi \ud83d")).text == "hi \ufffd"


FIELDS = sorted({name for model in CLIENT_EVENTS.values() for name in model.model_fields})


@given(
    st.sampled_from(sorted(CLIENT_EVENTS)),
    st.dictionaries(st.sampled_from(FIELDS), json_values, max_size=4),
)
def test_any_json_is_an_event_that_survives_storage_or_a_clear_error(kind, fields):
    try:
        event = parsed({**caller("hi"), **tool_result("t", 1), "type": kind, **fields})
    except EventError:
        return
    assert stored_event(event_json(event)) == event
