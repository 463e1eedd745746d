"""When one speaker speaks.

Each 20 ms frame that stands above the line's noise and passes WebRTC's voice activity detector
extends a run of sound. A run becomes speech once `classify` says so, and is dated from its start.
It is judged again every second, because music can follow a voice with no gap.
"""

from collections import deque
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

import numpy as np
import webrtcvad

from supafone_sidecar.audio.hold_music import HoldMusic
from supafone_sidecar.audio.pcm import RATE, Samples
from supafone_sidecar.audio.sound import Sound, classify

FRAMES_A_SECOND, BLOCK_FRAMES = 50, 10
FRAME = RATE // FRAMES_A_SECOND

# All lengths are in frames.
_PAUSE, _SHORTEST, _FIRST_LOOK, _WINDOW = 25, 8, 40, 50
_HISTORY_BLOCKS, _FLOOR_BLOCKS = 10, 40
_QUIETEST_DB, _ABOVE_FLOOR_DB, _MUSIC_DB = -55.0, 7.0, -48.0
_SOUNDS_KEPT = 60


class Change(NamedTuple):
    """A start, or with `since`, a stop."""

    at: float
    since: float | None = None
    music: bool = False
    loudness_db: float | None = None
    pitch_hz: float | None = None
    is_brief: bool = False


@dataclass(slots=True)
class _Run:
    start: int
    last: int
    look_at: int
    frames: int = 0
    is_speech: bool = False
    was_refused: bool = False
    speech_until: int = 0
    contrary: int = 0
    """Looks in a row that disagree with `is_speech`."""
    sounds: deque[Sound] = field(default_factory=lambda: deque(maxlen=_SOUNDS_KEPT))


class Voice:
    def __init__(self) -> None:
        self._vad = webrtcvad.Vad(2)
        self._now = 0
        self._history: deque[Samples] = deque(maxlen=_HISTORY_BLOCKS)
        self._floors: deque[float] = deque(maxlen=_FLOOR_BLOCKS)
        self._run: _Run | None = None
        self._music = HoldMusic()
        self._music_since: float | None = None
        self._spoke_at = -_WINDOW

    @property
    def is_pausing(self) -> bool:
        return self._run is None or self._now - self._run.last >= BLOCK_FRAMES

    def hear(self, block: Samples, levels: list[float], echo_db: float) -> list[Change]:
        """Take `BLOCK_FRAMES` frames and their levels. Nothing under `echo_db` is this speaker."""
        self._history.append(block)
        # Not the very lowest, which may be a lost packet.
        self._floors.append(sorted(levels)[3])
        loudest, changes = max(levels), []
        if loudest > _QUIETEST_DB:
            gate = max(_QUIETEST_DB, min(self._floors) + _ABOVE_FLOOR_DB, echo_db)
            if loudest > gate:
                self._extend(block.tobytes(), levels, gate)
        self._now += BLOCK_FRAMES
        if run := self._run:
            if self._now - run.last >= _PAUSE:
                changes = self._close(run)
            elif run.last >= run.look_at:
                changes = self._look(run)
        if changes or (self._run and self._run.is_speech):
            self._spoke_at = self._now
            self._music.stop()
        elif self._now % _WINDOW == 0 and self._now - self._spoke_at >= _WINDOW:
            is_loud = loudest > max(_MUSIC_DB, echo_db)
            sound = self._sound(self._now - _WINDOW, self._now) if is_loud else None
            self._music.hear(sound, self._now / FRAMES_A_SECOND)
        if self._music.since != self._music_since:
            changes.insert(0, self._music_change(changes))
        return changes

    def finish(self) -> list[Change]:
        changes = self._close(self._run) if self._run else []
        self._music.stop()
        return changes if self._music_since is None else [self._music_change(changes), *changes]

    def _extend(self, data: bytes, levels: list[float], gate: float) -> None:
        is_speech, size = self._vad.is_speech, 2 * FRAME
        heard = [
            n
            for n, level in enumerate(levels)
            if level > gate and is_speech(data[n * size : (n + 1) * size], RATE, FRAME)
        ]
        if not heard:
            return
        if self._run is None:
            start = self._now + heard[0]
            self._run = _Run(start, start, start + _FIRST_LOOK)
        self._run.last = self._now + heard[-1] + 1
        self._run.frames += len(heard)

    def _look(self, run: _Run) -> list[Change]:
        first = max(run.start, run.last - _WINDOW)
        sound = self._sound(first, run.last)
        is_speech = sound.kind == "speech"
        run.contrary = run.contrary + 1 if is_speech != run.is_speech else 0
        run.look_at = run.last + (_WINDOW if run.is_speech else _WINDOW // 2)
        if is_speech:
            run.sounds.append(sound)
            run.speech_until = run.last
        if run.is_speech:
            return self._give_way(run) if run.contrary >= 2 else []
        if not is_speech:
            # What follows noise or a hum may be speech; amid music, one odd second is not.
            run.was_refused |= sound.kind == "tones"
            run.start = max(run.start, run.last - _WINDOW // 2)
            run.sounds.clear()
            return []
        if run.contrary < self._looks_needed(run):
            return []
        run.is_speech, run.contrary = True, 0
        return [Change(run.start / FRAMES_A_SECOND)]

    def _looks_needed(self, run: _Run) -> int:
        return 3 if self._music_since is not None else 2 if run.was_refused else 1

    def _give_way(self, run: _Run) -> list[Change]:
        self._run = _Run(run.last, run.last, run.last + _WINDOW, was_refused=True)
        return [_stop(run, run.speech_until)]

    def _close(self, run: _Run) -> list[Change]:
        self._run = None
        if run.is_speech:
            return [_stop(run, run.last)]
        if run.frames < _SHORTEST or run.contrary < self._looks_needed(run) - 1:
            return []
        sound = self._sound(run.start, run.last)
        if sound.kind != "speech":
            return []
        run.sounds.append(sound)
        return [Change(run.start / FRAMES_A_SECOND, is_brief=True), _stop(run, run.last, True)]

    def _sound(self, first: int, last: int) -> Sound:
        recent = np.concatenate(self._history)
        origin = self._now - len(recent) // FRAME
        return classify(recent[max(0, first - origin) * FRAME : max(0, last - origin) * FRAME])

    def _music_change(self, speech: list[Change]) -> Change:
        before, self._music_since = self._music_since, self._music.since
        if before is None:
            return Change(self._music.since or 0.0, music=True)
        until = min([self._music.last_heard, *(change.at for change in speech)])
        return Change(max(until, before), before, music=True)


def _stop(run: _Run, end: int, is_brief: bool = False) -> Change:
    return Change(
        end / FRAMES_A_SECOND,
        run.start / FRAMES_A_SECOND,
        loudness_db=median(sound.loudness_db for sound in run.sounds),
        pitch_hz=median(sound.pitch_hz for sound in run.sounds),
        is_brief=is_brief,
    )
