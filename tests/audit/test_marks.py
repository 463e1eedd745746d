import orjson
import pytest

from supafone_sidecar import evaluation
from supafone_sidecar.audit.marks import labelled_calls, mark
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
