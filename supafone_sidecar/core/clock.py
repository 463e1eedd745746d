"""Call time: seconds into the call, from whatever form of `ts` an event has.

A client's clock may restart, be set, or give one wild value. Call time then carries on from where
it was, at that clock's pace. The sidecar's own events are always in call time, so a `ts` that fits
as it stands is never shifted.
"""

from supafone_sidecar.schema.events import epoch_seconds

# No call lasts this many seconds, so a larger number counts from 1970; a far larger one, in ms.
_EPOCH_SECONDS, _EPOCH_MILLISECONDS = 1e9, 1e11
# A transcript may be dated from when its speech began, and a call may be silent on hold.
_MOST_LATE, _MOST_SILENT = 30.0, 1800.0


class CallClock:
    __slots__ = ("_ahead", "_behind", "_has_begun", "_origin")

    def __init__(self) -> None:
        self._origin: float | None = None
        self._ahead = self._behind = 0.0
        self._has_begun = False

    def steady(self, ts: float | str | None, now: float) -> float:
        """An event's call time, with steps and spikes taken out. `now` is the latest so far."""
        stated = self.seconds(ts, now)
        is_first, self._has_begun = not self._has_begun, True
        if is_first or now <= stated <= now + _MOST_SILENT:
            return stated
        if stated > now:
            if not _fits(stated - self._ahead, now):
                self._ahead = stated - now
            return max(0.0, round(stated - self._ahead, 6))
        shifted = stated + self._behind
        nearest = (
            shifted if abs(shifted - now) < now - stated or now - stated > _MOST_LATE else stated
        )
        if not _fits(nearest, now):
            self._behind, nearest = now - stated, now
        return max(0.0, round(nearest, 6))

    def seconds(self, ts: float | str | None, now: float) -> float:
        """As the event states it."""
        if ts is None:
            return now
        if isinstance(ts, str):
            ts = epoch_seconds(ts)
        elif ts < _EPOCH_SECONDS:
            return ts
        elif ts >= _EPOCH_MILLISECONDS:
            ts /= 1000
        if self._origin is None:
            self._origin = ts - now
        return round(ts - self._origin, 6)


def _fits(seconds: float, now: float) -> bool:
    return now - _MOST_LATE <= seconds <= now + _MOST_SILENT
