"""The calls in a file's JSON values, also where they lie inside a wrapper."""

from collections.abc import Iterator, Mapping
from typing import Any

from supafone_sidecar.replay import native
from supafone_sidecar.replay.json_values import Located
from supafone_sidecar.replay.messages import Fields, is_message, spelled
from supafone_sidecar.replay.plain_text import is_transcript, transcript_calls
from supafone_sidecar.replay.whole_call import CallReader, Rows, WholeCall, metadata_of
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.parse import STORED_EVENTS

_DEEPEST = 5
_SAMPLE = 50
_NOT_A_CALL = ("metadata", "tools")
_TEXTS = ("text", "conversation", "dialogue")


class NoCallError(EventError):
    """A value in no known format."""


class Documents:
    def __init__(self, name: str, reader: CallReader, given: str | None, head: list[Any]) -> None:
        """`given` is the format that the user named; `head`, the file's first values."""
        self.skipped = 0
        """Native events of a kind that the adapter does not know."""
        self._name, self._reader, self._given = name, reader, given
        self._runtime = _runtime_of(head) if given is None else given
        self._runtime = None if given in ("events", "messages") else self._runtime
        self._files: dict[str, native.NativeFile] = {}
        self._loose = Rows()
        self._line = 0

    def read(self, line: int, value: Any) -> Iterator[Located]:
        self._line = line
        has_objects = isinstance(value, list) and any(isinstance(x, Mapping) for x in value)
        is_many = value == [] or (has_objects and (self._runtime or not _is_conversation(value)))
        for item in value if is_many else [value]:
            found = self._native(self._runtime, item, {}) if self._runtime else None
            # An event of a new kind may hold messages, and is no call for that.
            if found is None and not (self._runtime and _is_typed(item)):
                found = self._own(item)
            if found is None and self._runtime:
                self.skipped += 1
            elif found is None:
                yield line, NoCallError("this is not an event, a message or a call")
            yield from found or ()

    def finish(self) -> Iterator[Located]:
        for file in self._files.values():
            yield from ((self._line, event) for event in file.finish())
        for call in self._loose.finish():
            yield from self._reader.events(call)

    def _own(self, value: Any) -> list[Located] | None:
        if is_message(value):
            return self._whole(*self._loose.add(self._line, spelled(value)))
        if _is_event(value):
            return [(self._line, value)]
        found = self._within(value, {}, 0)
        # With a `type`, it is an event, and its error names the types that there are.
        has_type = isinstance(value, Mapping) and "type" in value and "call_id" in value
        return [(self._line, value)] if found is None and has_type else found

    def _within(self, value: Any, about: Fields, depth: int) -> list[Located] | None:
        """`about` is what the wrappers round the value say of it."""
        if isinstance(value, str):
            lines = value.split("\n")
            if not depth or not is_transcript(lines[:_SAMPLE], self._reader.speakers):
                return None
            return self._transcript(lines, about)
        if depth > _DEEPEST or not isinstance(value, list | Mapping) or not value:
            return None
        if isinstance(value, Mapping):
            return self._object(value, about, depth)
        if _is_conversation(value):
            return self._whole(WholeCall([(self._line, each) for each in value], about))
        if all(isinstance(each, str) for each in value):
            return self._within("\n".join(value), about, depth + 1)
        if all(isinstance(each, list) and [*map(type, each)] == [str, str] for each in value):
            turns = [(self._line, {"speaker": who, "text": said}) for who, said in value]
            is_turns = any(self._reader.speakers.role(who) for who, _ in value)
            return self._whole(WholeCall(turns, about)) if is_turns else None
        if any(map(_is_event, value[:_SAMPLE])):
            return self._events(value, about)
        # The wrapper's id and counts are the page's, and not each call's.
        shared = about if len(value) == 1 else {"metadata": about.get("metadata")}
        parts = [self._within(each, shared, depth + 1) for each in value]
        return [found for part in parts for found in part or ()] if any(parts) else None

    def _object(self, value: Mapping[str, Any], about: Fields, depth: int) -> list[Located] | None:
        fields = spelled(value)
        if "chat_history" in fields:  # LiveKit's session report, whose `events` say it all again.
            return self._within(fields.pop("chat_history"), about | fields, depth + 1)
        if self._given not in ("events", "messages") and not _holds_events(value):
            runtime = self._given or native.detect([value], must_tell=True)
            found = (
                self._native(runtime, value, about) if runtime not in (None, "generic") else None
            )
            if found:
                return found
        # A list of messages says more than the same call as one text.
        for key in sorted(fields, key=lambda key: isinstance(fields[key], str)):
            is_text = isinstance(fields[key], str)
            if key in _NOT_A_CALL or (is_text and not ("transcri" in key or key in _TEXTS)):
                continue
            beside = {name: item for name, item in fields.items() if name != key}
            if found := self._within(fields[key], about | beside, depth + 1):
                return found
        return None

    def _events(self, events: list[Any], about: Fields) -> list[Located]:
        """A labelled call, or one that `audit show --json` printed."""
        call_id = WholeCall(about=about).given_id or self._reader.next_name()
        named = [{"call_id": call_id, **e} if isinstance(e, Mapping) else e for e in events]
        if isinstance(about.get("metadata"), dict) and isinstance(first := named[0], dict):
            if first.get("type") == "call_start":
                first["metadata"] = first.get("metadata") or about["metadata"]
            else:
                start = {"type": "call_start", "call_id": first["call_id"], "id": "metadata"}
                named.insert(0, start | {"ts": first.get("ts"), "metadata": about["metadata"]})
        return [(self._line, event) for event in named]

    def _transcript(self, lines: list[str], about: Fields) -> list[Located]:
        calls = list(transcript_calls(lines, self._reader.speakers))
        for call in calls:
            call.about = about | call.about
            call.messages = [(self._line, message) for _, message in call.messages]
        return self._whole(*calls)

    def _native(self, runtime: Any, value: Any, about: Fields) -> list[Located] | None:
        if runtime not in self._files:
            self._files[runtime] = native.NativeFile(runtime, self._name)
        try:
            events = self._files[runtime].read(value, metadata_of(about))
        except EventError as error:
            return [(self._line, error)]
        return None if events is None else [(self._line, event) for event in events]

    def _whole(self, *calls: WholeCall) -> list[Located]:
        return [found for call in calls for found in self._reader.events(call)]


def _is_conversation(items: list[Any]) -> bool:
    sample = items[:_SAMPLE]
    return 2 * sum(map(is_message, sample)) > len(sample)


def _is_event(value: Any) -> bool:
    return isinstance(value, Mapping) and str(value.get("type")) in STORED_EVENTS


def _is_typed(value: Any) -> bool:
    return not isinstance(value, Mapping) or "type" in value or "event" in value


def _holds_events(value: Mapping[str, Any]) -> bool:
    events = value.get("events")
    return isinstance(events, list) and any(map(_is_event, events[:_SAMPLE]))


def _runtime_of(values: list[Any]) -> str | None:
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    objects = [item for item in items[:_SAMPLE] if isinstance(item, Mapping)]
    for item in objects:
        if _holds_events(item) or "chat_history" in item or ("call_id" in item and _is_event(item)):
            return None
    if not objects or (_is_conversation(objects) and not native.detect(objects, must_tell=True)):
        return None
    return native.detect(objects)
