"""Read labelled calls: JSON Lines, or JSON as an editor or `jq` would save it."""

import hashlib
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal

from pydantic import ValidationError

from supafone_sidecar.config.text_files import text_lines
from supafone_sidecar.replay.json_values import json_values
from supafone_sidecar.schema.errors import EventError, describe
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.findings import FINDINGS
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.schema.scenario import Scenario
from supafone_sidecar.schema.settings import snake_case, unknown

Half = Literal["a", "b"]

_KEYS = ("events", "expect", "silent")


@dataclass(frozen=True, slots=True)
class LabelledCall:
    id: str
    events: list[Event]
    expect: dict[str, list[list[str]]]
    """For each finding, windows of event ids. One event of each window should trigger it."""
    silent: dict[str, list[list[str]]]
    """For each finding, windows of events that must not trigger it. Each counts once."""
    variant: str = "recorded"
    where: str = ""
    """The file and line, for messages."""
    scenario: Scenario | None = None
    """The application's own scenario that it ran under. A bundled one is named in `call_start`."""

    @property
    def is_healthy(self) -> bool:
        return not any(self.expect.values())

    @property
    def half(self) -> Half:
        """Fixed by the id alone, so a call stays in its half as the file grows."""
        return "b" if hashlib.sha256(self.id.encode()).digest()[0] & 1 else "a"


def read_labelled(
    path: str | PathLike[str], findings: Collection[str] = FINDINGS
) -> Iterator[LabelledCall]:
    """Raises `EventError`, naming the line, at the first call that cannot be scored."""
    try:
        with open(path, "rb") as raw:
            for line, given in _values(text_lines(raw), str(path)):
                where = f"{path}, line {line}"
                try:
                    yield labelled_call(given, findings, f"line-{line}", where)
                except EventError as error:
                    raise EventError(f"{where}: {error}") from None
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise EventError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _values(lines: Iterable[str], path: str) -> Iterator[tuple[int, Any]]:
    for line, value in json_values(lines):
        if isinstance(value, EventError):
            raise EventError(f"{path}, line {line}: {value}")
        for each in value if isinstance(value, list) else [value]:
            yield line, each


def labelled_call(
    given: Any, findings: Collection[str], default_id: str, where: str
) -> LabelledCall:
    if not isinstance(given, dict):
        raise EventError(f"a labelled call is a JSON object, not {type(given).__name__}")
    if "events" not in given and "type" in given:
        raise EventError("this is an event; eval reads whole calls, each with events and labels")
    for key in given.keys() - _KEYS:
        # Other keys are the user's own, but a misspelt label would score nothing without a word.
        if any(name not in given and snake_case(key).startswith(name[:5]) for name in _KEYS):
            raise EventError(unknown("key", key, _KEYS))
    if not isinstance(given.get("events"), list) or not given["events"]:
        raise EventError("events: should be a list of one or more events")
    first = given["events"][0]
    named = (given.get("id"), first.get("call_id") if isinstance(first, dict) else None)
    call_id = next((str(name) for name in named if name not in (None, "")), default_id)
    events = [_event(each, call_id, number) for number, each in enumerate(given["events"], 1)]
    known = {event.id for event in events}
    expect = {
        name: [_ids(window, known, f"expect.{name}", is_window=True) for window in windows]
        for name, windows in _labels(given, "expect", findings)
    }
    silent = {
        name: _windows(listed, known, f"silent.{name}")
        for name, listed in _labels(given, "silent", findings)
    }
    variant, scenario = str(given.get("variant") or "recorded"), given.get("own_scenario")
    return LabelledCall(call_id, events, expect, silent, variant, where, _scenario(scenario))


def _scenario(given: Any) -> Scenario | None:
    try:
        return None if given is None else Scenario.model_validate(given)
    except ValidationError as error:
        raise EventError(f"own_scenario: {describe(error)}") from None


def _windows(listed: list[Any], known: set[str | None], field: str) -> list[list[str]]:
    """An id alone is a window of one."""
    given = (each if isinstance(each, list) else [each] for each in listed)
    windows = (tuple(_ids(window, known, field, is_window=True)) for window in given)
    return [list(window) for window in dict.fromkeys(windows)]


def _event(given: Any, call_id: str, number: int) -> Event:
    try:
        return parse_event({**given, "call_id": call_id} if isinstance(given, dict) else given)
    except EventError as error:
        raise EventError(f"event {number}: {error}") from None


def _labels(
    call: Mapping[str, Any], key: str, findings: Collection[str]
) -> Iterator[tuple[str, list[Any]]]:
    labels = call.get(key) or {}
    if not isinstance(labels, dict):
        raise EventError(f"{key}: should be an object keyed by finding")
    for spelled, listed in labels.items():
        name = snake_case(spelled)
        if name not in findings:
            raise EventError(f"{key}: " + unknown("finding", spelled, findings))
        if not isinstance(listed, list):
            raise EventError(f"{key}.{name}: should be a list")
        yield name, listed


def _ids(given: Any, known: set[str | None], field: str, is_window: bool = False) -> list[str]:
    if is_window and not (isinstance(given, list) and given):
        raise EventError(f'{field}: should be a list of windows of event ids, as in [["e4", "e6"]]')
    ids = list(dict.fromkeys(map(str, given)))
    for event_id in ids:
        if event_id not in known:
            raise EventError(f"{field}: the call has no event with the id {event_id[:80]!r}")
    return ids
