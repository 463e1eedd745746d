"""A resumed call is the call as it was decided, whatever today's reflexes would say."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from supafone_sidecar import BeliefRevision, Finding, Rank, Reflex
from supafone_sidecar.audit.location import open_store
from supafone_sidecar.audit.sql import release
from supafone_sidecar.audit.store import Entry, Log
from supafone_sidecar.core.call import Call
from supafone_sidecar.live.history import resume
from supafone_sidecar.live.history.timeline import Timeline
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.schema.setup import Setup
from supafone_sidecar.testing import ScriptedModel
from tests.live.history.test_what_if import ADVICE, MOVES, shout
from tests.support.calls import agent, caller, numbered
from tests.support.trail import END, cued_brain, play

RULE = "Do not offer anything."


class OptOut(Reflex):
    name, cues = "opt_out", frozenset({"caller"})

    def notice(self, event, call):
        if "stop" in event.text:
            yield BeliefRevision(emotional_state="annoyed")
            yield Finding(self.name, 0.9, Rank.TRUTH, "Confirm it.", guardrails=(RULE,), holds=True)

    def followed(self, finding, turn, call):
        return "Noted" in turn.text


class Deaf(Reflex):
    name, cues = "opt_out", frozenset({"caller"})


def brain_with(reflex, db):
    brain = cued_brain(audit=db, reflexes=[reflex])
    brain.host.reflexes = [reflex]
    return brain


def as_format_1(store):
    with store.writing() as execute:
        execute("DROP TRIGGER events_are_append_only", ())
        execute("UPDATE events SET judgment = NULL, release = NULL", ())


def standing(call):
    steers = call.decisions.steers
    turns = [(turn.key, turn.text, turn.ts, turn.seq) for turn in call.state.turns.all]
    live = steers.live and steers.live.record.id
    return call.report(), call.guidance(), live, [*steers.prohibitions], turns, call.seen


@settings(max_examples=15)
@given(st.lists(st.sampled_from(MOVES), min_size=4, max_size=14), st.booleans())
async def test_a_resumed_call_stands_where_the_live_one_does_with_no_reflex_loaded(moves, shouts):
    model = ScriptedModel(ADVICE, None, "not JSON", ADVICE)
    async with cued_brain(llm=model, directive_transform=shout if shouts else None) as brain:
        streamed = (caller(words, final=False) for words in ("He", "Hel", "Hell"))
        for number, move in enumerate([*streamed, caller("Hello."), *moves], 1):
            await play(brain, "c1", move, first=number)
            log, history = brain.host.writer.store.load("default", "c1")
            resumed = Call("c1", log.setup, ())
            resume.resume_now(resumed, history)
            assert standing(resumed) == standing(brain.calls.live["c1"].core)


@pytest.mark.parametrize("stored_as", [1, 2])
@pytest.mark.parametrize("reply", ["Noted.", "Hm."])
async def test_an_upgrade_lifts_no_prohibition_and_changes_no_report(tmp_path, stored_as, reply):
    async with brain_with(OptOut, tmp_path / "calls.db") as brain:
        await play(brain, "c1", caller("Please stop."), agent(reply))
        before = await brain.report("c1")
        if stored_as == 1:
            as_format_1(brain.host.writer.store)
    for number in (3, 4):  # The second time, a format 1 call goes on in format 2.
        async with brain_with(Deaf, tmp_path / "calls.db") as brain:
            await play(brain, "c1", caller("Hello?"), first=number)
            after = await brain.report("c1")
            assert (await brain.guidance("c1")).guardrails == [RULE]
        moving = {"seconds", "events"}
        assert after.model_dump(exclude=moving) == before.model_dump(exclude=moving)
    assert (before.clean, before.belief.emotional_state) == (reply == "Noted.", "annoyed")


@pytest.mark.parametrize("stored_as", [1, 2])
async def test_an_upgrade_invents_no_steer_and_no_cooldown(tmp_path, stored_as):
    async with brain_with(Deaf, tmp_path / "calls.db") as brain:
        await play(brain, "c1", caller("Please stop."))
        if stored_as == 1:
            as_format_1(brain.host.writer.store)
    async with brain_with(OptOut, tmp_path / "calls.db") as brain:
        await play(brain, "c1", caller("Hello?"), first=2)
        report = await brain.report("c1")
    assert (report.steers, report.findings, report.belief.emotional_state) == (0, {}, "neutral")


async def test_an_applications_reflex_has_its_memory_back(tmp_path):
    class Third(Reflex):
        name, cues, turns = "third", frozenset({"caller"}), 0

        def notice(self, event, call):
            self.turns += 1
            return [Finding(self.name, 0.9, tactical="Wrap up.")] if self.turns == 3 else []

    for number in (1, 2, 3):
        async with brain_with(Third, tmp_path / "calls.db") as brain:
            await play(brain, "c1", caller(f"Turn {number}."), first=number)
            assert len(await brain.records("c1")) == (number == 3)


async def test_a_finding_whose_transform_never_answered_is_decided_after_the_resume(tmp_path):
    async with cued_brain(audit=tmp_path / "calls.db", directive_transform=shout) as brain:
        await play(brain, "c1", caller("cue loop"))
        with brain.host.writer.store.writing() as execute:
            execute("DELETE FROM events WHERE seq > 1", ())
            execute("DELETE FROM records", ())
    async with cued_brain(audit=tmp_path / "calls.db", directive_transform=shout) as brain:
        await play(brain, "c1", caller("Hello?"), first=2)
        (record,) = await brain.records("c1")
    assert (record.trigger, record.directive.empathy_directive) == ("e1", "Be brief.")


async def test_the_console_shows_the_stored_belief_and_the_log_names_its_release(store_url):
    async with brain_with(OptOut, store_url) as brain:
        await play(brain, "c1", caller("Hello."), caller("Please stop."), END)
        store = brain.host.writer.store
        log, history = store.load("default", "c1")
        with store.reading() as execute:
            assert execute("SELECT DISTINCT release FROM events", ()) == [(release(),)]
    notes = Timeline("c1", log.setup).notes(history.steps())
    moods = {event.id: note["belief"].emotional_state for event, note in notes if "belief" in note}
    assert moods == {"e1": "neutral", "e2": "annoyed"}


async def test_a_long_call_is_resumed_whole_while_other_work_goes_on(store_url, monkeypatch):
    monkeypatch.setattr(resume, "_SLICE_SECONDS", -1)
    store, log, order = open_store(store_url), Log("default", "c1", Setup()), []
    ticks = map(parse_event, numbered([{"type": "tick"}] * 900))
    store.append([Entry(log, seq, tick, (), (), None) for seq, tick in enumerate(ticks, 1)])
    _, history = store.load("default", "c1")
    store.close()
    asyncio.get_running_loop().call_soon(order.append, "other work")
    await resume.resume(Call("c1", log.setup, ()), history, lambda event: order.append(event.id))
    assert order == ["e1", "other work", *(f"e{seq}" for seq in range(2, 901))]
