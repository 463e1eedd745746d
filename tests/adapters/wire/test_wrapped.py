"""What holds for every runtime whose connection the application hands us."""

import asyncio
import contextlib
import json
import threading

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect as connect_blocking

from supafone_adapters.conformance.loopback import until, vendor_socket
from supafone_adapters.wire import link
from supafone_adapters.wire.notes import frame_id
from supafone_sidecar import supercharge
from supafone_sidecar.core.render import HEADER
from supafone_sidecar.live.adapter import Steer, find_adapter
from supafone_sidecar.live.calls.host import Limits
from supafone_sidecar.schema.errors import ConfigError
from tests.adapters.wire.rig import delivery, notes, rigged, steers
from tests.adapters.wire.sockets import RUNTIMES
from tests.adapters.wire.strict import CLAIM, FAILURE, REQUEST

every_runtime = pytest.mark.parametrize("name", RUNTIMES)
APPENDING = [name for name in RUNTIMES if not find_adapter(name).capabilities.replace]


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(link, "VERDICT_SECONDS", 30)


@every_runtime
async def test_a_steer_arrives_as_exactly_the_silent_frames_and_is_acked_only_by_an_ack(name):
    async with rigged(name) as rig:
        await rig.whisper("Offer a callback.")
        (record,) = await steers(rig.brain)
        adapter = rig.brain.call.adapter
        steer = Steer.of(record.directive, "call-1", record.id, adapter)
        assert steer.startswith(HEADER + " Offer a callback.")
        expected = rig.runtime.steer(steer.text, frame_id(steer))
        assert rig.vendor.received[len(rig.runtime.opening) :] == expected == record.steer
        assert rig.state.turns.all == [], "the echo of the steer was taken for speech"
        if name == "hume":
            assert record.delivery == "pending"
            await rig.hear(rig.runtime.caller("Go on."))
            (record,) = await steers(rig.brain)
        assert record.delivery == ("acknowledged" if adapter.capabilities.acknowledge else "sent")


@every_runtime
async def test_the_agent_has_the_steer_before_it_can_reply_to_a_failed_tool(name):
    async with rigged(name) as rig:
        await rig.fail_booking()
        (record,) = await steers(rig.brain)
        received, can = rig.vendor.received, rig.brain.call.adapter.capabilities
        (note,) = notes(received)
        assert record.findings == ["tool_failed"]
        if can.rides_in_tool_result:
            assert "slot taken" in json.dumps(note) and "supervisor_note" in json.dumps(note)
            assert (record.delivery, record.delivery_detail) == ("sent", "in the tool result")
        else:
            assert received == [
                *rig.runtime.tool_result(FAILURE),
                note,
                {"type": "response.create"},
            ]
        (use,) = rig.state.ledger.uses
        assert use.state == "failed" and HEADER not in str(use.result)


@every_runtime
async def test_a_healthy_call_passes_through_untouched(name):
    async with rigged(name) as rig:
        result = [*rig.runtime.tool_result('{"status":"booked"}'), *rig.runtime.asks_for_reply]
        await rig.hear([*rig.runtime.caller(REQUEST), *rig.runtime.tool_call()])
        await rig.send(result)
        await rig.hear(rig.runtime.agent(CLAIM))
        await rig.quiet()
        assert rig.vendor.received == [*rig.runtime.opening, *result]
        assert [turn.text for turn in rig.state.turns.all] == [REQUEST, CLAIM]
        assert await steers(rig.brain) == []


@every_runtime
async def test_shadow_mode_records_the_steer_and_sends_nothing(name):
    async with rigged(name, mode="shadow") as rig:
        await rig.fail_booking()
        (record,) = await steers(rig.brain)
        assert record.delivery == "shadow" and notes(record.steer)
        assert notes(rig.vendor.received) == []


@every_runtime
async def test_unknown_and_malformed_frames_are_counted_and_reach_the_application(name, caplog):
    async with rigged(name) as rig:
        odd = ['{"type":"brand.new"}', "not json", "[1]", b"{\x00\xff audio", b"\x01\x02"]
        for message in odd:
            await rig.vendor.connection.send(message)
        assert [await rig.socket.recv() for _ in odd] == odd
        assert (rig.brain.call.skipped, rig.brain.call.malformed) == (1, 2)
        assert "not a JSON object" in caplog.text
        await rig.fail_booking()
        assert len(notes(rig.vendor.received)) == 1


@pytest.mark.parametrize("name", APPENDING)
async def test_steers_that_cannot_be_removed_stop_at_the_budget(name):
    async with rigged(name, directive_contract={"max_steers_per_call": 60}) as rig:
        for n in range(40):
            tip = {"type": "whisper", "source": "desk", "text": f"Tip {n}: " + "go on " * 36}
            await rig.brain.call.observe(tip)
            await rig.brain.settle()
        await rig.quiet()
        records, adapter = await steers(rig.brain), rig.brain.call.adapter
        out = [r for r in records if r.delivery != "failed"]
        spent = sum(len(Steer.of(r.directive, "c", r.id, adapter)) for r in out)
        assert adapter.capabilities.budget_chars - 400 < spent <= adapter.capabilities.budget_chars
        assert len(notes(rig.vendor.received)) == len(out)
        assert "budget" in records[-1].delivery_detail

        await rig.whisper("This is a person. " + "Go on. " * 30)
        assert len(notes(rig.vendor.received)) == len(out) + 1


@pytest.mark.parametrize(
    ("reply", "effect"),
    [
        ("I'm sorry, that booking did not go through. Shall we try another day?", "followed"),
        (CLAIM, "ignored"),
        ("Supervisor note, do not read aloud, the booking failed.", "leaked"),
    ],
)
async def test_the_agents_next_turn_is_judged(reply, effect):
    async with rigged("elevenlabs") as rig:
        await rig.fail_booking()
        await rig.hear(rig.runtime.agent(reply))
        assert (await steers(rig.brain))[0].effect == effect


async def test_a_frame_that_the_runtime_would_not_take_closes_the_stand_in():
    async with (
        vendor_socket(RUNTIMES["ultravox"]().rule) as vendor,
        connect(vendor.url, proxy=None) as socket,
    ):
        await socket.send('{"type":"user_text_message","text":"<instruction>x</instruction>"}')
        with pytest.raises(ConnectionClosed, match="1007"):
            await socket.recv()


@pytest.mark.parametrize(("code", "is_over"), [(1000, True), (1011, False)])
async def test_a_close_ends_the_call_and_a_break_only_idles_it(code, is_over):
    async with rigged("deepgram") as rig:
        await rig.hear(rig.runtime.agent("Hello there")[:1])
        state = rig.state
        await rig.vendor.hang_up(code)
        with pytest.raises(ConnectionClosed):
            await rig.socket.recv()
        await rig.brain.settle()
        assert state.ended and state.idled is not is_over
        assert [(turn.text, turn.final) for turn in state.turns.all] == [("Hello there", True)]


async def test_closing_the_brain_gives_the_connection_back_as_it_was():
    async with rigged("deepgram") as rig:
        with pytest.raises(ConfigError, match="supervised already"):
            rig.brain.attach(rig.socket, runtime="deepgram")
        await rig.brain.aclose()
        assert not {"send", "recv", "close"} & vars(rig.socket).keys()
        await rig.hear(rig.runtime.caller("Still there?"))


async def test_with_ride_off_the_result_is_untouched_and_the_steer_goes_first():
    async with rigged("elevenlabs", ride=False) as rig:
        await rig.fail_booking()
        steer, result = rig.vendor.received
        assert steer["type"] == "contextual_update"
        assert [result] == rig.runtime.tool_result(FAILURE)


async def test_a_slow_transform_never_holds_the_result_and_its_steer_takes_the_native_way(
    monkeypatch,
):
    monkeypatch.setattr(link, "VERDICT_SECONDS", 0.01)
    go_on = asyncio.Event()

    async def transform(directive, belief, state):
        await go_on.wait()
        return directive

    limits = Limits(transform_seconds=60)
    async with rigged("elevenlabs", directive_transform=transform, limits=limits) as rig:
        await rig.hear([*rig.runtime.caller(REQUEST), *rig.runtime.tool_call()])
        await rig.send(rig.runtime.tool_result(FAILURE))
        await until(lambda: rig.vendor.received)
        assert rig.vendor.received == rig.runtime.tool_result(FAILURE)
        go_on.set()
        assert (await delivery(rig.brain, "sent")).delivery_detail is None
        await until(lambda: notes(rig.vendor.received))


async def test_a_tool_wrapped_by_the_brain_is_counted_once_and_carries_one_note():
    async with rigged("deepgram") as rig:

        @rig.brain.tool
        async def book_appointment(day):
            return FAILURE

        await rig.hear([*rig.runtime.caller(REQUEST), *rig.runtime.tool_call()])
        await rig.send(rig.runtime.tool_result(await book_appointment("Tuesday")))
        await rig.quiet()
        assert json.dumps(rig.vendor.received).count(HEADER) == 1
        assert len(rig.state.ledger.uses) == 1


async def test_two_calls_on_one_brain_share_nothing():
    async with rigged("elevenlabs") as rig, vendor_socket(rig.runtime.rule) as other:
        async with connect(other.url, proxy=None) as socket:
            rig.brain.attach(socket, "call-2", runtime="elevenlabs")
            await other.say(*rig.runtime.caller("What time do you open?"))
            await socket.recv()
            await rig.fail_booking()
        await until(lambda: "call-2" not in rig.brain.calls.live)
        assert other.received == [] and len(notes(rig.vendor.received)) == 1


async def test_a_program_with_no_event_loop_is_steered_too():
    runtime, done = RUNTIMES["elevenlabs"](), threading.Event()

    def application(url):
        with connect_blocking(url, proxy=None) as socket:
            brain = supercharge(socket, runtime="elevenlabs", audit=None)
            while json.loads(socket.recv())["type"] != "client_tool_call":
                pass
            socket.send(json.dumps(runtime.tool_result(FAILURE)[0]))
            socket.recv()
            done.wait(30)
        asyncio.run(brain.aclose())

    async with vendor_socket(runtime.rule) as vendor:
        running = asyncio.create_task(asyncio.to_thread(application, vendor.url))
        await vendor.say(*runtime.caller(REQUEST), *runtime.tool_call())
        await until(lambda: vendor.received)
        await vendor.say(*runtime.agent(CLAIM))
        await until(lambda: len(vendor.received) == 2)
        done.set()
        await running
    assert [f["type"] for f in notes(vendor.received)] == [
        "client_tool_result",
        "contextual_update",
    ]


async def test_a_stuck_loop_never_holds_a_blocking_programs_result(monkeypatch):
    monkeypatch.setattr(link, "VERDICT_SECONDS", 0.01)
    runtime = RUNTIMES["elevenlabs"]()
    async with vendor_socket(runtime.rule) as vendor:
        opened = contextlib.ExitStack()
        socket = await asyncio.to_thread(
            lambda: opened.enter_context(connect_blocking(vendor.url, proxy=None))
        )
        async with supercharge(socket, runtime="elevenlabs", call_id="call-1", audit=None) as brain:
            await vendor.say(*runtime.tool_call())
            await asyncio.to_thread(socket.recv)
            result = json.dumps(runtime.tool_result(FAILURE)[0])
            sender = threading.Thread(target=socket.send, args=[result])
            sender.start()
            sender.join(30)  # The loop stands still meanwhile.
            assert not sender.is_alive()
            await delivery(brain, "sent")
            await until(lambda: len(vendor.received) == 2)
        await asyncio.to_thread(opened.close)
    assert vendor.received[0] == json.loads(result) and notes(vendor.received[1:])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"runtime": "hume"}, "not to object"),
        ({"runtime": "hume", "rid": False}, "ride"),
        ({"runtime": "hume", "interrupt": True}, "cannot cancel"),
        ({"runtime": "bland"}, "no session"),
    ],
)
def test_a_mistake_in_attaching_is_named_at_once(settings, cause):
    with pytest.raises(ConfigError, match=cause):
        supercharge(object(), audit=None, **settings)
