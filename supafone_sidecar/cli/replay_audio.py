"""A recording's audio and its file of events, as one call with the ticks that it asks for."""

import io
from collections import deque
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from supafone_sidecar.audio import Transcriber, extras
from supafone_sidecar.core.clock import CallClock
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.replay.recording import Recording
from supafone_sidecar.schema.errors import EventError, SidecarError
from supafone_sidecar.schema.events import BaseEvent, CallStart, Event
from supafone_sidecar.schema.parse import parse_event

Placed = tuple[str, Any]
"""Where it came from, and an event or the error that stands in its place."""

# The recording says when the call ends, and a replay decides the rest afresh.
_LEFT_OUT = ("call_end", "model_reply", "transform_result")


@dataclass(frozen=True, slots=True)
class AudioOptions:
    swap: bool = False
    transcriber: Transcriber | None = None
    events: Path | None = None


class AudioCall:
    def __init__(self, brain: Brain, call_id: str, options: AudioOptions) -> None:
        self._brain, self._call_id, self._options = brain, call_id, options
        self._start: CallStart | None = None
        self._beside: deque[tuple[float, str, Event]] = deque()
        self._has_begun = self._is_dated = False

    async def events(self, file: str, raw: io.BufferedReader) -> AsyncIterator[Placed]:
        """Each must be played before the next is asked for: ticks depend on the call so far."""
        extras.require("audio")
        from supafone_sidecar.audio.recording import AudioRecording

        for problem in self._read_beside(self._options.events) if self._options.events else ():
            yield problem
        recording = AudioRecording(raw, self._options.swap, self._options.transcriber)
        is_readable = True
        async for heard in recording:
            if isinstance(heard, SidecarError):
                is_readable = False
                yield file, EventError(str(heard))
                continue
            for placed in self._until(heard["ts"], file):
                yield placed
            yield file, {**heard, "call_id": self._call_id}
        if self._has_begun or (recording.seconds and is_readable):
            end = max([recording.seconds, *(at for at, _, _ in self._beside)])
            for placed in self._until(end, file):
                yield placed
            yield file, {"type": "call_end", "call_id": self._call_id, "ts": end}

    def _until(self, moment: float, file: str) -> Iterator[Placed]:
        if not self._has_begun:
            self._has_begun = True
            has_tools = any(event.type.startswith("tool_") for _, _, event in self._beside)
            yield file, self._start or CallStart(call_id=self._call_id, ts=0, sees_tools=has_tools)
        while self._beside and self._beside[0][0] <= moment:
            at, where, event = self._beside.popleft()
            yield from self._ticks(at, file)
            yield where, event
        yield from self._ticks(moment, file)

    def _ticks(self, moment: float, file: str) -> Iterator[Placed]:
        last = -1.0
        while (due := self._brain.calls.core(self._call_id).deadline()) is not None:
            if not last < due <= moment:
                return
            last = due
            yield file, {"type": "tick", "call_id": self._call_id, "ts": due}

    def _read_beside(self, path: Path) -> Iterator[Placed]:
        clock, named, timed = CallClock(), set(), []
        with open(path, "rb") as raw:
            for number, given in Recording(raw, self._call_id):
                where = f"{path}: line {number}"
                try:
                    if isinstance(given, EventError):
                        raise given
                    fields = given.model_dump() if isinstance(given, BaseEvent) else given
                    if isinstance(fields, dict):
                        if fields.get("type") in _LEFT_OUT:
                            continue
                        named.add(str(fields.get("call_id") or self._call_id))
                        fields = {**fields, "call_id": self._call_id}
                    event = parse_event(fields)
                    if len(named - {self._call_id}) > 1:
                        yield where, EventError("a second call begins; give one call's events")
                        break
                    event.ts = self._seconds(event, clock)
                except EventError as error:
                    yield where, error
                    continue
                if event.type == "call_start":
                    self._start = event
                else:
                    timed.append((event.ts, where, event))
        self._beside.extend(sorted(timed, key=lambda each: each[0]))

    def _seconds(self, event: Event, clock: CallClock) -> float:
        if event.type == "call_start":
            self._is_dated = _is_a_date(event.ts)
            clock.seconds(event.ts, 0.0)
            return 0.0
        if event.ts is None or (_is_a_date(event.ts) and not self._is_dated):
            raise EventError(
                "ts: give seconds into the recording, or a date after a call_start that has one"
            )
        return max(0.0, clock.seconds(event.ts, 0.0))


def _is_a_date(ts: float | str | None) -> bool:
    return ts is not None and CallClock().seconds(ts, 0.0) != ts
