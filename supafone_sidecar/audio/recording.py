"""A two-channel recording's events, in order of time."""

import heapq
from collections.abc import AsyncIterator, Iterator
from itertools import count
from typing import Any, BinaryIO

import numpy as np

from supafone_sidecar.audio.analyser import Analyser, Heard
from supafone_sidecar.audio.decoding import TWO_CHANNELS, decoded
from supafone_sidecar.audio.pcm import Samples
from supafone_sidecar.audio.transcriber import Transcriber, TranscriptionError, words_of
from supafone_sidecar.audio.utterances import Utterance
from supafone_sidecar.schema.errors import EventError, SidecarError

# Speech is known for what it is up to this long after it begins.
_SETTLED_SECONDS = 5.0
_VOICE_LEVEL = 200


class AudioRecording:
    """Yields events with no `call_id`, and an error where there is none to yield."""

    def __init__(
        self, file: BinaryIO, swap: bool = False, transcriber: Transcriber | None = None
    ) -> None:
        self._file, self._swap, self._transcriber = file, swap, transcriber
        self._analyser = Analyser(cuts=transcriber is not None)
        self._waiting: list[tuple[float, int, Heard]] = []
        self._order = count()

    @property
    def seconds(self) -> float:
        return round(self._analyser.seconds, 3)

    async def __aiter__(self) -> AsyncIterator[dict[str, Any] | SidecarError]:
        for each in self._in_order():
            if not isinstance(each, Utterance):
                yield each
            elif self._transcriber:
                try:
                    text = await words_of(self._transcriber, each.pcm, self._analyser.rate)
                except TranscriptionError as error:
                    yield TranscriptionError(f"at {each.end:.1f} s: {error}")
                    continue
                if text:
                    said = {"speaker": each.speaker, "text": text, "ts": each.end}
                    yield {"type": "transcript", **said}

    def _in_order(self) -> Iterator[Heard | EventError]:
        damage = []
        try:
            for samples in _two_speakers(decoded(self._file, self._analyser.rate)):
                heard = self._analyser.hear(samples[::-1] if self._swap else samples)
                yield from self._settled(heard, self.seconds - _SETTLED_SECONDS)
        except EventError as error:
            damage.append(error)
        yield from self._settled(self._analyser.finish(), float("inf"))
        yield from damage

    def _settled(self, heard: list[Heard], until: float) -> Iterator[Heard]:
        for each in heard:
            at = each.end if isinstance(each, Utterance) else each["ts"]
            heapq.heappush(self._waiting, (at, next(self._order), each))
        while self._waiting and self._waiting[0][0] <= until:
            yield heapq.heappop(self._waiting)[2]


def _two_speakers(reads: Iterator[Samples]) -> Iterator[Samples]:
    """Refuses a mono mix saved as stereo, which would read as both always talking at once."""
    for samples in reads:
        left, right = samples.astype(np.float32)
        quieter, louder = sorted([left.std(), right.std()])
        # Judged on the first sound that is loud enough to be a voice.
        has_voice = louder > _VOICE_LEVEL
        if has_voice and quieter > louder / 2 and np.corrcoef(left, right)[0, 1] > 0.98:
            raise EventError(f"both channels hold the same sound; {TWO_CHANNELS}")
        yield samples
        if has_voice:
            break
    yield from reads
