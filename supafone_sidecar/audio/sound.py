"""What kind of sound a second of audio is.

A voice activity detector passes anything loud in the speech band. Speech differs from the rest in
three ways at once: it has a pitch (noise has none), its spectrum never holds still (notes and
tones do), and the mouth is open (a hum has next to nothing above the first formant).
"""

from typing import Literal, NamedTuple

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
    power, energy = power[loud], energy[loud]
    echoes = np.fft.irfft(power)
    likeness = echoes[:, _LAGS] * _LAG_WEIGHT
    voiced = likeness.max(axis=1) > _PERIODIC * echoes[:, 0]
    if np.count_nonzero(voiced) < max(3, _VOICED_SHARE * len(voiced)):
        return Sound("noise")
    if (power[:, _OPEN_BIN:].sum(axis=1) / energy)[voiced].max() < _OPEN_SHARE:
        return Sound("hum")
    lags = np.sort(likeness.argmax(axis=1)[voiced])
    pitch = RATE / (_LAGS.start + int(lags[len(lags) // 2]))
    return Sound("speech", 10 * float(np.log10(energy[voiced].mean())), pitch)


def _holds_still(
    size: NDArray[np.float32], energy: NDArray[np.float32], loud: NDArray[np.bool_]
) -> bool:
    early, late = slice(None, -_STILL_HOPS), slice(_STILL_HOPS, None)
    alike = np.einsum("ij,ij->i", size[early], size[late]) / np.sqrt(energy[early])
    pairs = loud[early] & loud[late]
    still = (alike > _STILL * np.sqrt(energy[late])) & pairs
    return bool(np.count_nonzero(still) > _STILL_SHARE * np.count_nonzero(pairs))
