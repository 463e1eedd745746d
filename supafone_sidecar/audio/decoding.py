"""A file of any format that PyAV reads, as two rows of samples."""

import io
from collections.abc import Iterator
from itertools import groupby
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer

from supafone_sidecar.audio.pcm import RATES, Samples
from supafone_sidecar.schema.errors import EventError

TWO_CHANNELS = "record the caller and the agent on a channel each"
_SECONDS_A_READ = 2
_GAPS_FILLED = (0.05, 600.0)


def has_audio(head: bytes) -> bool:
    try:
        with _opened(io.BytesIO(head)) as container:
            return bool(container.streams.audio)
    except av.FFmpegError:
        return False


def decoded(file: BinaryIO, rate: int) -> Iterator[Samples]:
    """A few seconds at a time. Damage is an `EventError`, after all that could be read."""
    done, faults = 0, list[tuple[float, str]]()
    for part in _resampled(_frames(file, faults), rate):
        done += part.samples
        yield np.asarray(part.to_ndarray(), np.int16)
    if not done:
        cause = faults[0][1] if faults else "it holds no sound"
        raise EventError(f"the audio cannot be read: {cause}")
    if faults:
        raise EventError(f"the audio is damaged at {faults[0][0]:.1f} s: {faults[0][1]}")


def _opened(file: BinaryIO) -> InputContainer:
    # No protocols: a playlist in disguise must not make us open other files or addresses.
    return av.open(file, "r", options={"protocol_whitelist": "none"}, metadata_errors="ignore")


def _resampled(frames: Iterator[av.AudioFrame], rate: int) -> Iterator[av.AudioFrame]:
    # Files that were joined may change their rate midway, which one resampler cannot follow.
    for (source_rate, _), alike in groupby(frames, lambda it: (it.sample_rate, it.format.name)):
        # A call to the resampler costs more than a packet's worth of its work.
        waiting, resampler = av.AudioFifo(), av.AudioResampler("s16p", None, rate)
        for frame in alike:
            waiting.write(frame)
            if waiting.samples >= source_rate * _SECONDS_A_READ:
                yield from resampler.resample(waiting.read())
        if waiting.samples:
            yield from resampler.resample(waiting.read())
        yield from resampler.resample(None)


def _frames(file: BinaryIO, faults: list[tuple[float, str]]) -> Iterator[av.AudioFrame]:
    """Only the first fault is noted."""
    end: float | None = None
    try:
        with _opened(file) as container:
            if not container.streams.audio:
                raise EventError("the file has no audio")
            for packet in container.demux(container.streams.audio[0]):
                try:
                    frames = packet.decode()
                except av.FFmpegError as error:
                    faults[:] = faults or [(end or 0.0, str(error.strerror))]
                    continue
                for frame in frames:
                    if end is None:
                        _check(frame)
                    elif frame.layout.nb_channels != 2:
                        faults[:] = faults or [(end, "its number of channels changes")]
                        continue
                    at = frame.time if frame.time is not None else end or 0.0
                    # A recorder writes nothing for lost packets; later times must still hold.
                    if end is not None and _GAPS_FILLED[0] < at - end <= _GAPS_FILLED[1]:
                        yield from _silence(frame, at - end)
                    end, frame.pts = at + frame.samples / frame.sample_rate, None
                    yield frame
    except (av.FFmpegError, OSError) as error:
        faults.append((end or 0.0, str(error.strerror)))


def _check(frame: av.AudioFrame) -> None:
    if (channels := frame.layout.nb_channels) != 2:
        has = "is mono" if channels == 1 else f"has {channels} channels"
        raise EventError(f"the audio {has}, so its speakers cannot be told apart; {TWO_CHANNELS}")
    if frame.sample_rate not in RATES:
        raise EventError(f"the sample rate is {frame.sample_rate} Hz; it should be 8000 to 192000")


def _silence(like: av.AudioFrame, seconds: float) -> Iterator[av.AudioFrame]:
    total, rate = round(seconds * like.sample_rate), like.sample_rate
    for start in range(0, total, rate):
        frame = av.AudioFrame(like.format.name, like.layout, min(rate, total - start))
        frame.sample_rate, frame.time_base = rate, like.time_base
        for plane in frame.planes:
            plane.update(bytes([128 * like.format.name.startswith("u8")]) * plane.buffer_size)
        yield frame
