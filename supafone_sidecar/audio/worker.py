"""The part of a live call's audio work that runs off the event loop."""

import contextlib
import os
import wave
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from supafone_sidecar.audio.analyser import Analyser, Heard
from supafone_sidecar.audio.pcm import Chunk, Samples
from supafone_sidecar.audio.track import Track
from supafone_sidecar.schema.errors import StoreError


class Worker:
    def __init__(self, cuts: bool, keep: Path | None) -> None:
        self.analyser = Analyser(wide=keep is not None, cuts=cuts)
        self.faults: list[StoreError] = []
        self._tracks = [Track(self.analyser.rate), Track(self.analyser.rate)]
        self._keep = keep
        self._files = contextlib.ExitStack()
        self._wav: wave.Wave_write | None = None

    def step(self, chunks: Sequence[Sequence[Chunk]], blocks: int) -> list[Heard]:
        for track, own in zip(self._tracks, chunks, strict=True):
            track.add(own)
        samples = np.stack([track.take(blocks * self.analyser.block) for track in self._tracks])
        if self._keep:
            self._store(self._keep, samples)
        return self.analyser.hear(samples)

    def finish(self) -> list[Heard]:
        with contextlib.suppress(OSError):  # `_store` has said so already.
            self._files.close()
        return self.analyser.finish()

    def _store(self, path: Path, samples: Samples) -> None:
        try:
            if self._wav is None:
                path.parent.mkdir(parents=True, exist_ok=True)
                file = self._files.enter_context(open(path, "xb", opener=_private))  # noqa: SIM115
                self._wav = self._files.enter_context(wave.open(file, "wb"))  # noqa: SIM115
                self._wav.setparams((2, 2, self.analyser.rate, 0, "NONE", ""))
            # This mends the header each time, so the file can be read even after a crash.
            self._wav.writeframes(samples.T.tobytes())
        except OSError as error:
            self._keep = None
            self.faults.append(StoreError(f"the audio is not being kept: {error.strerror}"))


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
