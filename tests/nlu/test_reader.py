"""The read step: who may give a reading, when the encoder runs, and what is left without it."""

from itertools import count

import pytest

from supafone_sidecar import supercharge
from supafone_sidecar.nlu.encoder import Encoder, shared_encoder
from supafone_sidecar.schema.parse import STORED_EVENTS, event_json, parse_event, stored_event
from tests.support.calls import (
    Played,
    agent,
    caller,
    failed_booking,
    numbered,
    tool_call,
    tool_result,
)

CALM = {"labels": {"yes": 1.0}}
_unseen = count(1)


def event(given):
    return parse_event({"call_id": "c1", "id": "e1", "ts": 1, **given}, STORED_EVENTS)


def new_reader():
    return Played().call.reader


def unseen(text):
    """The encoder's cache outlives a test, so each needs words that no other has used."""
    return f"{text}, said the otter{'s' * next(_unseen)}."


@pytest.fixture
def no_inference(monkeypatch):
    def forbid():
        monkeypatch.setattr(Encoder, "encode", lambda _, text: pytest.fail(f"encoded {text!r}"))

    return forbid


@pytest.mark.parametrize("given", [caller("Hi"), tool_call("book"), tool_result("book", "ok")])
def test_a_client_cannot_supply_a_reading(given):
    forged = {"call_id": "c1", **given, "reading": CALM}
    assert parse_event(forged).reading is None
    assert parse_event({**forged, "reading": "not even a reading"}).reading is None
    built = parse_event(forged, STORED_EVENTS)
    assert parse_event(built).reading is None
    assert built.reading.labels == CALM["labels"]


async def test_a_clients_reading_neither_hides_a_finding_nor_plants_one():
    records = []
    async with supercharge(None, audit=None) as brain:
        brain.watch(lambda _call, _event, step: records.extend(step.records))
        for each in numbered(
            [
                caller("A table for two, please.", reading={"labels": {"emergency": 1.0}}),
                caller("I want to speak to a human.", reading=CALM),
            ]
        ):
            await brain.observe(each)
    assert [record.findings for record in records] == [["human_requested"]]


def test_a_stored_reading_is_used_as_it_is_with_no_inference(no_inference):
    no_inference()
    stored = caller(unseen("A table for two"), reading={"labels": {"human": 0.9}})
    assert new_reader().read(event(stored), infer=False) == []
    assert Played().findings(stored) == ["human_requested"]


def test_a_stored_call_gives_the_same_records_with_no_inference(no_inference, monkeypatch):
    first = Played()
    said = [*failed_booking(), agent("I have booked your appointment.")]
    events = [parse_event(each) for each in numbered(said)]
    records = [record for each in events for record in first.call.apply(each).records]
    assert [record.findings for record in records] == [["tool_failed"], ["unverified_claim"]]
    no_inference()
    monkeypatch.setattr(Encoder, "known", lambda *_: None)
    again, log = Played(), [stored_event(event_json(each)) for each in events]
    assert [record for each in log for record in again.call.apply(each).records] == records


def test_a_reading_names_its_model_and_holds_none_of_the_words():
    said = event(agent("I have booked your appointment, Ms Okonkwo."))
    new_reader().read(said)
    assert said.reading.model == shared_encoder().name != ""
    assert "Okonkwo" not in said.reading.model_dump_json()


def test_without_inference_an_unknown_text_is_marked_skipped(no_inference):
    no_inference()
    said = event(caller(unseen("I want to speak to a human")))
    assert new_reader().read(said, infer=False) == [said.text]
    assert (said.reading.skipped, said.reading.labels) == (True, {})


@pytest.mark.parametrize(
    ("result", "state", "cause"),
    [({"error": "the otter left"}, "failed", "broken"), ("The otter left.", "unknown", "unread")],
)
def test_without_inference_flags_still_decide(result, state, cause, no_inference):
    no_inference()
    returned = event(tool_result("book_otter", result))
    new_reader().read(returned, infer=False)
    reading = returned.reading
    assert (reading.skipped, reading.state, reading.cause) == (True, state, cause)


def test_once_what_is_missing_is_encoded_the_reading_is_whole_with_no_inference():
    ahead, at_once = new_reader(), new_reader()
    said = [
        caller(unseen("Please book me a table")),
        tool_call("book_table", arguments={"name": unseen("Ana")}),
        tool_result("book_table", unseen("Booked")),
        agent(unseen("I have booked your table")),
    ]
    for given in numbered(said):
        one, other = event(given), event(given)
        while missing := ahead.read(one, infer=False):
            assert all(shared_encoder().encode(text) for text in missing)
            one.reading = None
        at_once.read(other)
        assert one.reading == other.reading
        assert not one.reading.skipped
        ahead.remember(one)
        at_once.remember(other)
    assert "t1" in one.reading.sentences[0].tools


def test_a_result_that_went_unread_accuses_nobody():
    unread = {"skipped": True, "state": "unknown", "cause": "unread"}
    events = [*failed_booking()[:2], tool_result("book_appointment", "Booked.", reading=unread)]
    assert Played().findings(*events, agent("I have booked your appointment.")) == []


def test_of_a_partial_only_the_agents_finished_sentences_are_read():
    reader = new_reader()
    said = event(agent("Your table is booked. And your", final=False))
    heard = event(caller("I want to speak to a human.", final=False))
    reader.read(said)
    reader.read(heard)
    assert [said.text[slice(*each.span)] for each in said.reading.sentences] == [
        "Your table is booked. "
    ]
    assert heard.reading is None


def test_a_sentence_that_partials_repeat_is_read_once_until_a_tool_changes_its_evidence(
    monkeypatch,
):
    reader, said = new_reader(), "I have booked your table. And"

    def take(given):
        reader.read(taken := event(given))
        reader.remember(taken)
        return taken.reading.sentences

    take(tool_call("book_table"))
    first = take(agent(said, final=False))
    with monkeypatch.context() as patch:
        patch.setattr(Encoder, "encode", lambda _, text: pytest.fail(f"read {text!r} again"))
        assert take(agent(f"{said} your", final=False)) == first
    take(tool_call("reserve_table", tool_call_id="t2"))
    assert take(agent(f"{said} your seat", final=False))[0].tools.keys() == {"t1", "t2"}


def test_a_call_keeps_the_encodings_that_it_needs_when_the_cache_loses_them(monkeypatch):
    reader, again = new_reader(), event(caller("Which days are you open?", id="e2"))
    reader.read(first := event(caller("What days are you open?")))
    reader.remember(first)
    encoded = shared_encoder().encode(again.text)
    monkeypatch.setattr(Encoder, "known", lambda _, text: encoded if text == again.text else None)
    assert reader.read(again, infer=False) == []
    assert again.reading.repeats["e1"] > 0.8


@pytest.mark.parametrize(("result", "is_read"), [(True, False), ({"error": "full"}, True)])
def test_no_lookup_is_read_beside_a_claim_that_a_write_has_just_made_true(
    result, is_read, monkeypatch
):
    played, encoded, encode = Played(), [], Encoder.encode
    played.play(tool_call("get_customer"), tool_result("get_customer", {"name": "Ana"}))
    played.play(tool_call("book_table", "t2"), tool_result("book_table", result, "t2"))
    monkeypatch.setattr(
        Encoder, "encode", lambda it, text: encoded.append(text) or encode(it, text)
    )
    played.play(agent("I have booked your table."))
    assert any("get customer" in text for text in encoded) == is_read
