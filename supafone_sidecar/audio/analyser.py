"""Two speakers' samples in, `speech` events out. No I/O and no clock, so any source can use it."""

from collections import deque
from typing import Any

import numpy as np

from supafone_sidecar.audio.baseline import Baseline
from supafone_sidecar.audio.pcm import RATE, SPEAKERS, WIDE_RATE, Samples, Speaker
from supafone_sidecar.audio.utterances import Utterance, Utterances
from supafone_sidecar.audio.voice import BLOCK_FRAMES, FRAME, FRAMES_A_SECOND, Change, Voice

BLOCK_SECONDS = BLOCK_FRAMES / FRAMES_A_SECOND
# Sound this far under the other track's is that track leaking back through the line.
_ECHO_DB = 24.0
_FULL_SCALE = FRAME * 32768.0**2

Heard = dict[str, Any] | Utterance


class _Side:
    def __init__(self, speaker: Speaker, cuts: bool) -> None:
        self.speaker, self.voice = speaker, Voice()
        self.utterances = Utterances(speaker, BLOCK_SECONDS) if cuts else None
        self.peaks: deque[float] = deque(maxlen=3)
        self.started: float | None = None
        self.stopped: float | None = None

    @property
    def is_speaking(self) -> bool:
        return self.started is not None and (self.stopped is None or self.stopped <= self.started)


class Analyser:
    """`wide`: the input is at `WIDE_RATE`. `cuts`: it is, and utterances come out too."""

    def __init__(self, wide: bool = False, cuts: bool = False) -> None:
        self.rate = WIDE_RATE if wide or cuts else RATE
        self.block = round(self.rate * BLOCK_SECONDS)
        self._sides = [_Side(speaker, cuts) for speaker in SPEAKERS]
        self._baseline = Baseline()
        self._rest: Samples = np.zeros((2, 0), np.int16)
        self._blocks = 0

    @property
    def seconds(self) -> float:
        return (self._blocks * self.block + len(self._rest[0])) / self.rate

    def hear(self, samples: Samples) -> list[Heard]:
        """Take two rows of any length, the caller's and the agent's."""
        if self._rest.size:
            samples = np.concatenate([self._rest, samples], axis=1)
        count = samples.shape[1] // self.block
        given, self._rest = samples[:, : count * self.block], samples[:, count * self.block :]
        narrow = given if self.rate == RATE else (given[:, ::2] >> 1) + (given[:, 1::2] >> 1)
        blocks = narrow.reshape(2, count, BLOCK_FRAMES * FRAME)
        levels, heard = _levels(blocks), list[Heard]()
        caller, agent = self._sides
        for n in range(count):
            caller.peaks.append(max(levels[0][n]))
            agent.peaks.append(max(levels[1][n]))
            for row, side, other in ((0, caller, agent), (1, agent, caller)):
                changes = side.voice.hear(
                    blocks[row, n], levels[row][n], max(other.peaks) - _ECHO_DB
                )
                if side.utterances:
                    side.utterances.hear(given[row, n * self.block : (n + 1) * self.block])
                if changes:
                    heard += self._events(changes, side, other)
                if side.utterances:
                    heard += side.utterances.cut_if_long(side.voice.is_pausing)
        self._blocks += count
        return heard

    def finish(self) -> list[Heard]:
        """Close whatever was being said when the audio ended."""
        heard = self.hear(np.zeros((2, -self._rest.shape[1] % self.block), np.int16))
        for side, other in (self._sides, self._sides[::-1]):
            heard += self._events(side.voice.finish(), side, other)
        return heard

    def _events(self, changes: list[Change], side: _Side, other: _Side) -> list[Heard]:
        heard: list[Heard] = []
        for change in changes:
            began = change.at if change.since is None else change.since
            # A word or two under the other's speech is a listener's "right", not a turn.
            if change.is_brief and _spoke_through(other, began, changes[-1].at):
                continue
            event = {"type": "speech", "speaker": side.speaker, "ts": round(change.at, 3)}
            event["speaking"] = change.since is None
            if change.since is not None:
                event["seconds"] = round(change.at - began, 3)
            heard.append(event)
            if change.music:
                event["music"] = True
            elif change.since is None:
                event.update(self._start(change, side, other))
            else:
                event.update(self._stop(change, began, side))
                heard += side.utterances.end(change.at) if side.utterances else []
        return heard

    def _start(self, change: Change, side: _Side, other: _Side) -> dict[str, float]:
        before, side.started = side.started, change.at
        if side.utterances:
            side.utterances.begin(change.at)
        if other.is_speaking or other.stopped is None or other.started is None:
            return {}
        is_reply = before is None or before < other.started
        return {"response_delay": round(change.at - other.stopped, 3)} if is_reply else {}

    def _stop(self, change: Change, began: float, side: _Side) -> dict[str, float]:
        side.stopped = change.at
        if side.speaker != "caller" or change.is_brief or not change.pitch_hz:
            return {}
        return self._baseline.rise(change.loudness_db or 0.0, change.pitch_hz, change.at - began)


def _spoke_through(other: _Side, start: float, end: float) -> bool:
    if other.started is None or other.started > start:
        return False
    return other.is_speaking or (other.stopped or 0.0) > end + 1.0


def _levels(blocks: Samples) -> list[list[list[float]]]:
    """Decibels below full scale, for each frame of each block of each speaker."""
    frames = blocks.reshape(2, -1, BLOCK_FRAMES, FRAME).astype(np.float32)
    total = frames.sum(axis=3)
    # Less the mean: some lines carry a constant offset, which is no sound.
    energy = np.einsum("...i,...i->...", frames, frames) - total * total / FRAME
    levels: list[list[list[float]]] = (10 * np.log10(np.maximum(energy, 1) / _FULL_SCALE)).tolist()
    return levels
