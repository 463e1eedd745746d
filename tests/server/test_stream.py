import json
from operator import itemgetter

import pytest
from websockets.exceptions import InvalidStatus

from supafone_sidecar import StoreError, supercharge
from supafone_sidecar.schema.frames import DirectiveFrame
from supafone_sidecar.schema.limits import MAX_FRAME_BYTES
from supafone_sidecar.testing import ScriptedModel
from tests.support.calls import caller, failed_booking, numbered
from tests.support.packets import packet
from tests.support.serving import TOKEN, VIEWER_TOKEN, served

by_call = itemgetter("call_id")


async def exchange(socket, events):
    """Send events, and read frames until each is answered."""
    for event in events:
        await socket.send(event if isinstance(event, str) else json.dumps(event))
    frames = []
    while sum(frame["type"] in ("ack", "error") for frame in frames) < len(events):
        frames.append(json.loads(await socket.recv()))
    return frames


async def test_the_directive_and_finding_come_before_their_events_ack():
    async with served() as server, server.socket() as socket:
        await exchange(socket, numbered(failed_booking())[:2])
        directive, finding, ack = await exchange(socket, numbered(failed_booking())[2:])
    assert DirectiveFrame.model_validate(directive).record_id == finding["record_id"]
    assert finding["finding"] == "tool_failed"
    assert ack == {"type": "ack", "call_id": "c1", "id": "e3"}


async def test_a_models_directive_follows_on_the_same_socket():
    brain = supercharge(audit=None, llm=ScriptedModel(packet()))
    async with served(brain) as server, server.socket() as socket:
        await socket.send(json.dumps({"call_id": "c1", **caller("Call me back.")}))
        frames = [json.loads(await socket.recv()) for _ in range(2)]
    assert [frame["directive"] for frame in frames if frame["type"] == "directive"] == [packet()]


async def test_bad_frames_get_errors_and_the_socket_carries_on():
    bad = [
        "{",
        "[]",
        "",
        {"type": "stage", "call_id": "c1", "id": "x"},
        " " * (MAX_FRAME_BYTES + 1),
    ]
    async with served() as server, server.socket() as socket:
        errors = await exchange(socket, bad)
        assert [frame["code"] for frame in errors] == ["bad_event"] * 4 + ["limit"]
        assert (errors[3]["id"], errors[3]["message"]) == ("x", "stage: stage: Field required")
        assert (await exchange(socket, numbered([caller("Hello.")])))[0]["type"] == "ack"


async def test_a_burst_is_all_acknowledged_in_each_calls_order(tmp_path):
    events = [{"type": "tick", "call_id": f"c{n % 50}", "id": str(n)} for n in range(2500)]
    brain = supercharge(audit=tmp_path / "calls.db")
    async with served(brain) as server, server.socket(max_queue=None) as socket:
        acks = await exchange(socket, events)
    assert sorted(acks, key=by_call) == [{**e, "type": "ack"} for e in sorted(events, key=by_call)]


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"token": "wrong"}, 401),
        ({"token": VIEWER_TOKEN}, 403),
        ({"origin": "http://elsewhere.invalid"}, 403),
    ],
)
async def test_a_socket_needs_the_operators_token_and_our_origin(options, status):
    async with served() as server:
        with pytest.raises(InvalidStatus) as refused:
            await server.socket(**options)
    assert refused.value.response.status_code == status


async def test_a_browser_gives_its_token_as_a_protocol():
    async with served() as server:
        server_socket = server.socket(token="", subprotocols=["bearer", TOKEN])
        server_socket.additional_headers = None
        async with server_socket as socket:
            assert socket.subprotocol == "bearer"


async def test_while_the_store_fails_steering_goes_on_and_nothing_is_acknowledged(monkeypatch):
    def full(entries):
        raise StoreError("database or disk is full")

    events = numbered(failed_booking())
    async with served() as server, server.socket() as socket:
        writer = server.brain.host.writer
        with monkeypatch.context() as patch:
            patch.setattr(writer.store, "append", full)
            frames = await exchange(socket, events)
        assert {f.get("code", f["type"]) for f in frames} == {
            "directive",
            "finding",
            "store_failed",
        }
        assert writer.failures > 0
        while not await writer.flush():
            pass
        assert [f["id"] for f in await exchange(socket, events) if "id" in f] == ["e1", "e2", "e3"]
        assert len((await server.http.get("/v1/calls/c1/events")).json()["items"]) == 3


async def test_no_event_overtakes_one_that_was_refused_for_now():
    events = numbered([{"type": "call_start", "mode": "shadow"}, *failed_booking()])
    async with served() as server, server.socket() as socket:
        server.brain.calls.refusal = "busy"
        await exchange(socket, events[:1])
        server.brain.calls.refusal = None
        assert {frame["code"] for frame in await exchange(socket, events[1:])} == {"overloaded"}
        assert {frame["type"] for frame in await exchange(socket, events)} == {"ack", "finding"}


async def test_a_call_whose_contract_cannot_be_read_is_heard_but_not_steered():
    events = numbered([{"type": "call_start", "contract": {"cooldown": 1}}, *failed_booking()])
    async with served() as server, server.socket() as socket:
        kinds = {frame["type"] for frame in await exchange(socket, events)}
    assert kinds == {"error", "ack", "finding"}
