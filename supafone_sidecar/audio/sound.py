"""What kind of sound a second of audio is.

A voice activity detector passes anything loud in the speech band. Speech differs from the rest in
three ways at once: it has a pitch (noise has none), its spectrum never holds still (notes and
tones do), and the mouth is open (a hum has next to nothing above the first formant).
"""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from supafone_sidecar.audio.pcm import RATE, Samples

Kind = Literal["speech", "tones", "hum", "noise"]

_SIZE, _HOP = 512, 256
_WINDOW = np.hanning(_SIZE).astype(np.float32)
_LOWEST_BIN, _OPEN_BIN = 100 * _SIZE // RATE, 600 * _SIZE // RATE
_LAGS = slice(RATE // 400, RATE // 70)
# Undoes the window's own fade, less a little, so that a period beats its multiples.
_FADE = np.correlate(_WINDOW, _WINDOW, "full")[_SIZE - 1 :]
_LAG_WEIGHT = (_FADE[0] / _FADE[_LAGS] * np.linspace(1, 0.88, _LAGS.stop - _LAGS.start)).astype("f")
_PERIODIC, _VOICED_SHARE = 0.5, 0.3
_STILL, _STILL_SHARE, _STILL_HOPS = 0.9, 0.45, 2
_OPEN_SHARE = 0.03
_LINES_BIN, _LINES_STAY = 2000 * _SIZE // RATE, 0.3
_GLIDE, _GLIDE_WEIGHT, _ONE_VOICE, _SYLLABLE_DEPTH = 0.12, 0.3, 0.93, 10.0


class Sound(NamedTuple):
    kind: Kind
    loudness_db: float = 0.0
    pitch_hz: float = 0.0
    note: int = 0
    """The strongest frequency's bin: it moves in a tune, and not in a mains hum or a dial tone."""


def classify(samples: Samples) -> Sound:
    count = (len(samples) - _SIZE) // _HOP + 1
    if count <= _STILL_HOPS:
        return Sound("noise")
    signal = samples.astype(np.float32)
    frames = np.ndarray((count, _SIZE), np.float32, signal, strides=(4 * _HOP, 4))
    size = np.abs(np.fft.rfft(frames * _WINDOW))
    size[:, :_LOWEST_BIN] = 0
    power = size * size
    energy = power.sum(axis=1) + 1e-3
    loud = energy > energy.max() / 30
    if _holds_still(size, energy, loud):
        return Sound("tones", note=int(power.sum(axis=0).argmax()))
    echoes = np.fft.irfft(power[loud])
    likeness = echoes[:, _LAGS] * _LAG_WEIGHT
    periodicity, lags = likeness.max(axis=1) / (echoes[:, 0] + 1e-3), likeness.argmax(axis=1)
    lags += _LAGS.start
    if _lines_stay(size) > _LINES_STAY and not _is_one_voice(periodicity, lags, energy):
        return Sound("tones", note=int(power.sum(axis=0).argmax()))
    voiced = periodicity > _PERIODIC
    if np.count_nonzero(voiced) < max(3, _VOICED_SHARE * len(voiced)):
        return Sound("noise")
    energy = energy[loud][voiced]
    if (power[loud, _OPEN_BIN:].sum(axis=1)[voiced] / energy).max() < _OPEN_SHARE:
        return Sound("hum")
    return Sound(
        "speech", 10 * math.log10(energy.sum() / len(energy)), RATE / _middle(lags[voiced])
    )


def _lines_stay(size: NDArray[np.float32]) -> float:
    """How far the spectrum's peaks keep their places, whatever their heights do."""
    root = np.sqrt(size[:, _LOWEST_BIN:_LINES_BIN])
    peaks = 2 * root[:, 2:-2] - root[:, :-4] - root[:, 4:]
    peaks /= np.sqrt(np.einsum("ij,ij->i", peaks, peaks))[:, None] + 1e-6
    early, late = peaks[:-_STILL_HOPS], peaks[_STILL_HOPS:]
    return float(np.einsum("ij,ij->", early, late)) / len(early)


def _is_one_voice(
    periodicity: NDArray[np.float32], lags: NDArray[np.intp], energy: NDArray[np.float32]
) -> bool:
    """A monotone voice keeps its peaks too; but it has one clear pitch, glides, and syllables."""
    steps = np.abs(lags[1:] - lags[:-1])
    glides = np.count_nonzero((steps > 0) & (steps < _GLIDE * lags[1:])) / max(1, len(steps))
    has_syllables = energy.max() > _SYLLABLE_DEPTH * energy.min()
    return bool(has_syllables and _middle(periodicity) + _GLIDE_WEIGHT * glides > _ONE_VOICE)


def _middle(values: NDArray[Any]) -> float:
    return float(np.sort(values)[len(values) // 2]) if len(values) else 0.0


def _holds_still(
    size: NDArray[np.float32], energy: NDArray[np.float32], loud: NDArray[np.bool_]
) -> bool:
    early, late = slice(None, -_STILL_HOPS), slice(_STILL_HOPS, None)
    alike = np.einsum("ij,ij->i", size[early], size[late]) / np.sqrt(energy[early])
    pairs = loud[early] & loud[late]
    still = (alike > _STILL * np.sqrt(energy[late])) & pairs
    return bool(np.count_nonzero(still) > _STILL_SHARE * np.count_nonzero(pairs))
