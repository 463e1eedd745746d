"""Test audio: espeak-ng for speech, numpy for the rest. All of it is floats at 16 kHz."""

import io
import subprocess
from functools import cache

import numpy as np

from tests.support.needs import needs, needs_program

av = needs("av")
needs("aiortc")
needs("webrtcvad")

RATE = 16000
ASK = "Hello, I would like to book an appointment for Tuesday afternoon."
ANSWER = "Of course, let me find out which times we still have on that day."
RAMBLE = "The thing is that my last visit was moved twice and nobody ever told me why it happened"
CLAIM = "Your appointment is booked for Tuesday."


@cache
def say(text, voice="en-us", pitch=50, speed=165, gain=0.5):
    command = [needs_program("espeak-ng"), "--stdout", "-v", voice, "-p", pitch, "-s", speed, text]
    wav = subprocess.run([*map(str, command)], capture_output=True, check=True, timeout=60).stdout
    samples = resampled(np.frombuffer(wav[44:], "<i2") / 32768, 22050, RATE)
    sounding = np.flatnonzero(np.abs(samples) > 0.005)
    return gain * samples[sounding[0] : sounding[-1]]


def resampled(samples, old, new):
    size = round(samples.shape[-1] * new / old)
    return np.fft.irfft(np.fft.rfft(samples), size) * new / old


def seconds(samples):
    return samples.shape[-1] / RATE


def mm_hm():
    return say("[[m:'hm:]]")


def noise(length, level=0.02, slope=0.0, seed=0):
    """White, or with a slope of 0.5 pink, or of 1 brown."""
    spectrum = np.fft.rfft(np.random.default_rng(seed).normal(size=round(length * RATE)))
    shaped = np.fft.irfft(spectrum / np.maximum(np.arange(len(spectrum)), 20 * length) ** slope)
    return level * shaped / shaped.std()


def crackle(length, seed=0):
    random, samples = np.random.default_rng(seed), np.zeros(round(length * RATE))
    for at in random.integers(0, len(samples) - RATE, int(length * 2)):
        size = random.integers(20, RATE // 3)
        samples[at : at + size] += random.normal(0, 0.1, size)
    return samples


def tones(length, *frequencies, level=0.05):
    t = np.arange(round(length * RATE)) / RATE
    return level * sum(np.sin(2 * np.pi * each * t) for each in frequencies)


def ringing(length):
    return tones(length, 440, 480) * (np.arange(round(length * RATE)) / RATE % 6 < 2)


def music(length, seed=0, beat=0.4, decay=3.0, drums=0.0):
    """A tune over chords, on an instrument with five harmonics."""
    random, samples = np.random.default_rng(seed), np.zeros(round((length + 5 * beat) * RATE))
    scale = 220 * 2 ** (np.array([0, 2, 4, 5, 7, 9, 11, 12, 14, 16]) / 12)

    def play(at, frequency, beats, level):
        t = np.arange(round(beats * beat * RATE)) / RATE
        tone = sum(np.sin(2 * np.pi * frequency * n * t) / n for n in range(1, 6))
        shape = np.exp(-decay * t) * np.minimum(1, 100 * np.minimum(t, t[::-1]))
        samples[at : at + len(t)] += level * tone * shape

    for n in range(int(length / beat)):
        at = round(n * beat * RATE)
        play(at, random.choice(scale), 1, 0.08)
        samples[at : at + 800] += random.normal(0, 1, 800) * drums * np.linspace(1, 0, 800)
        if n % 4 == 0:
            root = random.integers(5)
            for step in (0, 2, 4):
                play(at, scale[root + step] / 2, 4, 0.03)
    return samples[: round(length * RATE)]


def mix(length, caller=(), agent=()):
    """Two channels, from each speaker's `(at, samples)`."""
    both = np.zeros((2, round(length * RATE)))
    for row, sounds in zip(both, (caller, agent), strict=True):
        for at, samples in sounds:
            part = row[round(at * RATE) :][: len(samples)]
            part += samples[: len(part)]
    return both


def conversation():
    """A healthy exchange: the caller from 0.5 s, the agent from 5.2 s."""
    return mix(10, [(0.5, say(ASK))], [(5.2, say(ANSWER, "en-us+f3"))])


def cutting_in():
    """The agent starts 1.5 s into the caller's turn, and both go on."""
    return mix(7, [(0.5, say(RAMBLE))], [(2.0, say(ANSWER, "en-us+f3"))])


def pcm(samples, rate=RATE):
    samples = samples if rate == RATE else resampled(samples, RATE, rate)
    return (np.clip(samples, -1, 0.9999) * 32768).astype(np.int16)


def encoded(both, container="wav", codec="pcm_s16le", rate=RATE):
    file, layout = io.BytesIO(), {1: "mono", 2: "stereo", 3: "3.0"}[len(both)]
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, rate=rate, layout=layout)
        samples = pcm(both, rate)
        for at in range(0, samples.shape[1], rate):
            part = np.ascontiguousarray(samples[:, at : at + rate])
            frame = av.AudioFrame.from_ndarray(part, "s16p", layout)
            frame.sample_rate, frame.pts = rate, at
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return file.getvalue()


def mulaw(samples):
    """By FFmpeg's encoder, so that our decoding table is checked against another's."""
    return encoded(samples[None], "mulaw", "pcm_mulaw", 8000)


def spans(events, speaker, music=False):
    return [
        (round(event["ts"] - event["seconds"], 2), event["ts"])
        for event in events
        if event["type"] == "speech"
        and (event["speaker"], event["speaking"]) == (speaker, False)
        and event.get("music", False) == music
    ]
