"""What the audio signals cost, beside decoding alone.

    python benchmarks/audio.py [--minutes 60] [--live 20] [--peers 4]

Needs the audio extra and espeak-ng. The call is made up: the two take turns over line noise, and
someone is speaking about four fifths of the time. All times are CPU time. Decoding is the codec
alone; resampling is counted with the signals.
"""

import argparse
import asyncio
import io
import subprocess
import tracemalloc
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Callable
from multiprocessing import get_context
from statistics import median
from time import process_time

import aioice.ice
import av
import httpx2
import numpy as np
import orjson
from aiortc import RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from aiortc.codecs.opus import OpusDecoder, OpusEncoder
from aiortc.contrib.media import MediaPlayer
from aiortc.jitterbuffer import JitterFrame

from supafone_sidecar import supercharge
from supafone_sidecar.audio import listen, twilio
from supafone_sidecar.audio.analyser import Analyser
from supafone_sidecar.audio.decoding import decoded
from supafone_sidecar.audio.pcm import RATE, Chunk, Format, Samples
from supafone_sidecar.audio.track import MULAW
from supafone_sidecar.audio.worker import Worker
from supafone_sidecar.server.app import create_app
from supafone_sidecar.server.listener import serving
from supafone_sidecar.server.service import Service

SECONDS, TURN_SECONDS, RUNS = 60, 5, 5
LINES = [
    ("en-us", "Hello, I would like to book an appointment for next Tuesday afternoon."),
    ("en-us+f3", "Of course, let me find out which times we still have on that day."),
]
FILES = [
    ("ogg", "libopus", 48000),
    ("mp4", "aac", 44100),
    ("mp3", "libmp3lame", 44100),
    ("flac", "flac", 16000),
    ("wav", "pcm_s16le", 48000),
    ("wav", "pcm_mulaw", 8000),
]


def conversation(rate: int) -> Samples:
    both = np.random.default_rng(0).normal(0, 60, (2, SECONDS * rate))
    for row, (voice, text) in enumerate(LINES):
        wav = subprocess.check_output(["espeak-ng", "--stdout", "-v", voice, "-a", "60", text])
        said = np.frombuffer(wav[44:], "<i2")
        said = np.fft.irfft(np.fft.rfft(said), len(said) * rate // 22050) * rate / 22050
        for turn in range(row, SECONDS // TURN_SECONDS, 2):
            at = turn * TURN_SECONDS * rate + rate // 4
            both[row, at : at + len(said)] += said
    return both.astype(np.int16)


def encoded(container: str, codec: str, rate: int, only: int | None = None) -> bytes:
    file, both = io.BytesIO(), conversation(rate)
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, rate=rate, layout="stereo")
        frame = av.AudioFrame.from_ndarray(
            both if only is None else both[[only] * 2], "s16p", "stereo"
        )
        frame.sample_rate, frame.pts = rate, 0
        output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return file.getvalue()


def cpu(work: Callable[[], object]) -> float:
    started = process_time()
    work()
    return process_time() - started


def compare(
    name: str, decode: Callable[[], object], analyse: Callable[[], int], decodes_too: bool = False
) -> None:
    turns = analyse() // 2
    if turns != SECONDS // TURN_SECONDS:
        raise SystemExit(f"{name}: {turns} turns were heard, so the times would mean nothing")
    runs = [(cpu(decode), cpu(analyse)) for _ in range(RUNS)]
    alone, signals = map(median, zip(*runs, strict=True))
    signals -= alone * decodes_too
    print(
        f"{name:<24}{alone * 1000:>10.1f}{signals * 1000:>12.1f}{signals / alone:>8.2f}"
        f"{SECONDS / (alone + signals):>14,.0f}"
    )


def recording(container: str, codec: str, rate: int) -> None:
    data = encoded(container, codec, rate)

    def decode() -> None:
        with av.open(io.BytesIO(data)) as file:
            for _ in file.decode(audio=0):
                pass

    def analyse() -> int:
        analyser, reads = Analyser(), decoded(io.BytesIO(data), RATE)
        return sum(len(analyser.hear(read)) for read in reads) + len(analyser.finish())

    compare(f"{codec} {rate}", decode, analyse, decodes_too=True)


def packets(samples: Samples, format: Format) -> list[list[Chunk]]:
    size = format.rate // 50
    return [
        [
            Chunk(n / 50, (n + 1) / 50, part.repeat(format.channels).tobytes(), format)
            for n, part in enumerate(row.reshape(-1, size))
        ]
        for row in samples
    ]


def webrtc() -> None:
    """aiortc's own decoder, beside our resampling and analysis in steps of 200 ms."""
    tracks, sent = packets(conversation(48000), Format(48000, channels=2)), []
    for track in tracks:
        encoder = OpusEncoder()
        for n, chunk in enumerate(track):
            frame = av.AudioFrame.from_ndarray(np.frombuffer(chunk.data, "<i2")[None])
            frame.sample_rate, frame.pts = 48000, 960 * n
            sent += [JitterFrame(payload, 960 * n) for payload in encoder.encode(frame)[0]]

    def decode() -> None:
        decoder = OpusDecoder()
        for packet in sent:
            decoder.decode(packet)

    compare("live WebRTC, Opus", decode, lambda: in_steps(tracks))


def telephone() -> None:
    """Decoding is each of Twilio's messages from JSON, base64 and mu-law."""
    order = np.argsort(MULAW)
    codes = order[np.searchsorted(MULAW[order], conversation(RATE)).clip(max=255)]
    tracks = packets(codes.astype(np.uint8), twilio.FORMAT)
    sent = [orjson.dumps({"payload": b64encode(it.data).decode()}) for t in tracks for it in t]

    def decode() -> None:
        for message in sent:
            MULAW[np.frombuffer(b64decode(orjson.loads(message)["payload"]), np.uint8)]

    compare("live Twilio, mu-law", decode, lambda: in_steps(tracks))


def in_steps(tracks: list[list[Chunk]]) -> int:
    worker = Worker(cuts=False, keep=None)
    steps = ([track[n : n + 10] for track in tracks] for n in range(0, 50 * SECONDS, 10))
    return sum(len(worker.step(step, 1)) for step in steps) + len(worker.finish())


def memory(minutes: int) -> None:
    tracks, worker = packets(conversation(16000), Format(16000)), Worker(cuts=True, keep=None)
    tracemalloc.start()
    for minute in range(minutes):
        for n in range(0, 50 * SECONDS, 100):
            shift = minute * SECONDS
            step = [
                [it._replace(at=it.at + shift, end=it.end + shift) for it in track[n : n + 100]]
                for track in tracks
            ]
            worker.step(step, 10)
        if minute + 1 in (1, minutes // 2, minutes):
            held = tracemalloc.get_traced_memory()[0] / 1024
            print(f"after minute {minute + 1}: {held:,.0f} KiB held, with audio for a transcriber")
    tracemalloc.stop()


async def live(calls: int, seconds: int = 15) -> None:
    """Raw PCM at its own pace, through the loop, the thread, the reflexes and the store."""
    tracks, loop = packets(conversation(RATE), Format(RATE)), asyncio.get_running_loop()
    async with supercharge(audit=None) as brain:
        audios = [listen(brain, sample_rate=RATE) for _ in range(calls)]
        began, started = loop.time(), process_time()
        for n in range(50 * seconds):
            await asyncio.sleep(began + n / 50 - loop.time())
            for audio in audios:
                audio.write("caller", tracks[0][n].data, n / 50)
                audio.write("agent", tracks[1][n].data, n / 50)
        await asyncio.gather(*(audio.aclose() for audio in audios))
        spent, shed = process_time() - started, sum(audio.shed_seconds for audio in audios)
    print(f"{calls} live PCM calls: {calls * seconds / spent:,.0f} calls a core, {shed:g} s shed")


def keep_to_loopback() -> None:
    aioice.ice.get_host_addresses = lambda **_: ["127.0.0.1"]


def dial(url: str, calls: int, seconds: int) -> None:
    """The peers, in a process of their own, so that their work is not counted."""
    files = [encoded("ogg", "libopus", 48000, row) for row in (0, 1)]

    async def call(http: httpx2.AsyncClient) -> None:
        peer = RTCPeerConnection(RTCConfiguration(iceServers=[]))
        for file in files:
            peer.addTransceiver(MediaPlayer(io.BytesIO(file), decode=False).audio, "sendonly")
        await peer.setLocalDescription(await peer.createOffer())
        reply = await http.post(f"{url}/v1/audio/offer", json={"sdp": peer.localDescription.sdp})
        await peer.setRemoteDescription(RTCSessionDescription(reply.json()["sdp"], "answer"))
        await asyncio.sleep(seconds + 5)
        await peer.close()

    async def run() -> None:
        headers = {"Authorization": "Bearer benchmark"}
        async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
            await asyncio.gather(*(call(http) for _ in range(calls)))

    keep_to_loopback()
    asyncio.run(run())


async def served(calls: int, seconds: int = 12) -> None:
    """All that the server does for a WebRTC call, aiortc's packets and encryption included."""
    keep_to_loopback()
    brain, heard = supercharge(audit=None), Counter[str]()
    brain.watch(lambda _, event, __: heard.update([event.type]))
    async with serving(create_app(Service.of(brain, "benchmark"))) as url:
        peers = get_context("spawn").Process(target=dial, args=(url, calls, seconds))
        peers.start()
        while heard["call_start"] < calls and peers.is_alive():
            await asyncio.sleep(0.1)
        spent = process_time()
        await asyncio.sleep(seconds)
        spent = process_time() - spent
        await asyncio.to_thread(peers.join)
    if heard["speech"] < 4 * calls:
        raise SystemExit("the calls were not heard, so the time would mean nothing")
    print(f"{calls} live WebRTC calls: {calls * seconds / spent:,.0f} calls a core")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60, help="of audio, for memory")
    parser.add_argument("--live", type=int, default=20, help="calls at once")
    parser.add_argument("--peers", type=int, default=4, help="WebRTC calls at once")
    arguments = parser.parse_args()
    print(
        f"{'a minute of a call':<24}{'decode ms':>10}{'signals ms':>12}{'ratio':>8}  calls a core"
    )
    webrtc()
    telephone()
    for form in FILES:
        recording(*form)
    asyncio.run(live(arguments.live))
    asyncio.run(served(arguments.peers))
    memory(arguments.minutes)


if __name__ == "__main__":
    main()
