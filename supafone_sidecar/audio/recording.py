"""A two-channel recording's events, in order of time."""

import heapq
from collections.abc import AsyncIterator, Iterator
from itertools import count
from typing import Any, BinaryIO

import av
import numpy as np

from supafone_sidecar.audio.analyser import Analyser, Heard
from supafone_sidecar.audio.pcm import RATES, Samples
from supafone_sidecar.audio.transcriber import Transcriber, TranscriptionError, words_of
from supafone_sidecar.audio.utterances import Utterance
from supafone_sidecar.schema.errors import EventError, SidecarError

# Speech is known for what it is up to this long after it begins.
_SETTLED_SECONDS = 5.0
_SECONDS_A_READ, _LONGEST_GAP = 2, 600.0
_TWO_CHANNELS = "record the caller and the agent on a channel each"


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


def decoded(file: BinaryIO, rate: int) -> Iterator[Samples]:
    """Two rows at `rate`, a few seconds at a time. Raises `EventError` at any damage."""
    done, damage = 0, None
    resampler = av.AudioResampler("s16p", None, rate, frame_size=rate * _SECONDS_A_READ)
    try:
        for frame in _frames(file):
            for part in resampler.resample(frame):
                done += part.samples
                yield np.asarray(part.to_ndarray(), np.int16)
    except EventError:
        raise
    except (av.FFmpegError, ValueError) as error:
        damage = getattr(error, "strerror", None) or "its format changes"
    for part in resampler.resample(None):
        done += part.samples
        yield np.asarray(part.to_ndarray(), np.int16)
    if damage and done:
        raise EventError(f"the audio is damaged from {done / rate:.1f} s on: {damage}")
    if not done:
        raise EventError(f"the audio cannot be read: {damage or 'it holds no sound'}")


def _frames(file: BinaryIO) -> Iterator[av.AudioFrame]:
    # No protocols: a playlist in disguise must not make us open other files or addresses.
    options = {"protocol_whitelist": "none"}
    with av.open(file, "r", options=options, metadata_errors="ignore") as container:
        if not container.streams.audio:
            raise EventError("the file has no audio")
        expected: float | None = None
        for frame in container.decode(container.streams.audio[0]):
            if expected is None:
                _check(frame)
            at = frame.time if frame.pts is not None else expected or 0.0
            # A recorder writes nothing for lost packets or silence; later times must still hold.
            if expected is not None and 0.05 < at - expected <= _LONGEST_GAP:
                yield from _silence(frame, at - expected)
            expected, frame.pts = at + frame.samples / frame.sample_rate, None
            yield frame


def _check(frame: av.AudioFrame) -> None:
    if (channels := frame.layout.nb_channels) != 2:
        has = "is mono" if channels == 1 else f"has {channels} channels"
        raise EventError(f"the audio {has}, so its speakers cannot be told apart; {_TWO_CHANNELS}")
    if frame.sample_rate not in RATES:
        raise EventError(f"the sample rate is {frame.sample_rate} Hz; it should be 8000 to 192000")


def _silence(like: av.AudioFrame, seconds: float) -> Iterator[av.AudioFrame]:
    total, rate = round(seconds * like.sample_rate), like.sample_rate
    for start in range(0, total, rate):
        frame = av.AudioFrame(like.format.name, like.layout, min(rate, total - start))
        frame.sample_rate = rate
        for plane in frame.planes:
            plane.update(bytes([128 * like.format.name.startswith("u8")]) * plane.buffer_size)
        yield frame


def _two_speakers(reads: Iterator[Samples]) -> Iterator[Samples]:
    """Refuses a mono mix saved as stereo, which would read as both always talking at once."""
    for samples in reads:
        left, right = samples.astype(np.float32)
        # Judged on the first sound loud enough to be a voice.
        is_loud = min(left.std(), right.std()) > 200
        if is_loud and np.corrcoef(left, right)[0, 1] > 0.98 and 0.5 < left.std() / right.std() < 2:
            raise EventError(f"both channels hold the same sound; {_TWO_CHANNELS}")
        yield samples
        if max(left.std(), right.std()) > 200:
            break
    yield from reads
