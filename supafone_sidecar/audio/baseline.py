"""How a caller sounded when the call began, which is all that a raised voice is measured by."""

import math
from statistics import median

_TURNS, _LEAST_SECONDS = 5, 2.0


class Baseline:
    def __init__(self) -> None:
        self._turns: list[tuple[float, float]] = []
        self._seconds = 0.0

    def rise(self, loudness_db: float, pitch_hz: float, seconds: float) -> dict[str, float]:
        """The `speech` event's two fields; none until there is enough to compare with."""
        semitones, risen = 12 * math.log2(pitch_hz), {}
        if self._seconds >= _LEAST_SECONDS:
            usual_db, usual_semitones = map(median, zip(*self._turns, strict=True))
            risen = {
                "loudness_rise_db": round(loudness_db - usual_db, 1),
                "pitch_rise_semitones": round(semitones - usual_semitones, 1),
            }
        if len(self._turns) < _TURNS:
            self._turns.append((loudness_db, semitones))
            self._seconds += seconds
        return risen
