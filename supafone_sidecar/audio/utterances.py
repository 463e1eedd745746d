"""The recent audio of one speaker, from which pieces are cut for a transcriber."""

from collections import deque
from typing import NamedTuple

import numpy as np

from supafone_sidecar.audio.pcm import WIDE_RATE, Samples, Speaker

# A long speech is cut at its next pause, so that a claim in it is not judged only at its end.
_LONG_SECONDS, _LONGEST_SECONDS = 8.0, 25.0
_KEPT_SECONDS, _MARGIN_SECONDS = 30.0, 0.2


class Utterance(NamedTuple):
    speaker: Speaker
    end: float
    pcm: bytes
    """16-bit, mono, at `WIDE_RATE`."""


class Utterances:
    def __init__(self, speaker: Speaker, block_seconds: float) -> None:
        self._speaker = speaker
        self._blocks: deque[Samples] = deque(maxlen=round(_KEPT_SECONDS / block_seconds))
        self._heard = 0
        self._from: float | None = None

    def hear(self, block: Samples) -> None:
        self._blocks.append(block.copy())
        self._heard += len(block)

    def begin(self, at: float) -> None:
        self._from = at - _MARGIN_SECONDS

    def end(self, at: float) -> list[Utterance]:
        cut, self._from = self._cut(at, _MARGIN_SECONDS), None
        return cut

    def cut_if_long(self, is_pausing: bool) -> list[Utterance]:
        now, longest = self._heard / WIDE_RATE, _LONG_SECONDS if is_pausing else _LONGEST_SECONDS
        if self._from is None or now - self._from < longest:
            return []
        cut, self._from = self._cut(now, 0.0), now
        return cut

    def _cut(self, end: float, margin: float) -> list[Utterance]:
        if self._from is None or end <= self._from:
            return []
        kept = np.concatenate(self._blocks)
        origin = self._heard - len(kept)
        first, last = (max(0, round(t * WIDE_RATE) - origin) for t in (self._from, end + margin))
        return [Utterance(self._speaker, round(end, 3), kept[first:last].tobytes())]
