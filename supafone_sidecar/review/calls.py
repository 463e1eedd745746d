"""The calls in a list of files, one whole call at a time."""

import io
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from supafone_sidecar.audio.files import is_audio
from supafone_sidecar.audit.metadata import flat
from supafone_sidecar.replay.files import CallNames
from supafone_sidecar.replay.json_values import Located
from supafone_sidecar.replay.recording import Recording
from supafone_sidecar.schema.errors import EventError

_OPEN_CALLS = 1000
_OF_A_CALL = ("transcript", "tool_call", "tool_result", "speech")


@dataclass(slots=True)
class RecordedCall:
    file: str
    events: list[Located] = field(default_factory=list)
    has_ended: bool = False

    @property
    def metadata(self) -> dict[str, str]:
        starts = (event for _, event in self.events if event.get("type") == "call_start")
        given = [flat(start.get("metadata")) for start in starts]
        return {key: value for each in reversed(given) for key, value in each.items()}


@dataclass(slots=True, frozen=True)
class Note:
    """Something about a file that whoever reads the review should know."""

    file: str
    text: str
    is_error: bool = True


def place_of(file: str) -> dict[str, str]:
    """What `--by` can use where calls carry no metadata."""
    return {"folder": Path(file).absolute().parent.name, "file": Path(file).name}


def calls_in(
    files: Iterable[str], format: str | None = None, agents: Collection[str] = ()
) -> Iterator[RecordedCall | Note]:
    names = CallNames()
    for file in files:
        try:
            with open(file, "rb") as raw:
                yield from _in_file(file, raw, Recording(raw, names.of(file), format, agents))
        except OSError as error:
            yield Note(file, error.strerror or str(error))


def _in_file(
    file: str, raw: io.BufferedReader, recording: Recording
) -> Iterator[RecordedCall | Note]:
    if is_audio(raw.peek()):
        yield Note(file, "audio is left out; `replay --transcriber` reads it", is_error=False)
        return
    is_empty = True
    for found in _gathered(file, recording):
        kinds = () if isinstance(found, Note) else (each.get("type") for _, each in found.events)
        if isinstance(found, Note) or any(kind in _OF_A_CALL for kind in kinds):
            is_empty = False
            yield found
    if is_empty:
        yield Note(file, "the file holds no calls")
    if recording.left_out:
        yield Note(file, f"turns of other speakers left out: {recording.left_out}", is_error=False)


def _gathered(file: str, recording: Recording) -> Iterator[RecordedCall | Note]:
    """Calls may be interleaved. One that has ended is whole once another is heard of."""
    calls: dict[str, RecordedCall] = {}
    for line, event in recording:
        if isinstance(event, EventError) or not isinstance(event, Mapping):
            cause = event if isinstance(event, EventError) else "an event is a JSON object"
            yield Note(file, f"line {line}: {cause}")
            continue
        call_id, latest = str(event.get("call_id")), next(reversed(calls), "")
        if calls and calls[latest].has_ended and (latest != call_id or _begins(event)):
            yield calls.pop(latest)
        call = calls.pop(call_id) if call_id in calls else RecordedCall(file)
        calls[call_id] = call
        call.events.append((line, event))
        call.has_ended |= event.get("type") == "call_end" and not event.get("idle")
        if len(calls) > _OPEN_CALLS:
            yield calls.pop(next(iter(calls)))
    yield from sorted(calls.values(), key=lambda call: call.events[0][0])


def _begins(event: Mapping[str, Any]) -> bool:
    return event.get("type") == "call_start"
