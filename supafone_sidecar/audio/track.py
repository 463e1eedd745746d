"""One speaker's chunks, laid on the call's clock at one sample rate."""

from collections.abc import Iterator, Sequence

import av
import numpy as np

from supafone_sidecar.audio.pcm import Chunk, Format, Samples

# Less than a packet, and more than the resampler holds back.
_SLACK_SECONDS = 0.008


def _mulaw_table() -> Samples:
    """G.711: a byte is inverted, then holds a sign, three bits of exponent and four of mantissa."""
    code = 255 - np.arange(256)
    size = ((((code & 15) << 3) + 132) << ((code >> 4) & 7)) - 132
    return np.asarray(np.where(code & 128, -size, size), np.int16)


MULAW = _mulaw_table()


class Track:
    """A gap becomes silence and a repeat is dropped, so loss never shifts what comes after it."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._taken = 0
        self._pieces: list[tuple[int, Samples]] = []
        self._resampler: tuple[Format, av.AudioResampler] | None = None
        self._end = 0

    def add(self, chunks: Sequence[Chunk]) -> None:
        for run in _runs(chunks):
            samples = self._converted(b"".join(chunk.data for chunk in run), run[0].format)
            at = round(run[0].at * self._rate)
            if abs(at - self._end) <= _SLACK_SECONDS * self._rate:
                at = self._end
            self._pieces.append((at, samples))
            self._end = at + len(samples)

    def take(self, count: int) -> Samples:
        """The next `count` samples, whether or not they came."""
        taken, start = np.zeros(count, np.int16), self._taken
        self._taken += count
        for at, samples in self._pieces:
            first, last = max(at, start), min(at + len(samples), self._taken)
            if first < last:
                taken[first - start : last - start] = samples[first - at : last - at]
        self._pieces = [(at, it) for at, it in self._pieces if at + len(it) > self._taken]
        return taken

    def _converted(self, data: bytes, format: Format) -> Samples:
        is_linear = format.encoding == "pcm16"
        samples = np.frombuffer(data, "<i2") if is_linear else MULAW[np.frombuffer(data, np.uint8)]
        if format.rate == self._rate and format.channels == 1:
            return samples
        if self._resampler is None or self._resampler[0] != format:
            self._resampler = format, av.AudioResampler("s16", "mono", self._rate)
        layout = "mono" if format.channels == 1 else "stereo"
        frame = av.AudioFrame.from_ndarray(samples[None], "s16", layout)
        frame.sample_rate = format.rate
        parts = [each.to_ndarray()[0] for each in self._resampler[1].resample(frame)]
        return np.concatenate(parts, dtype=np.int16) if parts else samples[:0]


def _runs(chunks: Sequence[Chunk]) -> Iterator[list[Chunk]]:
    """Unbroken stretches: resampling one costs little more than resampling one packet."""
    run: list[Chunk] = []
    for chunk in chunks:
        if run and (abs(chunk.at - run[-1].end) > 0.002 or chunk.format is not run[-1].format):
            yield run
            run = []
        run.append(chunk)
    if run:
        yield run
