import orjson
import pytest

from supafone_sidecar import evaluation
from supafone_sidecar.audit.board import Filter, board, live_counts
from supafone_sidecar.audit.marks import labelled_calls, mark
from supafone_sidecar.audit.overview import overview
from supafone_sidecar.schema.errors import EventError
from tests.support.calls import agent, caller
from tests.support.trail import END, Cued, cued_brain, play

CALL = [
    agent("cue opt_out", final=False),
    agent("cue opt_out, I said"),
    {"type": "whisper", "text": "Slow down."},
    caller("cue loop"),
    END,
]


@pytest.fixture
async def marked(store_url):
    async with cued_brain(audit=store_url, tools=[{"name": "hold", "writes": True}]) as brain:
        await play(brain, "c1", *CALL)
        await play(brain, "unmarked", *CALL)
        store, records = brain.host.writer.store, await brain.records("c1")
        found = {record.findings[0]: record.id for record in records if record.alert}
        yield store, lambda name, verdict: mark(store, "default", "c1", found[name], name, verdict)


async def test_marks_become_labels_that_eval_scores(marked, tmp_path):
    store, give = marked
    give("opt_out", "right")
    give("loop", "wrong")
    (call,) = labelled_calls(store, "default")
    assert (call["expect"], call["silent"]) == ({"opt_out": [["e1", "e2"]]}, {"loop": ["e4"]})
    assert [event["id"] for event in call["events"]] == ["setup", "e1", "e2", "e4", "e5"]
    assert call["events"][0]["tools"] == [{"name": "hold", "writes": True}]
    (tmp_path / "marks.jsonl").write_bytes(orjson.dumps(call))
    score = await evaluation.evaluate(
        evaluation.read_labelled(tmp_path / "marks.jsonl"), reflexes=[Cued]
    )
    assert score.findings["opt_out"].recall == 1
    assert [mistake.events for mistake in score.findings["loop"].false_alarms] == [["e4"]]


async def test_a_mark_can_be_changed_and_taken_back(marked):
    store, give = marked
    give("loop", "wrong")
    give("loop", "right")
    (call,) = labelled_calls(store, "default")
    assert (call["expect"], call["silent"]) == ({"loop": [["e4"]]}, {})
    assert list(labelled_calls(store, "other")) == []
    give("loop", None)
    assert list(labelled_calls(store, "default")) == []


async def test_only_a_finding_that_was_made_can_be_marked(marked):
    store, _ = marked
    with pytest.raises(EventError, match="no record"):
        mark(store, "default", "c1", "rec_none", "loop", "right")
    record = store.all_records("default", "c1")[0]
    with pytest.raises(EventError, match="did not find 'loop'"):
        mark(store, "default", "c1", record.id, "loop", "right")


async def scored(store, tmp_path, **settings):
    (tmp_path / "marks.jsonl").write_bytes(orjson.dumps(list(labelled_calls(store, "default"))))
    return await evaluation.evaluate(evaluation.read_labelled(tmp_path / "marks.jsonl"), **settings)


async def test_one_wrong_mark_on_a_streamed_turn_is_one_false_alarm_in_one(marked, tmp_path):
    store, give = marked
    give("opt_out", "wrong")
    score = (await scored(store, tmp_path, reflexes=[Cued])).findings["opt_out"]
    assert (len(score.false_alarms), score.silent) == (1, 1)


async def test_an_export_carries_the_applications_own_scenario(tmp_path):
    scenario = {"name": "bakery", "rules": [{"never_say": ["gluten free"]}]}
    async with cued_brain(scenario=scenario, reflexes=[]) as brain:
        await play(brain, "c1", agent("It is all gluten free."), END)
        store, (record,) = brain.host.writer.store, await brain.records("c1")
        mark(store, "default", "c1", record.id, "rule_broken", "right")
        assert (await scored(store, tmp_path)).findings["rule_broken"].recall == 1
        assert (await scored(store, tmp_path, scenario="generic")).findings["rule_broken"].hits == 0


async def test_an_export_names_a_bundled_scenario():
    async with cued_brain(scenario="support") as brain:
        await play(brain, "c1", caller("cue loop"), END)
        store, (record,) = brain.host.writer.store, await brain.records("c1")
        mark(store, "default", "c1", record.id, "loop", "right")
        (call,) = labelled_calls(store, "default")
    assert call["events"][0]["scenario"] == "support" and "own_scenario" not in call


def counted(store):
    """Everywhere that the call's emergency shows."""
    report, totals = store.call("default", "c1"), overview(store, "default", 0, None, [0, 1])
    filters = Filter("emergency"), Filter(outcome="unresolved"), Filter(outcome="needs_person")
    return {
        report["findings"].get("emergency", 0),
        len(report["unresolved"]),
        int(report["needs_person"]),
        live_counts(store, "default")["needs_person"],
        *(len(board(store, "default", wanted).items) for wanted in filters),
        *(totals["by_finding"]["emergency"][name] for name in ("raised", "calls", "sent")),
        totals["calls"]["unresolved"],
    }


async def test_a_finding_marked_wrong_stops_counting_until_the_mark_is_taken_back(store_url):
    async with cued_brain(audit=store_url) as brain:
        await play(brain, "c1", caller("cue emergency"))
        store, (record,) = brain.host.writer.store, await brain.records("c1")
        assert counted(store) == {1}
        mark(store, "default", "c1", record.id, "emergency", "wrong")
        assert counted(store) == {0}
        await play(brain, "c1", {"type": "stage", "stage": "rewrites the report"}, first=2)
        assert counted(store) == {0}
        mark(store, "default", "c1", record.id, "emergency", None)
        assert counted(store) == {1}


@pytest.mark.parametrize("wrong", [0, 1])
async def test_a_wrong_mark_leaves_another_finding_of_its_kind_standing(wrong):
    async with cued_brain() as brain:
        await play(brain, "c1", caller("cue emergency"), caller("cue emergency again"))
        store, records = brain.host.writer.store, await brain.records("c1")
        mark(store, "default", "c1", records[wrong].id, "emergency", "wrong")
        report = store.call("default", "c1")
    other = [{"finding": "emergency", "record_id": records[1 - wrong].id}]
    assert report["unresolved"] == report["waiting_for_person"] == other
