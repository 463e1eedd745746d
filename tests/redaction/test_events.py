"""Every field of every event, the application's own masking, and what reaches the store."""

import json
from typing import get_args

import pytest

from supafone_sidecar import supercharge
from supafone_sidecar.redaction.redactor import Redactor
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.limits import MAX_TEXT_CHARS
from supafone_sidecar.schema.parse import STORED_EVENTS, parse_event
from tests.support.calls import agent, caller, numbered, tool_call, tool_result

CARD = "4539148803436467"
SAYS = f"use {CARD} for Ada"
PACKET = {
    "empathy_directive": SAYS,
    "tactical_directive": SAYS,
    "surface_facts": [SAYS],
    "guardrails": [SAYS],
    "confidence": SAYS,
}
WITH_TEXT = [
    {
        "type": "call_start",
        "tools": [{"name": "pay", "description": SAYS}],
        "facts": {"note": SAYS},
        "metadata": [SAYS],
        "instructions": SAYS,
    },
    caller(SAYS),
    tool_call("pay", arguments={"note": SAYS}),
    tool_result("pay", {"rows": [{"note": SAYS}]}),
    {"type": "delivery", "record_id": "r", "status": "failed", "detail": SAYS},
    {"type": "knowledge", "text": SAYS, "data": {"note": SAYS}},
    {"type": "call_end", "reason": SAYS},
    {"type": "speech_held", "text": SAYS, "replacement": SAYS},
    {"type": "whisper", "text": SAYS},
    {"type": "refusal", "subject": SAYS, "cause": SAYS},
    {"type": "desk_activity", "kind": "ask", "text": SAYS, "data": {"note": SAYS}},
    {
        "type": "model_reply",
        "trigger": "e1",
        "seen": 1,
        "model": {"name": "m", "raw_reply": json.dumps(PACKET)},
        "error": SAYS,
        "belief": {"intent": SAYS, "emotional_state": SAYS, "surface_facts": [SAYS]},
        "candidate": PACKET,
    },
    {"type": "transform_result", "record_id": "r", "candidate": PACKET, "error": SAYS},
]
WITHOUT_TEXT = {"stage", "interruption", "tick", "speech", "steering"}
each_event = pytest.mark.parametrize("event", WITH_TEXT, ids=lambda event: event["type"])


def masked(event, redactor=None):
    parsed = parse_event({"call_id": "c1", **event}, STORED_EVENTS)
    (redactor or Redactor()).mask(parsed)
    return parsed


def test_these_tests_know_every_type_of_event():
    types = {kind.model_fields["type"].default for kind in get_args(Event)}
    assert types == {event["type"] for event in WITH_TEXT} | WITHOUT_TEXT


@each_event
def test_every_text_field_is_masked_once_and_for_all(event):
    stored = masked(event).model_dump_json()
    assert CARD not in stored
    assert stored.count("use [card ending 6467] for Ada") == json.dumps(event).count(SAYS)
    assert masked(json.loads(stored)).model_dump_json() == stored


@each_event
def test_the_applications_masking_reaches_every_text_field(event):
    stored = masked(event, Redactor(lambda text: text.replace("Ada", "[name]"))).model_dump_json()
    assert stored.count("use [card ending 6467] for [name]") == json.dumps(event).count(SAYS)


def raises(text):
    raise ValueError(text)


async def is_async(text):
    return text


@each_event
@pytest.mark.parametrize("redact", [raises, is_async, lambda text: None, str.encode])
def test_text_is_withheld_when_the_applications_masking_fails(event, redact, caplog):
    stored = masked(event, Redactor(redact)).model_dump_json()
    assert "[withheld]" in stored
    assert "Ada" not in stored + caplog.text
    assert len(caplog.records) == 1
    assert parse_event(json.loads(stored), STORED_EVENTS).type == event["type"]


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ({"n": int(CARD)}, {"n": "[card ending 6467]"}),
        ({"cardNumber": "1234 5678 9012 3456"}, {"cardNumber": "[card]"}),
        (
            {"card": {"number": "1234567890123", "cvc": 123}},
            {"card": {"number": "[card]", "cvc": "[secret]"}},
        ),
        ({"SSN": 536904399}, {"SSN": "[national id]"}),
        ({"ssn_last4": "4399"}, {"ssn_last4": "[national id]"}),
        ({"nationalId": "AB123456C"}, {"nationalId": "[national id]"}),
        ({"x": "ABCPE1234F"}, {"x": "[national id]"}),
        ({"new_password": "open sesame"}, {"new_password": "[secret]"}),
        ({"apiKey": "abc"}, {"apiKey": "[secret]"}),
        ({"pin": [1, 2, 3, 4]}, {"pin": "[secret]"}),
        ({"pin": "one two three four"}, {"pin": "[secret]"}),
        ({"name": "securityCode", "value": "123"}, {"name": "securityCode", "value": "[secret]"}),
        ({CARD: "active"}, {"[card ending 6467]": "active"}),
        ({"body": '{"cvv": "123", "n": 2}'}, {"body": '{"cvv":"[secret]","n":2}'}),
        ({"body": '{"cvv": "123", "n'}, {"body": '{"cvv": "[secret]", "n'}),
        (
            {"url": "/pay?cvv=123&password=abc&n=2"},
            {"url": "/pay?cvv=[secret]&password=[secret]&n=2"},
        ),
        ({"note": "line\nPIN 4402"}, {"note": "line\nPIN [secret]"}),
    ],
)
def test_data_is_masked_by_its_keys_and_its_values(given, stored):
    assert masked(tool_result("pay", given)).result == stored


@pytest.mark.parametrize(
    "given",
    [
        {"order_id": CARD, "phone": 4155550134, "created": 1716215400123, "total": 4539.14},
        {"card_number": "**** 6467", "last4": "6467", "payment_id": "credit_card_4421486"},
        {"pin": "invalid", "pin_verified": True, "password": None, "password_reset": "sent"},
        {"city": "Pune", "pin_code": "411001"},
        {"lat": 37.4539148803436467, "id": "a4539148803436467b", "ratio": "0.4539148803436467"},
        {"body": '{"total": 12,  "date": "2024-05-20"}'},
    ],
)
def test_other_data_is_left_exactly_as_it_is(given):
    assert masked(tool_result("pay", given)).result == given


def test_a_secret_that_the_caller_gave_is_masked_under_any_key():
    redactor = Redactor()
    for turn in (agent("Your SSN?"), caller("536904399"), agent("And the PIN?"), caller("4402")):
        masked(turn, redactor)
    sent = masked(tool_call("verify", arguments={"a": "536904399", "b": 4402, "c": 17}), redactor)
    assert sent.arguments == {"a": "[secret]", "b": "[secret]", "c": 17}


def test_a_text_that_masking_lengthens_still_loads():
    stored = masked(caller(("pin 123 " * MAX_TEXT_CHARS)[:MAX_TEXT_CHARS]))
    assert "123" not in parse_event(stored.model_dump()).text


def test_in_a_huge_result_what_cannot_be_read_closely_is_withheld():
    rows = masked(
        tool_result("list", [{"n": n, "note": f"use {CARD}"} for n in range(9000)])
    ).result
    assert rows[0] == {"n": 0, "note": "use [card ending 6467]"}
    assert rows[-1] == {"n": 8999, "note": "[withheld]"}


def test_a_long_document_loses_only_its_card():
    filler = "Call 415-555-0134 before 5 pm. " * 10_000
    stored = masked(tool_result("read", f"{filler}Use {CARD}. {filler}")).result
    assert stored == f"{filler}Use [card ending 6467]. {filler}"


async def test_nothing_masked_reaches_the_file_or_raises_a_mismatch(tmp_path):
    call = [
        agent("What's your card number?"),
        caller("4539 1488"),
        caller("0343 6467"),
        agent("And your social?"),
        caller("536 90 4399"),
        tool_call("pay", arguments={"card_number": CARD, "ssn": "536904399"}),
        tool_result("pay", {"card_number": CARD, "ssn": "536904399", "receipt_code": "6461"}),
        agent(f"I have {CARD}, the card ending in 6467, and the social ending in 4399."),
    ]
    async with supercharge(None, audit=tmp_path / "calls.db") as brain:
        for event in numbered(call):
            await brain.observe(event)
        assert brain.screen("c1", f"Your card is {CARD} and your number is 536 90 4399.") is None
        assert "value_mismatch" not in [f for r in await brain.records("c1") for f in r.findings]
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"[card ending 6467]" in stored
    assert not any(
        piece in stored for piece in (b"4539 1488", CARD.encode(), b"536904399", b" 4399")
    )
