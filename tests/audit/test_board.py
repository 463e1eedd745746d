import pytest

from supafone_sidecar.audit import board as boards
from supafone_sidecar.audit.board import (
    OUTCOMES,
    Board,
    Filter,
    board,
    each_call,
    finding_names,
    live_counts,
)
from supafone_sidecar.audit.overview import overview
from supafone_sidecar.schema.errors import EventError
from tests.support.calls import agent, caller, tool_call, tool_result
from tests.support.trail import END, backdate, cued_brain, play


@pytest.fixture
async def brain(store_url):
    async with cued_brain(audit=store_url) as brain:
        await play(brain, "urgent", caller("cue emergency"))
        await play(brain, "fixed", caller("cue opt_out"), agent("Heard."), END)
        await play(brain, "live", caller('Ángela said "100%_sure"'), agent("I see."))
        await play(brain, "ignored", caller("cue opt_out"), agent("Well."), END)
        await play(brain, "twice", caller("cue loop"), caller("cue own_finding"), END)
        await play(brain, "cooled", caller("cue opt_out"), agent("Heard."), caller("cue loop"), END)
        yield brain


def ids(brain, limit=50, **wanted):
    found, after = [], None
    while True:
        page = board(brain.host.writer.store, "default", Filter(**wanted), after, limit)
        assert len(page.items) <= limit
        found, after = found + [call["call_id"] for call in page.items], page.next
        if after is None:
            return found


async def test_calls_needing_a_person_come_first_then_live_then_ended(brain):
    for limit in (1, 2, 4, 50):
        assert ids(brain, limit) == ["urgent", "live", "cooled", "twice", "ignored", "fixed"]


FILTERED = [
    ({"finding": "opt_out"}, "cooled ignored fixed"),
    ({"finding": "emergency"}, "urgent"),
    ({"finding": "talk_over"}, ""),
    ({"outcome": "live"}, "urgent live"),
    ({"outcome": "needs_person"}, "urgent"),
    ({"outcome": "unresolved"}, "urgent twice ignored"),
    ({"outcome": "clean"}, "cooled fixed"),
    ({"outcome": "suppressed"}, "cooled"),
    ({"outcome": "followed"}, "cooled fixed"),
    ({"outcome": "ignored", "finding": "opt_out"}, "ignored"),
    ({"outcome": "ignored", "finding": "loop"}, ""),
    ({"search": "IX"}, "fixed"),
    ({"search": "live"}, "live"),
    ({"search": "áNGELA"}, "live"),
    ({"search": '"100%_sure"'}, "live"),
    ({"search": "%"}, "live"),
    ({"search": "1_0"}, ""),
    ({"search": "speaker"}, ""),
    ({"search": "'; DROP TABLE calls; --"}, ""),
    ({"search": "cue", "outcome": "clean"}, "cooled fixed"),
]


async def test_filters(brain):
    for wanted, expected in FILTERED:
        assert ids(brain, 1, **wanted) == ids(brain, **wanted) == expected.split(), wanted
        count = Board(brain.host.writer.store, "default", Filter(**wanted)).count()
        assert count == (len(expected.split()), None), wanted


FOUND = {
    "obrien": ["O'Brien", "o’brien", "OBrien", "Jose", "JOSÉ", "O'Brien, Jose", '"jose obrien"'],
    "phone": ["4155550134", "415.555.0134", "+1 (415) 555-0134", "555 0134", "ring 415-555-0134"],
    "abroad": ["06 12 34 56 78", "+33612345678", "soren", "smith jones", "Jones-"],
    "spoken": ["212-555-0188"],
    "tagged": ["zurich", "acct-77 hello"],
    "": ['"obrien jose"', "jose ring", "415 555 0135", "clinic"],
}


async def test_a_search_finds_words_as_a_person_would_type_them(store_url):
    start = {"type": "call_start", "metadata": {"clinic": "Zürich", "crm": {"id": "ACCT-77"}}}
    async with cued_brain(audit=store_url) as brain:
        await play(brain, "obrien", caller("This is José O’Brien."))
        await play(brain, "phone", caller("Ring me on (415) 555-0134."))
        await play(brain, "abroad", caller("Søren Smith-Jones, +33 6 12 34 56 78."))
        await play(brain, "spoken", caller("two one two, five five five, zero one eight eight"))
        await play(brain, "tagged", start, caller("Hello."))
        found = {text: "".join(ids(brain, search=text)) for it in FOUND.values() for text in it}
    assert found == {text: call_id for call_id, texts in FOUND.items() for text in texts}


async def test_emergencies_lead_then_the_longest_wait_and_a_transfer_ends_it(store_url):
    async with cued_brain(audit=store_url) as brain:
        store = brain.host.writer.store
        await play(brain, "early", caller("cue human_requested"))
        await play(brain, "fire", caller("cue emergency"))
        await play(brain, "late", caller("cue human_requested"))
        assert ids(brain, 1) == ids(brain) == ["fire", "early", "late"]
        transfer = tool_call("transfer_to_human")
        await play(
            brain, "early", transfer, tool_result("transfer_to_human", {}, ok=False), first=2
        )
        assert live_counts(store, "default") == {"live": 3, "needs_person": 3}
        await play(brain, "early", transfer, tool_result("transfer_to_human", {}, ok=True), first=4)
        assert live_counts(store, "default") == {"live": 3, "needs_person": 2}
        assert ids(brain, 1) == ["fire", "late", "early"]
        report = await brain.report("early")
        assert report.needs_person and "human_requested" not in str(report.unresolved)
        await play(brain, "early", caller("cue emergency"), first=6)
        assert ids(brain) == ["fire", "early", "late"]


async def test_time_bounds_when_a_call_started(brain):
    backdate(brain.host.writer.store, "fixed", 1000)
    backdate(brain.host.writer.store, "ignored", 2000)
    assert ids(brain, until=2000) == ["fixed"]
    assert ids(brain, since=2000, until=3000, finding="opt_out") == ["ignored"]


async def test_a_search_reads_a_bounded_number_of_calls_and_goes_on(brain, monkeypatch):
    monkeypatch.setattr(boards, "SEARCHED_PER_PAGE", 2)
    monkeypatch.setattr(boards, "_SEARCHED_AT_ONCE", 1)
    first = board(brain.host.writer.store, "default", Filter(search="well"))
    assert first.items == [] and first.next
    assert ids(brain, search="well") == ["ignored"]
    assert Board(brain.host.writer.store, "default", Filter(search="said")).count() == (1, 2)
    by_id = board(brain.host.writer.store, "default", Filter(search="fixed"))
    assert [call["call_id"] for call in by_id.items] == ["fixed"]


async def test_a_row_shows_the_last_line_or_the_line_that_matched(brain):
    store = brain.host.writer.store
    assert board(store, "default", Filter()).items[1]["line"]["text"] == "I see."
    assert board(store, "default", Filter(search="said")).items[0]["line"]["speaker"] == "caller"


async def test_another_tenant_sees_nothing(brain):
    store = brain.host.writer.store
    for wanted in (Filter(), Filter(finding="opt_out"), Filter(search="live")):
        assert board(store, "other", wanted).items == [] == list(each_call(store, "other", wanted))
    assert "own_finding" in finding_names(store, "default")
    assert "own_finding" not in finding_names(store, "other")


async def test_bad_filters_name_their_cause(brain):
    with pytest.raises(EventError, match="did you mean 'ignored'"):
        Filter(outcome="ignord")
    with pytest.raises(EventError, match="after"):
        board(brain.host.writer.store, "default", Filter(), "1-x")


@pytest.mark.parametrize("store_url", [":memory:"])
async def test_no_query_scans_a_table_or_sorts_the_calls(brain):
    store, queries = brain.host.writer.store, []
    store._writer._raw.set_trace_callback(queries.append)
    for outcome in (None, *OUTCOMES):
        for finding in (None, "opt_out"):
            ids(brain, outcome=outcome, finding=finding, since=5)
    ids(brain, search="cue")
    overview(store, "default", 1000, None, [0, 60], "line")
    store._writer._raw.set_trace_callback(None)
    assert len(queries) > 40
    with store.reading() as execute:
        for query in queries:
            plan = " ".join(row[3] for row in execute("EXPLAIN QUERY PLAN " + query, ()))
            assert "SCAN" not in plan and "FOR ORDER BY" not in plan, (query, plan)
