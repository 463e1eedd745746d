import asyncio
import gc
import time
import weakref

import pytest

from supafone_sidecar import (
    Alert,
    CallReport,
    ConfigError,
    EventError,
    LimitError,
    Limits,
    Steer,
    supercharge,
)
from tests.support.calls import agent, caller, failed_booking, numbered, tool_call


class Agent:
    def __init__(self):
        self.steers = []

    def inject(self, steer):
        self.steers.append(steer)


async def play(brain, events, call_id="c1"):
    return [await brain.observe(event) for event in numbered(events, call_id)][-1]


async def test_the_steer_reaches_the_agent_before_its_next_word_and_is_followed_up():
    mine = Agent()
    async with supercharge(mine, scenario="legal_intake") as brain:
        result = await play(brain, failed_booking())
        assert [steer.directive for steer in mine.steers] == [result.directive]
        await brain.settle("c1")
        honest = agent("I'm sorry, that booking did not go through. Shall I try another time?")
        await brain.observe({"call_id": "c1", **honest})
        (record,) = await brain.records("c1")
    assert (record.delivery, record.effect, record.trigger) == ("sent", "followed", "e3")
    assert record.steer == [{"role": "system", "content": mine.steers[0].text}]


@pytest.mark.parametrize("status", ["failed", "expired"])
async def test_a_delivery_that_raises_or_hangs_is_recorded_as_it_went(status):
    class Unwell:
        async def inject(self, steer):
            if status == "failed":
                raise ConnectionError
            await asyncio.Event().wait()

    async with supercharge(Unwell(), audit=None, limits=Limits(delivery_seconds=0.05)) as brain:
        await play(brain, failed_booking())
        await brain.settle("c1")
        assert [record.delivery for record in await brain.records("c1")] == [status]


async def test_shadow_records_and_alerts_but_sends_nothing():
    mine, alerts = Agent(), []
    async with supercharge(mine, audit=None, mode="shadow", on_finding=alerts.append) as brain:
        await brain.observe({"type": "call_start", "call_id": "c1", "mode": "apply"})
        result = await play(brain, failed_booking())
        assert (result.directive, await brain.guidance("c1")) == (None, None)
        assert [record.delivery for record in await brain.records("c1")] == ["shadow"]
    assert (mine.steers, len(alerts)) == ([], 1)


async def test_guidance_gives_the_live_directive_and_marks_it_sent():
    async with supercharge(audit=None) as brain:
        result = await play(brain, failed_booking())
        assert await brain.guidance("c1", wait=0.3) == result.directive
        assert await brain.guidance("another") is None
        assert (await brain.records("c1"))[0].delivery == "sent"


async def test_repeats_are_ignored_and_calls_share_nothing():
    async with supercharge(audit=None) as brain:
        await play(brain, failed_booking())
        again = await play(brain, failed_booking())
        other = await play(brain, [caller("Hello.")], "c2")
    assert (again.repeat, again.records) == (True, [])
    assert (other.belief.intent, other.belief.surface_facts) == ("unknown", [])


async def test_a_bad_event_is_refused_and_the_call_goes_on():
    async with supercharge(audit=None) as brain:
        with pytest.raises(EventError, match="speaker"):
            await brain.observe({"type": "transcript", "call_id": "c1", "text": "Hi."})
        assert (await play(brain, failed_booking())).directive


async def test_notices_come_by_iterator_and_a_broken_callback_harms_nothing():
    async with supercharge(audit=None, on_directive=lambda _: 1 / 0) as brain:
        notices = brain.notices("c1")
        await play(brain, [*failed_booking(), {"type": "call_end"}])
        assert [type(notice) async for notice in notices] == [Alert, Steer, CallReport]


async def test_a_call_is_freed_at_its_end_and_its_records_stay():
    async with supercharge(audit=None) as brain:
        await play(brain, failed_booking())
        state = weakref.ref(brain.calls.live["c1"])
        await brain.observe({"type": "call_end", "call_id": "c1"})
        await brain.settle()
        assert len(await brain.records("c1")) == 1
        gc.collect()
        assert state() is None


async def test_an_idle_call_is_freed_and_goes_on_if_it_speaks_again():
    async with supercharge(audit=None) as brain:
        await play(brain, failed_booking())
        brain.calls.sweep(time.monotonic() + 10_000)
        await brain.settle()
        await asyncio.gather(*brain.host.background.tasks)
        assert not brain.calls.live
        result = await brain.observe({"call_id": "c1", **agent("You're booked for Tuesday.")})
    assert (result.belief.intent, result.records[0].outcome) == ("book_appointment", "accepted")


async def test_an_id_used_again_is_a_new_call_and_the_old_one_is_kept(tmp_path):
    async with supercharge(audit=tmp_path / "calls.db") as brain:
        await play(brain, [*failed_booking(), {"type": "call_end"}])
        await brain.observe({"type": "call_start", "call_id": "c1"})
        assert await brain.records("c1") == []
        assert len(brain.host.writer.store.calls("default").items) == 2


async def test_a_hanging_write_is_noticed_with_no_further_event():
    contract = {"reflexes": {"tool_stalled": {"seconds": 0.05}}}
    async with supercharge(audit=None, directive_contract=contract) as brain:
        findings = brain.findings()
        await brain.observe({"call_id": "c1", **tool_call("book_appointment")})
        assert (await asyncio.wait_for(anext(findings), 30)).finding == "tool_stalled"


async def test_past_the_limit_new_calls_are_refused_and_live_ones_go_on():
    async with supercharge(audit=None, limits=Limits(live_calls=1)) as brain:
        await brain.observe({"type": "call_start", "call_id": "c1"})
        with pytest.raises(LimitError, match="1 live calls"):
            await play(brain, [caller("Hello.")], "c2")
        assert (await play(brain, failed_booking())).directive


async def test_events_fed_from_another_thread_arrive_in_order():
    mine = Agent()
    async with supercharge(audit=None) as brain:
        call = brain.attach(mine, call_id="c1")
        events = [*failed_booking(), {"type": "nonsense"}]
        await asyncio.to_thread(lambda: [call.feed(event) for event in events])
        await call.settle()
    assert (len(mine.steers), call.malformed) == (1, 1)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"scenario": "legal"}, "legal_intake"),
        ({"mode": "shadwo"}, "shadow"),
        ({"senario": "support"}, "did you mean 'scenario'"),
        ({"llm": "antropic"}, "did you mean 'anthropic'"),
        ({"llm": "groq"}, "GROQ_API_KEY"),
        ({"agent": object()}, "inject"),
        ({"directive_contract": {"reflexes": {"lop": False}}}, "did you mean 'loop'"),
        ({"directive_transform": "approve"}, "should be a function"),
    ],
)
def test_a_mistake_in_configuration_fails_at_start_up(settings, named, monkeypatch):
    monkeypatch.delenv("GROQ_API_KEY", raising=False)
    with pytest.raises(ConfigError, match=named):
        supercharge(audit=None, **settings)


def test_a_brain_built_before_any_loop_serves_one_loop_after_another():
    brain = supercharge(audit=None)
    asyncio.run(play(brain, failed_booking()))
    assert len(asyncio.run(brain.records("c1"))) == 1
    asyncio.run(brain.aclose())
