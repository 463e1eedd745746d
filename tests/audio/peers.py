"""Real WebRTC peers on loopback, and what the live tests share."""

import asyncio
import json
from contextlib import asynccontextmanager
from fractions import Fraction

from tests.audio.sounds import RATE, av, pcm
from tests.support.needs import needs

aiortc = needs("aiortc")


def keep_to_loopback(monkeypatch):
    """aioice offers every interface but this one, and a browser tries from all of its own."""
    protocol = needs("aioice.ice").StunProtocol
    receive = protocol.datagram_received

    def from_loopback(self, data, address):
        if address[0] == "127.0.0.1":
            receive(self, data, address)

    monkeypatch.setattr(protocol, "datagram_received", from_loopback)
    monkeypatch.setattr("aioice.ice.get_host_addresses", lambda **_: ["127.0.0.1"])


async def until(condition, seconds=90):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.02)


def events_of(brain):
    events = []
    brain.watch(lambda call, event, step: events.append(event.model_dump()))
    return events


class Scripted:
    """A transcriber that answers with these lines, in order."""

    def __init__(self, *lines):
        self.lines, self.may_answer = list(lines), asyncio.Event()
        self.may_answer.set()

    async def transcribe(self, pcm, sample_rate):
        await self.may_answer.wait()
        return self.lines.pop(0)


class Playing(aiortc.MediaStreamTrack):
    """Plays samples at their own pace, then ends."""

    kind = "audio"

    def __init__(self, samples):
        super().__init__()
        self._samples, self._at, self._began = pcm(samples), 0, None

    async def recv(self):
        now = asyncio.get_running_loop().time()
        self._began = self._began or now
        part = self._samples[None, self._at : self._at + RATE // 50]
        if not part.size:
            raise aiortc.mediastreams.MediaStreamError
        await asyncio.sleep(self._began + self._at / RATE - now)
        frame = av.AudioFrame.from_ndarray(part, "s16", "mono")
        frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), self._at
        self._at += part.size
        return frame


class Peer:
    def __init__(self, tracks):
        self.connection = aiortc.RTCPeerConnection(aiortc.RTCConfiguration(iceServers=[]))
        for samples in tracks:
            self.connection.addTransceiver(Playing(samples), "sendonly")
        self.frames = []
        self.channel = self.connection.createDataChannel("events")
        self.channel.on("message", lambda text: self.frames.append(json.loads(text)))

    async def offer(self, server, **fields):
        await self.connection.setLocalDescription(await self.connection.createOffer())
        body = {"type": "offer", "sdp": self.connection.localDescription.sdp, **fields}
        return await server.http.post("/v1/audio/offer", json=body)

    async def connect(self, server, **fields):
        answer = (await self.offer(server, **fields)).raise_for_status().json()
        description = aiortc.RTCSessionDescription(answer["sdp"], answer["type"])
        await self.connection.setRemoteDescription(description)
        await until(lambda: self.channel.readyState == "open")

    def send(self, event, call_id="c1"):
        self.channel.send(json.dumps({"call_id": call_id, **event}))

    async def frame(self, kind, holding=""):
        def found():
            return [it for it in self.frames if it["type"] == kind and holding in json.dumps(it)]

        await until(found)
        return found()[0]


@asynccontextmanager
async def peer(*tracks):
    made = Peer(tracks)
    try:
        yield made
    finally:
        await made.connection.close()
