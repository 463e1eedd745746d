import pytest

from supafone_sidecar.audit import overview as overviews
from supafone_sidecar.audit.board import Board, Filter
from supafone_sidecar.audit.overview import overview
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.testing import ScriptedModel
from tests.support.calls import agent, caller
from tests.support.trail import END, backdate, cued_brain, play

EDGES = [0, 60, 120, 180]


def start(prompt, **more):
    return {"type": "call_start", "metadata": {"prompt": prompt}, **more}


@pytest.fixture
async def store(store_url, monkeypatch):
    monkeypatch.setattr(overviews, "_CALLS_AT_ONCE", 4)
    opt_out = caller("cue opt_out")
    async with cued_brain(audit=store_url) as brain:
        await play(brain, "heeded", start("a"), opt_out, agent("Heard."), caller("cue loop"), END)
        await play(brain, "twice", start("b"), opt_out, agent("No."), opt_out, agent("Heard."), END)
        await play(brain, "shadow", start("b", mode="shadow"), opt_out, END)
        await play(brain, "urgent", caller("cue emergency"))
        await play(brain, "quiet", start("a"), caller("Hello."), END)
        steer = (await brain.observe({"call_id": "lost", **opt_out})).steer
        failed = {"type": "delivery", "record_id": steer.record_id, "status": "failed"}
        await play(brain, "lost", failed, END)
        yield brain.host.writer.store


def figures(table, finding):
    return [table[finding][name] for name in ("raised", "calls", "sent", "followed", "ignored")]


async def test_each_finding_has_its_own_figures_and_only_what_was_sent_counts_as_sent(store):
    totals = overview(store, "default", 0, None, EDGES)
    assert figures(totals["by_finding"], "opt_out") == [5, 4, 3, 2, 1]
    assert figures(totals["by_finding"], "loop") == [1, 1, 0, 0, 0]
    assert totals["deliveries"] == {"acknowledged": 4, "shadow": 1, "failed": 1}
    assert [sum(series) for series in totals["effects"].values()] == [2, 1, 0, 1]
    assert totals["reasons"] == {"cooldown": 1}
    assert sum(totals["latency"]["reflex"]["counts"]) == 7
    assert overview(store, "other", 0, None, EDGES)["by_finding"] == {}


async def test_groups_are_counted_apart_with_the_calls_that_have_none(store):
    groups = overview(store, "default", 0, None, EDGES, "prompt")["groups"]
    assert [(it["value"], it["calls"], figures(it["by_finding"], "opt_out")) for it in groups] == [
        ("a", 2, [1, 1, 1, 1, 0]),
        ("b", 2, [3, 2, 2, 1, 1]),
        (None, 2, [1, 1, 0, 0, 0]),
    ]


async def test_every_total_is_the_length_of_its_list_at_any_edge_of_the_span(store):
    for number, call_id in enumerate(["heeded", "twice", "shadow", "urgent"]):
        backdate(store, call_id, 1000 + number)
    for since, until in ((1000, None), (1000.5, 1003), (1001, 1003.5), (1004, None)):
        totals = overview(store, "default", since, until, EDGES)
        for outcome, total in totals["calls"].items():
            wanted = Filter(None, None if outcome == "all" else outcome, since, until)
            assert Board(store, "default", wanted).count().calls == total
        for finding, counts in totals["by_finding"].items():
            wanted = Filter(finding, None, since, until)
            assert Board(store, "default", wanted).count().calls == counts["calls"]
    assert totals["calls"] == {"all": 2, "unresolved": 1, "needs_person": 0, "sent": 0}


async def test_a_silent_model_still_counts_in_its_column(store_url):
    async with cued_brain(audit=store_url, llm=ScriptedModel(None)) as brain:
        store = brain.host.writer.store
        await play(brain, "c1", caller("Hello there."))
        with store.writing() as execute:
            execute("UPDATE model_replies SET input_tokens = 70, latency_ms = 300, at = 61000", ())
        totals = overview(store, "default", 0, None, EDGES)
        with pytest.raises(EventError, match="edges"):
            overview(store, "default", 0, None, [60, 60])
    assert totals["tokens"]["input"] == [0, 70, 0]
    assert totals["latency"]["model"]["counts"][:4] == [0, 0, 1, 0]
