"""Calls that go idle, restart, are cancelled or end twice, and brains that share things."""

import asyncio
import gc
import time

import pytest

from supafone_sidecar import ConfigError, EventError, Limits, Reasoner, StoreError, supercharge
from supafone_sidecar.testing import ScriptedModel
from tests.live.test_brain import Agent, play
from tests.support.calls import Played, agent, caller, failed_booking, tool_call, tool_result
from tests.support.waiting import until


async def go_idle(brain):
    brain.calls.sweep(time.monotonic() + 10_000)
    await until(lambda: not brain.calls.live)
    gc.collect()


async def test_a_steer_never_reaches_another_calls_agent():
    ours = Agent()
    async with supercharge(ours, call_id="a", audit=None) as brain:
        brain.attach(call_id="b")
        for call_id in "bc":
            await play(brain, failed_booking(), call_id)
        await brain.settle()
    assert ours.steers == []


async def test_an_idle_call_keeps_its_session():
    mine = Agent()
    async with supercharge(audit=None) as brain:
        brain.attach(mine, call_id="c1")
        await brain.observe({"call_id": "c1", **caller("Hold on.")})
        await go_idle(brain)
        await play(brain, failed_booking())
    assert len(mine.steers) == 1


async def test_a_fence_remembers_through_idleness_and_a_restart(tmp_path):
    charges = []

    def charge_card(amount):
        charges.append(amount)
        return {"status": "paid"}

    for _ in range(2):
        tools = {"name": "charge_card", "fence": {}}
        async with supercharge(audit=tmp_path / "calls.db", tools=tools) as brain:
            for _ in range(2):
                await asyncio.to_thread(brain.tool(charge_card, call_id="c1"), 5)
                await go_idle(brain)
    assert charges == [5]


async def test_a_cancelled_observe_still_raises_its_alert():
    alerts, asked, release = [], asyncio.Event(), asyncio.Event()

    async def transform(directive, *_):
        asked.set()
        await release.wait()

    async with supercharge(
        audit=None, directive_transform=transform, on_finding=alerts.append
    ) as brain:
        observing = asyncio.create_task(play(brain, failed_booking()))
        await asked.wait()
        observing.cancel()
        release.set()
        await until(lambda: alerts)
    assert alerts[0].finding == "tool_failed"


async def test_a_reasoner_that_the_application_made_is_left_open(monkeypatch):
    reasoner = Reasoner(ScriptedModel())
    monkeypatch.setattr(reasoner, "aclose", lambda: pytest.fail("closed"))
    await supercharge(audit=None, llm=reasoner).aclose()


async def test_a_links_error_message_stays_out_of_the_record():
    class Leaky:
        def inject(self, steer):
            raise OSError("POST /steer?api_key=sk-secret")

    async with supercharge(Leaky(), audit=None) as brain:
        await play(brain, failed_booking())
        await brain.settle()
        assert (await brain.records("c1"))[0].delivery_detail == "OSError"


async def test_a_call_that_ends_twice_is_reported_once():
    reports = []
    async with supercharge(audit=None, on_report=reports.append) as brain:
        await play(brain, [caller("Bye."), {"type": "call_end"}, {"type": "call_end"}])
    assert len(reports) == 1


async def test_bad_limits_and_a_misspelt_reflex_are_named():
    with pytest.raises(ConfigError, match="idle_seconds"):
        Limits(idle_seconds=0)
    async with supercharge(audit=None) as brain:
        with pytest.raises(EventError, match="did you mean 'dead_air'"):
            await play(
                brain, [{"type": "call_start", "contract": {"reflexes": {"dead_ari": False}}}]
            )


def test_a_call_with_endless_failures_keeps_a_bounded_report_that_is_never_clean():
    played = Played({"max_steers_per_call": 1000})
    for n in range(200):
        name = f"update_{'abcdefghijklmno'[n % 15]}{'abcdefghijklmno'[n // 15]}x"
        played.play(tool_call(name, str(n)), tool_result(name, {"error": "denied"}, str(n)))
    assert 0 < len(played.call.report().unresolved) < 70


async def test_a_call_whose_past_cannot_be_read_is_not_accused_for_lack_of_it(
    tmp_path, monkeypatch
):
    def unreadable(*_):
        raise StoreError("locked")

    async with supercharge(audit=tmp_path / "calls.db") as brain:
        monkeypatch.setattr(brain.host.writer.store, "stored_among", unreadable)
        claim = await brain.observe({"call_id": "c1", **agent("You're booked for Tuesday.")})
        assert claim.directive is None
        assert (await play(brain, failed_booking())).directive
