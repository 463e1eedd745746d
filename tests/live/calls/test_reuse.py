"""A second call under an earlier call's id inherits nothing, and a resend is not a second call."""

import pytest

from supafone_adapters.in_process import declaration
from supafone_sidecar import Remote, supercharge
from tests.live.test_brain import Agent, play
from tests.support.calls import caller, failed_booking, numbered, tool_call, tool_result
from tests.support.serving import TOKEN, served

TOOLS = [{"name": "issue_refund", "writes": True, "fence": {"requires": ["verify_identity"]}}]
START, END = {"type": "call_start"}, {"type": "call_end"}
VERIFIED = [
    tool_call("verify_identity", "v"),
    tool_result("verify_identity", {"verified": True}, "v"),
]
CARD = caller("My card number is 4111 1111 1111 1111.")


async def unnumbered(brain, events):
    for event in events:
        await brain.observe({"call_id": "c1", **event})


def may_refund(brain):
    return brain.check_tool("c1", "issue_refund", {"amount": 500}) is None


async def stored_calls(brain):
    await brain.settle()
    await brain.host.writer.flush()
    return brain.host.writer.store.calls("default").items


async def test_a_new_start_ends_the_call_that_never_ended_and_inherits_nothing():
    reports = []
    async with supercharge(audit=None, tools=TOOLS, on_report=reports.append) as brain:
        await unnumbered(brain, [START, *VERIFIED])
        assert may_refund(brain)
        await unnumbered(brain, [START])
        assert not may_refund(brain)
        assert sorted(call["ended"] for call in await stored_calls(brain)) == [False, True]
    assert len(reports) == 1


@pytest.mark.parametrize("first", [[START], []])
async def test_a_new_start_inherits_nothing_from_a_process_that_stopped(tmp_path, first):
    async with supercharge(audit=tmp_path / "calls.db", tools=TOOLS) as brain:
        await unnumbered(brain, [*first, *VERIFIED])
    async with supercharge(audit=tmp_path / "calls.db", tools=TOOLS) as brain:
        assert may_refund(brain)
        await unnumbered(brain, [START])
        assert not may_refund(brain)


async def test_a_frameworks_session_inherits_nothing_even_before_its_start(tmp_path):
    async with supercharge(audit=tmp_path / "calls.db", tools=TOOLS) as brain:
        await unnumbered(brain, [START, *VERIFIED])
    async with supercharge(audit=tmp_path / "calls.db", tools=TOOLS) as brain:
        call = brain.attach(Agent(), "c1")
        declaration(call)
        await call.observe(caller("Hi, this is Bob."))
        assert not may_refund(brain)


@pytest.mark.parametrize("ending", [[END], []])
async def test_the_next_call_is_heard_whole_though_it_is_numbered_like_the_last(ending):
    async with supercharge(audit=None, tools=TOOLS) as brain:
        await play(brain, [START, caller("Hello."), *VERIFIED, *ending])
        result = await play(brain, [START, caller("Hello."), *failed_booking()])
        assert result.records[0].findings == ["tool_failed"] and not may_refund(brain)
        await brain.host.writer.flush()
        events = brain.host.writer.store.events("default", "c1").items
        assert [event["id"] for event in events[:5]] == ["e1", "e2", "e3", "e4", "e5"]


async def test_a_start_with_other_facts_is_another_call_whatever_its_id():
    async with supercharge(audit=None, tools=TOOLS) as brain:
        await play(brain, [{**START, "facts": {"customer": "Alice"}}, *VERIFIED])
        await play(brain, [{**START, "facts": {"customer": "Bob"}}])
        assert not may_refund(brain)


async def test_a_fence_trusts_no_ended_call_while_its_start_may_be_anothers():
    async with supercharge(audit=None, tools=TOOLS) as brain:
        await play(brain, [START, *VERIFIED, END])
        await play(brain, [START])
        assert not may_refund(brain)


@pytest.mark.parametrize("ending", [[END], []])
async def test_a_whole_call_sent_again_is_one_call_though_parts_were_masked(tmp_path, ending):
    events = numbered([START, CARD, caller("I am Alice."), *failed_booking(), *ending])
    for is_again in (False, True):
        async with supercharge(
            audit=tmp_path / "calls.db", redact=lambda text: text.replace("Alice", "a name")
        ) as brain:
            assert {(await brain.observe(event)).repeat for event in events} == {is_again}
            await brain.observe({"call_id": "c1", "id": "late", **caller("Bye.")})
            assert len(await stored_calls(brain)) == 1


async def test_a_start_that_continues_or_comes_through_the_calls_session_only_adds():
    async with supercharge(audit=None, tools=TOOLS) as brain:
        await unnumbered(brain, [START, *VERIFIED, {**START, "continues": True}])
        assert may_refund(brain)
    async with supercharge(Agent(), call_id="c1", audit=None, tools=TOOLS) as brain:
        await unnumbered(brain, [START, *VERIFIED, {**START, "facts": {"plan": "gold"}}])
        assert may_refund(brain)


async def test_a_server_parts_and_joins_calls_as_its_remote_client_does():
    async with served() as server:
        remote = Remote(server.url, TOKEN, seconds=60)
        async with supercharge(remote=remote) as brain:
            call = brain.attach(call_id="c1")
            await unnumbered(brain, [START, *VERIFIED, START])
            assert len(await stored_calls(server.brain)) == 1
            await call.detach()
        async with supercharge(remote=remote) as brain:
            await unnumbered(brain, [START])
            assert len(await stored_calls(server.brain)) == 2
