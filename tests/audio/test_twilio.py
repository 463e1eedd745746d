import base64
import json

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosedError, InvalidStatus

from tests.audio import sounds
from tests.audio.peers import events_of, until
from tests.audio.sounds import spans
from tests.support.calls import caller
from tests.support.needs import needs
from tests.support.serving import served

PATH, SECRET = "/v1/audio/twilio", "twilio-auth-token"
MULAW = {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1}


@pytest.fixture(autouse=True)
def secret(monkeypatch, private_environment):
    monkeypatch.setenv("SUPAFONE_TWILIO_SECRET", SECRET)


def stream(server, signed_url=None, secret=SECRET, algorithm=None, path=PATH):
    """Signed by Twilio's own library."""
    validator = needs("twilio.request_validator").RequestValidator(secret)
    signed_url = signed_url or server.url.replace("http", "wss") + path
    headers = {"X-Twilio-Signature": validator.compute_signature(signed_url, {}, algorithm)}
    if algorithm:
        headers["X-Twilio-Webhooks-Signature-Settings"] = f"key=k1,algorithm={algorithm}"
    return connect(server.url.replace("http", "ws") + path, additional_headers=headers, proxy=None)


async def begin(socket, **fields):
    start = {"callSid": "CA1", "tracks": ["inbound", "outbound"], "mediaFormat": MULAW, **fields}
    await socket.send(json.dumps({"event": "connected", "protocol": "Call", "version": "1.0.0"}))
    await socket.send(json.dumps({"event": "start", "start": start, "streamSid": "MZ1"}))


async def play(socket, both, lost=lambda chunk: False):
    tracks = dict(zip(("inbound", "outbound"), map(sounds.mulaw, both), strict=True))
    for chunk in range(len(tracks["inbound"]) // 160):
        for track, data in tracks.items() if not lost(chunk) else ():
            payload = base64.b64encode(data[160 * chunk :][:160]).decode()
            media = {"track": track, "timestamp": str(20 * chunk), "payload": payload}
            await socket.send(json.dumps({"event": "media", "media": media}))
    await socket.send(json.dumps({"event": "stop"}))


async def test_both_tracks_keep_their_times_through_loss_and_bad_messages():
    async with served() as server, stream(server) as socket:
        events = events_of(server.brain)
        await begin(socket)
        far = {"track": "inbound", "timestamp": "9" * 12, "payload": "AAAA"}
        for junk in ("{", "[]", {"event": "media"}, {"event": "media", "media": far}):
            await socket.send(junk if isinstance(junk, str) else json.dumps(junk))
        await play(socket, sounds.cutting_in(), lost=lambda chunk: chunk % 10 == 3)
        await until(lambda: events and events[-1]["type"] == "call_end")
        assert (await server.brain.report("CA1")).findings == {"talk_over": 1}
    assert spans(events, "agent") == [pytest.approx((2.0, 6.1), abs=0.15)]


async def test_a_stream_joins_a_live_call_whose_own_socket_gets_the_steer():
    async with served() as server, server.socket() as runtime, stream(server) as socket:
        await runtime.send(json.dumps(caller("Hello.", call_id="c1", ts=50)))
        assert json.loads(await runtime.recv())["type"] == "ack"
        await begin(socket, customParameters={"call_id": "c1", "swap": "true"})
        await play(socket, sounds.cutting_in()[::-1])
        record = json.loads(await runtime.recv())["record"]
        await socket.wait_closed()
        state = server.brain.calls.live["c1"].core.state
    assert record["findings"] == ["talk_over"] and 55 < record["ts"] < 70
    assert state.sees_tools and not state.ended


@pytest.mark.parametrize("algorithm", [None, "HMAC_SHA256"])
@pytest.mark.parametrize("signed", ["wss://a.test/x{}", "wss://a.test:443/x{}/"])
async def test_the_signature_is_of_the_public_url_however_twilio_spells_it(signed, algorithm):
    path = PATH + "/default"
    async with (
        served(public_url="https://a.test/x") as server,
        stream(server, signed.format(path), algorithm=algorithm, path=path) as socket,
    ):
        await begin(socket)
        await until(lambda: server.brain.calls.live)
        assert list(server.brain.calls.live) == ["CA1"]


@pytest.mark.parametrize(
    "wrong",
    [{"secret": "other"}, {"signed_url": "wss://other.test" + PATH}, {"path": PATH + "/nobody"}],
)
async def test_a_wrong_signature_or_tenant_is_refused_at_the_handshake(wrong):
    async with served() as server:
        with pytest.raises(InvalidStatus, match="401"):
            await stream(server, **wrong)


async def test_with_no_secret_set_nothing_is_let_in(monkeypatch):
    monkeypatch.delenv("SUPAFONE_TWILIO_SECRET")
    async with served() as server:
        with pytest.raises(InvalidStatus) as refused:
            await stream(server, secret="")
    assert b"SUPAFONE_TWILIO_SECRET" in refused.value.response.body


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ({"mediaFormat": {**MULAW, "sampleRate": 16000}}, "sampleRate should be 8000"),
        ({"tracks": ["inbound"]}, "both_tracks"),
        ({"customParameters": {"swap": "maybe"}}, "true or false"),
    ],
)
async def test_a_stream_that_cannot_be_heard_is_closed_with_the_cause(start, cause):
    async with served() as server, stream(server) as socket:
        await begin(socket, **start)
        with pytest.raises(ConnectionClosedError, match=cause):
            await socket.recv()
        assert not server.brain.calls.live
