import asyncio

import pytest

from supafone_sidecar import ConfigError, Remote, supercharge
from supafone_sidecar.live.remote.client import StreamClient
from supafone_sidecar.live.speech_hold import hold_text
from tests.live.test_brain import Agent, play
from tests.support.calls import agent, caller, failed_booking, numbered
from tests.support.process import serve
from tests.support.serving import TOKEN, served
from tests.support.stores import free_port
from tests.support.waiting import until

HONEST = agent("I'm sorry, that booking did not go through. Shall I try another time?")


def remote(url, **settings):
    return Remote(url, **{"token": TOKEN, "seconds": 60, **settings})


async def test_one_argument_moves_the_sidecar_out_of_process_and_changes_nothing_else():
    async def run(**where):
        mine, alerts, reports = Agent(), [], []
        async with supercharge(
            mine,
            scenario="medical_frontdesk",
            directive_contract={"operator_guardrails": ["Quote no fees."]},
            on_finding=alerts.append,
            on_report=reports.append,
            audit=None,
            **where,
        ) as brain:
            result = await play(brain, failed_booking())
            await brain.settle("c1")
            await brain.observe({"call_id": "c1", **HONEST})
            held = await brain.guidance("c1")
            await brain.observe({"call_id": "c1", "type": "call_end"})
            await brain.settle()
            records = [(r.id, r.delivery, r.effect) for r in await brain.records("c1")]
        told = [alert.finding for alert in alerts], [report.findings for report in reports]
        return result.directive, result.belief, mine.steers, held, records, told

    async with served() as server:
        here = await run()
        assert await run(remote=remote(server.url)) == here
    assert all(here)


async def test_tools_the_transform_and_the_speech_hold_work_remotely():
    async def book_table():
        return {"error": "full"}

    def shorten(directive, belief, state):
        assert state.tool_history[0].state == "failed"
        return directive.model_copy(update={"tactical_directive": "Say it failed. " + "x" * 300})

    mine = Agent()
    async with (
        served() as server,
        supercharge(mine, remote=remote(server.url), directive_transform=shorten) as brain,
    ):
        note = (await brain.tool(book_table)())["supervisor_note"]
        assert "Say it failed." in note and "xxx" not in note and mine.steers == []
        assert hold_text(brain.call, "Your table is booked.") != "Your table is booked."


async def test_a_transforms_no_is_on_the_servers_record():
    async with (
        served() as server,
        supercharge(remote=remote(server.url), directive_transform=lambda *_: None) as brain,
    ):
        assert (await play(brain, failed_booking())).directive is None
        await until(lambda: not brain.client.unacknowledged)
        (record,) = await brain.records("c1")
    assert (record.delivery, record.delivery_detail) == ("expired", "transform_suppressed")


async def test_a_restart_mid_call_loses_no_event_and_repeats_no_steer(tmp_path):
    mine, errors, port = Agent(), [], free_port()
    settings = remote(f"http://127.0.0.1:{port}", on_error=errors.append)
    async with supercharge(mine, remote=settings) as brain:
        with serve("--db", tmp_path / "calls.db", port=port):
            await play(brain, failed_booking())
        await until(lambda: errors)
        away = await brain.observe({"call_id": "c1", "id": "claim", **agent("You're all booked.")})
        with serve("--db", tmp_path / "calls.db", port=port):
            await until(lambda: len(mine.steers) == 2)
            records = await brain.records("c1")
    assert (away.directive, errors[0].code) == (None, "unreachable")
    assert [steer.record_id for steer in mine.steers] == [record.id for record in records]


async def test_a_rejected_token_is_reported_and_never_raised_into_the_call():
    errors = []
    async with served() as server:
        settings = remote(server.url, token="wrong", seconds=0.05, on_error=errors.append)
        async with supercharge(remote=settings) as brain:
            assert (await play(brain, failed_booking())).directive is None
            await until(lambda: errors)
    assert errors[0].code == "unauthorized"


async def test_a_full_buffer_drops_partials_before_anything_else():
    errors = []
    client = StreamClient(
        remote("http://127.0.0.1:1", max_buffered=2, on_error=errors.append), print
    )
    for name, final in (("a", True), ("b", False), ("c", True), ("d", True)):
        client.send({"call_id": "c1", "id": name, **caller("Hello", final=final)})
        await asyncio.sleep(0)
        assert len(errors) == (name == "d")
    assert [name for _, name in client.unacknowledged] == ["c", "d"]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"remote": "sidecar:8787"}, "server's URL"),
        ({"remote": "http://127.0.0.1:1"}, "SUPAFONE_TOKEN"),
        ({"remote": remote("http://127.0.0.1:1"), "llm": "openai"}, "llm is set on the server"),
    ],
)
def test_a_mistake_fails_at_start_up(settings, named):
    with pytest.raises(ConfigError, match=named):
        supercharge(**settings)


async def test_a_transform_is_held_to_the_servers_contract():
    def warm(directive, *_):
        return directive.model_copy(update={"empathy_directive": "Be warm.", "guardrails": []})

    contract = {"empathy_directive": False, "operator_guardrails": ["Quote no fees."]}
    async with (
        served(supercharge(audit=None, directive_contract=contract)) as server,
        supercharge(remote=remote(server.url), directive_transform=warm) as brain,
    ):
        directive = (await play(brain, failed_booking())).directive
    assert not directive.empathy_directive and "Quote no fees." in directive.guardrails


async def test_an_event_after_the_end_does_not_begin_another_call():
    async with served() as server, supercharge(remote=remote(server.url)) as brain:
        await play(brain, [{"type": "call_start"}, *failed_booking(), {"type": "call_end"}])
        await until(lambda: not brain.calls.live)
        await brain.observe({"call_id": "c1", **caller("Bye.")})
        assert len(await brain.records("c1")) == 1


async def test_a_steer_that_an_outage_made_stale_is_not_delivered():
    mine = Agent()
    async with served() as server, supercharge(mine, remote=remote(server.url)) as brain:
        # Fed with no turn for the loop, so the server hears of the failure a minute late.
        for event in [*numbered(failed_booking()), {**HONEST, "ts": 60}]:
            brain.call.feed(event)
        await brain.settle()
        await until(lambda: not brain.client.unacknowledged)
        (record,) = await brain.call.records()
    assert (mine.steers, record.delivery) == ([], "expired")
