"""A large value is set aside at once and worked on off the loop, and is judged like any other."""

import asyncio
import threading

import orjson
import pytest

from supafone_sidecar import Finding, LimitError, Reflex, supercharge
from supafone_sidecar.live.speech_hold import SpeechHold
from supafone_sidecar.redaction.redactor import Redactor
from supafone_sidecar.schema.errors import OverloadError
from supafone_sidecar.schema.events import ToolResult
from supafone_sidecar.schema.parse import parse_event
from tests.support.calls import agent
from tests.support.waiting import until

CARD = "4111 1111 1111 1111"
RESULT = {"type": "tool_result", "tool_call_id": "t", "name": "get_orders"}
ONCE = {"name": "update_orders", "fence": {"once": True}}


def orders(count=2000):
    return [{"order": number, "status": "shipped"} for number in range(count)]


def nested(value, depth):
    for _ in range(depth):
        value = [value]
    return value


async def stored(brain, call_id="c"):
    await brain.records(call_id)
    return brain.host.writer.store.events(brain.host.tenant, call_id).items


@pytest.mark.parametrize("count", [3, 2000])
@pytest.mark.parametrize("way", ["mapping", "object", "another thread"])
async def test_what_the_application_changes_afterwards_is_not_seen(count, way):
    async with supercharge(audit=None, call_id="c") as brain:
        event = {**RESULT, "call_id": "c", "result": orders(count)}
        given = ToolResult(**event) if way == "object" else event
        theirs = given.result if way == "object" else event["result"]

        def feed_and_change():
            brain.call.feed(given)
            theirs[0]["status"] = "lost"
            brain.call.feed({"type": "stage", "stage": "later"})

        if way == "another thread":
            thread = threading.Thread(target=feed_and_change)
            thread.start()
            thread.join()
            await asyncio.sleep(0)
        else:
            feed_and_change()
        first, second = await stored(brain)
    assert first["result"] == orders(count) and second["type"] == "stage"


@pytest.mark.parametrize("as_text", [False, True])
async def test_a_card_at_the_end_of_a_large_value_is_masked_and_the_rest_is_kept(as_text):
    value = {"orders": orders(), "note": f"Paid with {CARD}"}
    given = orjson.dumps(value).decode() if as_text else value
    async with supercharge(audit=None, call_id="c") as brain:
        await brain.call.observe({"type": "call_start", "metadata": value})
        await brain.call.observe({**RESULT, "type": "tool_call", "arguments": given})
        await brain.call.observe({**RESULT, "result": given})
        start, called, returned = await stored(brain)
        report = brain.host.writer.store.call(brain.host.tenant, "c")
    result = orjson.loads(returned["result"]) if as_text else returned["result"]
    for kept in (start["metadata"], report["metadata"], called["arguments"], result):
        assert kept == {"orders": orders(), "note": "Paid with [card ending 1111]"}


@pytest.mark.parametrize("at", range(19_975, 20_010, 5))
def test_a_card_is_masked_wherever_it_falls_in_a_long_text(at):
    text = ("words " * 5000)[: at - 1] + f" {CARD} " + "words " * 1000
    event = ToolResult(**RESULT, call_id="c", result=text)
    Redactor().mask(event)
    assert event.result == text.replace(CARD, "[card ending 1111]")


async def test_a_large_value_that_is_too_deep_is_refused_but_its_tool_is_still_settled():
    async def get_orders():
        return nested(orders(), 70)

    async with supercharge(audit=None, call_id="c") as brain:
        with pytest.raises(LimitError, match="tool_result: result: nested deeper"):
            await brain.call.observe({**RESULT, "result": await get_orders()})
        await brain.tool(get_orders)()
        assert [event["type"] for event in await stored(brain)] == ["tool_call", "tool_result"]


@pytest.mark.parametrize(
    "event",
    [
        {"type": "call_end", "reason": "words " * 1000},
        {"type": "refusal", "subject": "book", "cause": "words " * 1000},
        {"type": "delivery", "record_id": "r", "status": "failed", "detail": "words " * 1000},
        {"type": "speech_held", "text": "Done.", "replacement": "words " * 1000},
        {"type": "call_start", "tools": [{"name": "book", "description": "words " * 1000}]},
    ],
    ids=lambda event: event["type"],
)
async def test_long_text_in_any_field_is_masked_off_the_loop(event):
    threads = set()

    def redact(text):
        threads.add(threading.current_thread())
        return text

    async with supercharge(audit=None, call_id="c", redact=redact) as brain:
        await brain.call.observe(event)
    assert threads and threading.current_thread() not in threads


async def test_a_fence_checks_large_arguments_off_the_loop_and_still_lets_one_run(monkeypatch):
    threads, runs, as_said = set(), [], Redactor.as_said

    def noted(self, arguments):
        threads.add(threading.current_thread())
        return as_said(self, arguments)

    async def update_orders(orders):
        runs.append(orders)
        return {"status": "updated"}

    monkeypatch.setattr(Redactor, "as_said", noted)
    async with supercharge(audit=None, call_id="c", tools=[ONCE]) as brain:
        tool = brain.tool(update_orders)
        answers = await asyncio.gather(tool(orders()), tool(orders()))
    assert len(runs) == 1 and answers[1]["ok"] is False
    assert threads and threading.current_thread() not in threads


async def test_a_write_that_begins_during_a_long_check_is_counted(monkeypatch):
    as_said, arguments = Redactor.as_said, {"orders": orders()}
    begun = [{**RESULT, "type": "tool_call", "name": "update_orders", "arguments": arguments}]

    def interrupted(self, given):
        if begun:
            brain.call.feed(begun.pop())
        return as_said(self, given)

    monkeypatch.setattr(Redactor, "as_said", interrupted)
    async with supercharge(audit=None, call_id="c", tools=[ONCE]) as brain:
        assert "already running" in await brain.checked_tool("c", "update_orders", arguments)


async def test_more_details_than_anyone_could_agree_to_are_refused():
    fenced = {"name": "update_orders", "fence": {"confirm": True}}
    async with supercharge(audit=None, call_id="c", tools=[fenced]) as brain:
        cause = await brain.checked_tool("c", "update_orders", {"orders": orders()})
    assert "too many details" in cause


async def test_a_long_reply_given_at_once_lets_the_loop_turn_and_is_spoken_whole():
    text, turns = "Thank you for waiting. " * 100, []
    async with supercharge(audit=None, call_id="c") as brain:
        await SpeechHold(brain.call).push(text[:50])  # From now on the encoder is not waited for.
        hold = SpeechHold(brain.call)
        asyncio.get_running_loop().call_soon(turns.append, "turned")
        assert "".join([*await hold.push(text), *await hold.flush()]) == text
        assert turns


async def test_a_figure_is_judged_off_the_loop_once_small_results_have_piled_up():
    threads = {}

    class Noting(Reflex):
        name, cues = "noting", frozenset({"agent"})

        def notice(self, event, call):
            threads[event.text] = threading.current_thread()
            return ()

    async with supercharge(audit=None, call_id="c", reflexes=[Noting]) as brain:
        await brain.call.observe(agent("It is $5."))
        for at in "abcdef":
            await brain.call.observe({**RESULT, "tool_call_id": at, "result": orders(10)})
        for said in ("It is $6.", "Anything else?"):
            await brain.call.observe(agent(said))
    on_the_loop = [said for said, it in threads.items() if it is threading.current_thread()]
    assert on_the_loop == ["It is $5.", "Anything else?"] and len(threads) == 3


class Slow(Reflex):
    """Stays in `notice`, on its thread, until it is let go. Then it finds something."""

    name, cues = "slow", frozenset({"tool_result"})

    def notice(self, event, call):
        self.is_inside.set()
        self.may_leave.wait(60)
        self.is_inside.clear()
        return [Finding(self.name, 0.9, tactical="Read the order back.")]

    def deadline(self, call):
        self.asked_meanwhile.append(self.is_inside.is_set())
        return 0.2


@pytest.fixture
def slow():
    events = {"is_inside": threading.Event(), "may_leave": threading.Event()}
    yield (kind := type("Slow", (Slow,), {**events, "asked_meanwhile": []}))
    kind.may_leave.set()


async def test_the_timer_leaves_a_call_alone_while_a_thread_decides_and_rings_afterwards(slow):
    async with supercharge(audit=None, call_id="c", reflexes=[slow]) as brain:
        await brain.call.observe({"type": "stage", "stage": "greet", "ts": 0})
        brain.call.feed({**RESULT, "result": orders(100), "ts": 0})
        await until(slow.is_inside.is_set)
        await asyncio.sleep(0.25)
        slow.may_leave.set()
        await until(lambda: "tick-0.200" in brain.calls.live["c"].core.seen)
    assert not any(slow.asked_meanwhile)


@pytest.mark.parametrize("is_regained", [True, False])
async def test_no_steer_leaves_once_the_lease_has_lapsed_during_a_long_decision(slow, is_regained):
    async with supercharge(audit=None, reflexes=[slow]) as brain:
        await brain.observe({"type": "call_start", "call_id": "c"})
        call, frames = brain.calls.live["c"], []
        call.outbox.connect(frames.append)
        ticket = brain.queue(parse_event({**RESULT, "call_id": "c", "result": orders(100)}))
        await until(slow.is_inside.is_set)
        asked = []
        brain.host.holds_lease = asked.append
        slow.may_leave.set()
        await until(lambda: asked or ticket.is_done)
        assert frames == []
        brain.host.holds_lease = None
        if not is_regained:
            brain.calls.abandon(call)
        await ticket.done()
    assert [frame["type"] for frame in frames] == ["directive", "finding"] * is_regained
    assert isinstance(ticket.error, OverloadError) != is_regained
