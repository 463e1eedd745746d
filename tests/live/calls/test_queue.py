"""A call's events are decided in order, and no call waits for another."""

import asyncio
import json

from supafone_sidecar import Limits, supercharge
from supafone_sidecar.live.adapter import find_adapter
from tests.live.test_brain import Agent, play
from tests.server.test_stream import exchange
from tests.support.calls import caller, failed_booking, numbered
from tests.support.serving import served

PATIENT = Limits(transform_seconds=60)


class Stuck:
    """A transform that waits to be released."""

    def __init__(self):
        self.asked, self.release = asyncio.Event(), asyncio.Event()

    async def transform(self, directive, *_):
        self.asked.set()
        await self.release.wait()
        return directive


async def test_one_socket_answers_other_calls_while_one_waits_and_keeps_that_ones_order():
    stuck = Stuck()
    brain = supercharge(audit=None, directive_transform=stuck.transform, limits=PATIENT)
    slow = numbered([*failed_booking(), caller("Hello?")], "slow")
    async with served(brain) as server, server.socket() as socket:
        await exchange(socket, slow[:2])
        for event in slow[2:]:
            await socket.send(json.dumps(event))
        await stuck.asked.wait()
        others = await exchange(socket, numbered([caller("Hello.")], "other"))
        stuck.release.set()
        late = [json.loads(await socket.recv()) for _ in range(4)]
    assert others == [{"type": "ack", "call_id": "other", "id": "e1"}]
    assert [frame.get("id", frame["type"]) for frame in late] == [
        "directive",
        "finding",
        "e3",
        "e4",
    ]


async def test_a_transform_may_ask_about_its_own_call():
    async def transform(directive, belief, state):
        await brain.report(state.call_id)
        return directive

    async with supercharge(audit=None, directive_transform=transform, limits=PATIENT) as brain:
        assert (await play(brain, failed_booking())).directive


def test_what_is_queued_when_the_loop_closes_is_still_decided_and_stored():
    brain = supercharge(audit=None, directive_transform=lambda it, *_: it, limits=PATIENT)

    async def feed_and_leave():
        call = brain.attach(call_id="c1")
        for event in [*failed_booking(), {"type": "call_end"}]:
            call.feed(event)

    asyncio.run(feed_and_leave())
    report = asyncio.run(brain.report("c1"))
    asyncio.run(brain.aclose())
    assert (report.ended, report.findings) == (True, {"tool_failed": 1})


async def test_a_steer_is_compiled_once_and_takes_the_link_and_not_the_socket_too(monkeypatch):
    compiled, mine, told = [], Agent(), []
    generic = type(find_adapter("generic"))
    compile_ = generic.compile
    monkeypatch.setattr(generic, "compile", lambda *it: compiled.append(it) or compile_(*it))
    brain = supercharge(mine, call_id="c1", audit=None, on_directive=told.append)
    async with served(brain) as server, server.socket() as socket:
        frames = await exchange(socket, numbered(failed_booking()))
        await brain.settle()
    assert {frame["type"] for frame in frames} == {"ack", "finding"}
    assert len(compiled) == len(mine.steers) == len(told) == 1
