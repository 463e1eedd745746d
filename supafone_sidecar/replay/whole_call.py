"""One call's messages, from whatever format, as its events from start to end."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from supafone_sidecar.replay.json_values import Located
from supafone_sidecar.replay.messages import (
    CALL_ID,
    SPEAKER,
    TEXT,
    TIME,
    Conversation,
    Fields,
    first_of,
    label_of,
    spelled,
)
from supafone_sidecar.replay.speakers import NOT_SPOKEN, Speakers
from supafone_sidecar.replay.times import EPOCH, call_times
from supafone_sidecar.schema.errors import EventError

_NOT_METADATA = frozenset({*SPEAKER, *TEXT, *TIME, *CALL_ID, "id", "type", "instructions"})
_METADATA_CHARS = 256
_OPEN_CALLS = 1000


@dataclass(slots=True)
class WholeCall:
    messages: list[Located] = field(default_factory=list)
    about: Fields = field(default_factory=dict)
    """What stood beside the messages, with `spelled` keys."""

    @property
    def given_id(self) -> str | None:
        key = first_of(self.about, [*CALL_ID, "id"])
        return str(self.about[key]).strip() if key else None


class CallReader:
    def __init__(self, name: str, speakers: Speakers) -> None:
        """A call with no id of its own is named after the file, whose `name` this is."""
        self.speakers, self.left_out = speakers, 0
        self._name, self._unnamed = name, 0

    def events(self, call: WholeCall) -> Iterator[Located]:
        if not call.messages:
            return
        line = call.messages[0][0]
        messages = [spelled(m) if isinstance(m, Mapping) else {} for _, m in call.messages]
        try:
            roles = self.speakers.roles([label for m in messages if (label := label_of(m))])
        except EventError as error:
            yield line, error
            return
        try:
            times = _times(messages)
        except EventError as error:
            yield line, error
            times = [None] * len(messages)
        call_id = call.given_id or self.next_name()
        conversation, events = Conversation(call_id, roles), list[Located]()
        for (at, given), message, ts in zip(call.messages, messages, times, strict=True):
            label = label_of(message)
            if label and label not in roles and label not in NOT_SPOKEN:
                self.left_out += 1
                continue
            try:
                dated = {} if ts is None else {"ts": ts}
                events += [(at, event | dated) for event in conversation.read(given)]
            except EventError as error:
                events.append((at, error))
        read = [event for _, event in events if isinstance(event, dict)]
        if read:
            yield line, {"call_id": call_id, **_start(call.about, read)}
        yield from events
        if read:
            yield events[-1][0], {"type": "call_end", "call_id": call_id}

    def next_name(self) -> str:
        self._unnamed += 1
        return self._name + (f"-{self._unnamed}" if self._unnamed > 1 else "")


class Rows:
    """Turns that come one at a time, each of which may name its call."""

    def __init__(self) -> None:
        self._open: dict[str, WholeCall] = {}
        self._call_id = ""

    def add(self, line: int, row: Fields) -> Iterator[WholeCall]:
        """Calls may be interleaved. Past a limit, the one heard of longest ago is given up."""
        # A tool item's `call_id` is the tool call's.
        if label_of(row) and (key := first_of(row, CALL_ID)):
            self._call_id = str(row[key]).strip() or self._call_id
        call = self._open.pop(self._call_id, None) or WholeCall(about=dict(row))
        call.messages.append((line, row))
        # What is the same in every row is about the call.
        call.about = {k: v for k, v in call.about.items() if row.get(k, v) in (v, "") and k != "id"}
        if self._call_id:
            call.about["call_id"] = self._call_id
        self._open[self._call_id] = call
        if len(self._open) > _OPEN_CALLS:
            yield self._open.pop(next(iter(self._open)))

    def finish(self) -> list[WholeCall]:
        calls, self._open = list(self._open.values()), {}
        return sorted(calls, key=lambda call: call.messages[0][0])


def metadata_of(about: Fields) -> Fields:
    """A call's own `metadata`, and the short plain fields that stand beside it."""
    beside = {
        key: value
        for key, value in about.items()
        if key and key not in _NOT_METADATA and isinstance(value, str | int | float)
        if 0 < len(str(value)) <= _METADATA_CHARS
    }
    return beside | (about["metadata"] if isinstance(about.get("metadata"), dict) else {})


def _times(messages: list[Fields]) -> list[float | None]:
    key = next((key for key in TIME if any(first_of(m, [key]) for m in messages)), "")
    return call_times([message.get(key) for message in messages], key.endswith("_ms"))


def _start(about: Fields, events: list[Fields]) -> Fields:
    tools = about.get("tools") if isinstance(about.get("tools"), list) else None
    uses_tools = any(event["type"].startswith("tool_") or event.get("tools") for event in events)
    first: Any = next((event["ts"] for event in events if "ts" in event), 0)
    prompt = first_of(about, ["instructions", "system", "system_prompt"])
    start = {
        "ts": first if first >= EPOCH else None,
        "tools": tools,
        "instructions": about[prompt] if prompt else None,
        "metadata": metadata_of({k: v for k, v in about.items() if k != prompt}),
    }
    # These formats may leave tools out, so showing none is no sign that none ran.
    sight = {"sees_tools": bool(tools or uses_tools)}
    return {"type": "call_start", **sight} | {key: value for key, value in start.items() if value}
