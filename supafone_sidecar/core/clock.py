"""Call time: seconds into the call, from whatever form of `ts` an event has."""

from supafone_sidecar.schema.events import epoch_seconds

# No call lasts this many seconds, so a larger number counts from 1970; a far larger one, in ms.
_EPOCH_SECONDS, _EPOCH_MILLISECONDS = 1e9, 1e11


class CallClock:
    __slots__ = ("_origin",)

    def __init__(self) -> None:
        self._origin: float | None = None

    def seconds(self, ts: float | str | None, now: float) -> float:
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
        return max(0.0, round(ts - self._origin, 6))
