import asyncio
import itertools

import pytest

from tests.audio import sounds
from tests.audio.peers import Scripted, aiortc, events_of, keep_to_loopback, peer, until
from tests.audio.sounds import CLAIM, mix, say, spans
from tests.support.calls import failed_booking
from tests.support.serving import VIEWER_TOKEN, served

QUIET = mix(1)


@pytest.fixture(autouse=True)
def loopback(monkeypatch):
    keep_to_loopback(monkeypatch)


async def test_talking_over_is_steered_on_the_channel_despite_loss_and_a_short_track(monkeypatch):
    transport, numbers = aiortc.RTCDtlsTransport, itertools.count()
    handle = transport._handle_rtp_data

    async def lossy(self, *arguments, **named):
        if next(numbers) % 19:
            await handle(self, *arguments, **named)

    monkeypatch.setattr(transport, "_handle_rtp_data", lossy)
    caller, agent = sounds.cutting_in()
    async with served() as server:
        events = events_of(server.brain)
        async with peer(caller, agent[: 4 * sounds.RATE]) as client:
            await client.connect(server, call_id="c1")
            steer = await client.frame("directive")
            await until(lambda: spans(events, "caller"))
        await until(lambda: events[-1]["type"] == "call_end")
    assert steer["record"]["findings"] == ["talk_over"]
    # The caller was still heard after the agent's track had ended.
    assert spans(events, "caller")[-1][1] > spans(events, "agent")[-1][1]
    assert events[0]["sees_tools"] is False and next(numbers) > 200


async def test_a_spoken_claim_beside_a_failed_tool_is_corrected_on_the_channel(tmp_path):
    async with (
        served(transcriber=Scripted(CLAIM), keep_audio=tmp_path) as server,
        peer(mix(4, [(0.5, say(CLAIM))])[0]) as client,
    ):
        await client.connect(server, call_id="../c1", speakers=["agent"], sees_tools=True)
        client.channel.send("{not json")
        for event in failed_booking()[1:]:
            client.send(event, "../c1")
        steer = await client.frame("directive", "unverified_claim")
        client.send({"type": "call_end", "id": "last"}, "../c1")
        await client.frame("ack", "last")
    assert "book" in steer["text"].lower()
    assert [it["code"] for it in client.frames if it["type"] == "error"] == ["bad_event"]
    (kept,) = tmp_path.rglob("*.wav")
    assert kept.parent.parent == tmp_path and kept.name.startswith("___c1.")


async def test_an_offer_needs_an_operators_token():
    async with served() as server:
        for token, status in (("wrong", 401), (VIEWER_TOKEN, 403)):
            headers = {"Authorization": f"Bearer {token}"}
            reply = await server.http.post("/v1/audio/offer", json={}, headers=headers)
            assert reply.status_code == status


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"speakers": ["caller"]}, "names 1 audio tracks, and the offer has 2"),
        ({"speakers": ["agent", "agent"]}, "each speaker once"),
        ({"sdp": "m=audio\nm=audio"}, "the offer cannot be used"),
        ({"start": {"mode": "loud"}}, "mode"),
        ({"see_tools": True}, "see_tools"),
    ],
)
async def test_a_bad_offer_says_why_and_takes_no_room(fields, cause):
    async with served(max_audio_calls=1) as server, peer(*QUIET) as bad, peer(*QUIET) as good:
        reply = await bad.offer(server, **fields)
        assert reply.status_code == 400 and cause in reply.json()["message"]
        assert (await good.offer(server)).status_code == 200


async def test_past_the_limit_an_offer_is_refused_and_no_ice_server_is_used_unasked():
    async with served(max_audio_calls=1) as server, peer(*QUIET) as first, peer(*QUIET) as second:
        sdp = (await first.offer(server)).json()["sdp"]
        assert (await second.offer(server)).status_code == 503
        assert not server.brain.calls.live
    candidates = [line.split()[4:8:3] for line in sdp.splitlines() if "a=candidate" in line]
    assert candidates and all(each == ["127.0.0.1", "host"] for each in candidates)


async def test_a_configured_stun_server_is_asked():

    from aioice import stun

    class Stun(asyncio.DatagramProtocol):
        def datagram_received(self, data, address):
            asked = stun.parse_message(data)
            reply = stun.Message(asked.message_method, stun.Class.RESPONSE, asked.transaction_id)
            reply.attributes["XOR-MAPPED-ADDRESS"] = ("127.0.0.2", address[1])
            socket.sendto(bytes(reply), address)

    loop = asyncio.get_running_loop()
    socket, _ = await loop.create_datagram_endpoint(Stun, local_addr=("127.0.0.1", 0))
    url = "stun:{}:{}".format(*socket.get_extra_info("sockname"))
    async with served(ice_server=[url]) as server, peer(*QUIET) as client:
        sdp = (await client.offer(server)).json()["sdp"]
    socket.close()
    assert "127.0.0.2" in sdp and "typ srflx" in sdp


@pytest.mark.parametrize(
    ("frames", "placed"),
    [
        ([(70, 1), (70.02, 1.2), (70.2, 1.21)], [1, 1.02, 1.2]),
        ([(70, 1), (75, 6)], [1, 6]),
        ([(70, 1), (70.02, 6)], [1, 6]),
        ([(70, 1), (9000, 1.02), (3, 1.04)], [1, 1.02, 1.04]),
    ],
    ids=["jitter and loss", "silence", "a clock that stops in silence", "a restart"],
)
def test_frames_are_placed_where_they_were_spoken(frames, placed):
    from supafone_sidecar.audio.webrtc import TrackClock

    clock = TrackClock()
    assert [clock.place(*frame) for frame in frames] == pytest.approx(placed)
