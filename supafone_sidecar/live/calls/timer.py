"""A live call's time by this machine's clock: it dates events, and wakes the call at a deadline."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime
from time import monotonic

from supafone_sidecar.core.call import Call
from supafone_sidecar.live.background import running_loop
from supafone_sidecar.schema.events import SIGNS_OF_LIFE, Event, Tick

_SLACK = 0.02
# Past this it is a recording, or a call that went on another day.
_LONGEST_OUTAGE = 1800.0
_HEARD_FROM = SIGNS_OF_LIFE | {"call_end"}


def start_time(started: float) -> str:
    """As a call's log gives it."""
    return datetime.fromtimestamp(started, UTC).isoformat(timespec="seconds")


class Timer:
    __slots__ = (
        "_call", "_client_keeps_time", "_due", "_handle", "_origin", "_outage", "_tick", "runs"
    )  # fmt: skip

    def __init__(self, call: Call, runs: bool, tick: Callable[[Event], None]) -> None:
        self.runs = runs
        """False for a recording, whose only clock is its events."""
        self._call, self._tick = call, tick
        self._origin = monotonic()
        self._client_keeps_time = False
        self._outage = 0.0
        self._handle: asyncio.TimerHandle | None = None
        self._due: float | None = None

    def resume(self, seconds_since_start: float) -> None:
        """The time that the call was out of our hands counts once it is heard from again."""
        outage = seconds_since_start - self._call.state.now
        self._outage = outage if 0 < outage < _LONGEST_OUTAGE else 0.0
        self._origin, self._client_keeps_time = monotonic() - self._call.state.now, True
        self.wake()

    def stamp(self, event: Event, arrived: float) -> None:
        """Give a time to an event that has none."""
        is_the_calls = event.type in SIGNS_OF_LIFE or event.type == "tick"
        moves = self.runs and (is_the_calls or not self._client_keeps_time)
        if self._outage and event.type in _HEARD_FROM:
            self._origin, self._outage, moves = self._origin - self._outage, 0.0, self.runs
        now = round(arrived - self._origin, 3) if moves else 0.0
        # Set directly, which costs a tenth of what pydantic's setter does.
        event.__dict__["ts"] = max(now, self._call.state.now)
        event.__pydantic_fields_set__.add("ts")

    def follow(self, event: Event, arrived: float, before: float) -> None:
        """Keep step with an event that had its own time. `before` is the call's time until then."""
        state = self._call.state
        if event.type != "tick" and state.event_ts >= before:
            self._origin, self._client_keeps_time = arrived - state.now, True
            self._outage = 0.0
        elif state.now > arrived - self._origin:
            self._origin = arrived - state.now

    def wake(self, unless_set: bool = False) -> None:
        """Ask for a tick at the call's next deadline."""
        if not self.runs or (unless_set and self._due is not None):
            return
        due, loop = self._call.deadline(), running_loop()
        # A timer set for earlier is left to ring: most deadlines only ever move later.
        if due is not None and loop and (self._due is None or due < self._due):
            self.stop()
            seconds = self._origin + due - monotonic()
            self._due, self._handle = due, loop.call_later(seconds, self._ring)

    def stop(self) -> None:
        if self._handle:
            self._handle.cancel()
        self._handle = self._due = None

    def _ring(self) -> None:
        due = self._call.deadline()
        self._handle = self._due = None
        if due is not None and due <= monotonic() - self._origin + _SLACK:
            # Named after its time, so that a resumed call gives the same record ids.
            self._tick(Tick(call_id=self._call.state.call_id, id=f"tick-{due:.3f}", ts=due))
        else:
            self.wake()
