"""Hold music: sustained tones whose notes change, for seconds on end."""

from collections import deque

from supafone_sidecar.audio.sound import Sound

_SECONDS_TO_BEGIN, _SECONDS_TO_END = 3, 3


class HoldMusic:
    def __init__(self) -> None:
        self.since: float | None = None
        self.last_heard = 0.0
        self._notes: deque[int] = deque(maxlen=8)
        self._misses = 0

    def hear(self, sound: Sound | None, now: float) -> None:
        """Take one second in which nobody spoke on this track; `None` is a quiet one."""
        if sound is None or sound.kind != "tones":
            self._misses += 1
            if self._misses >= _SECONDS_TO_END:
                self.stop()
            return
        self._misses, self.last_heard = 0, now
        self._notes.append(sound.note)
        is_tune = max(self._notes) - min(self._notes) > 1
        if self.since is None and is_tune and len(self._notes) >= _SECONDS_TO_BEGIN:
            self.since = now - _SECONDS_TO_BEGIN
        elif not is_tune and len(self._notes) == self._notes.maxlen:
            self.since = None

    def stop(self) -> None:
        self.since = None
        self._notes.clear()
