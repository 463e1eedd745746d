"""One file's events, whatever its format."""

import io
import zlib
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

from supafone_sidecar.config.text_files import text_lines
from supafone_sidecar.replay import native
from supafone_sidecar.replay.json_values import Located, json_values
from supafone_sidecar.replay.messages import Conversation, is_message
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.parse import STORED_EVENTS

OWN_FORMATS = ("events", "messages")
_VALUES_SNIFFED = 50


class Recording:
    """Yields each event with its line; where there is none to yield, an `EventError`."""

    def __init__(self, raw: io.BufferedReader, name: str, format: str | None = None) -> None:
        self.skipped = 0
        """Native events of a kind that the adapter does not know."""
        self._raw, self._name, self._format = raw, name, format
        self._loose_messages = Conversation(name)
        self._conversations = 0
        self._line = 1

    def __iter__(self) -> Iterator[Located]:
        try:
            yield from self._events()
        except (EOFError, OSError, UnicodeError, zlib.error) as error:
            yield self._line, EventError(f"the file is damaged from here on: {error}")

    def _events(self) -> Iterator[Located]:
        if b"\0\0\0" in self._raw.peek(512)[:512] and self._raw.peek(2)[:2] != b"\x1f\x8b":
            yield 1, EventError("this is not a text file of JSON events")
            return
        values = json_values(text_lines(self._raw))
        head = list(islice(values, _VALUES_SNIFFED))
        if not head:
            yield 1, EventError("the file holds no events")
        runtime = self._format or _runtime_of([value for _, value in head])
        reader = (
            None if runtime in (None, *OWN_FORMATS) else native.NativeFile(str(runtime), self._name)
        )
        for self._line, value in chain(head, values):
            if isinstance(value, EventError):
                yield self._line, value
            else:
                events = self._own(value) if reader is None else self._native(reader, value)
                yield from ((self._line, event) for event in events)
        yield from ((self._line, event) for event in (reader.finish() if reader else ()))
        if self._loose_messages.has_messages:
            yield self._line, {"type": "call_end", "call_id": self._name}

    def _native(self, reader: native.NativeFile, value: Any) -> Iterator[Any]:
        for item in value if isinstance(value, list) else [value]:
            try:
                events = reader.read(item)
            except EventError as error:
                yield error
                continue
            self.skipped += events is None
            yield from events or ()

    def _own(self, value: Any) -> Iterator[Any]:
        if isinstance(value, list):
            if value and is_message(value[0]):
                yield from self._conversation(value, {})
            else:
                for item in value:
                    yield from self._own(item)
        elif is_message(value):
            yield from _messages(self._loose_messages, [value])
        elif _holds(value, "messages"):
            yield from self._conversation(value["messages"], value)
        elif _holds(value, "events") or _holds(value, "items"):
            call_id = value.get("call_id") or value.get("id") or self._name
            for event in value.get("events") or value.get("items") or ():
                yield {"call_id": call_id, **event} if isinstance(event, Mapping) else event
        else:
            yield value

    def _conversation(self, messages: list[Any], about: Mapping[str, Any]) -> Iterator[Any]:
        self._conversations += 1
        numbered = self._name + (f"-{self._conversations}" if self._conversations > 1 else "")
        call_id = str(about.get("call_id") or about.get("id") or numbered)
        if about.get("tools"):
            yield {"type": "call_start", "call_id": call_id, "tools": about["tools"]}
        yield from _messages(Conversation(call_id), messages)
        yield {"type": "call_end", "call_id": call_id}


def _messages(conversation: Conversation, messages: list[Any]) -> Iterator[Any]:
    for message in messages:
        try:
            yield from conversation.read(message)
        except EventError as error:
            yield error


def _holds(value: Any, key: str) -> bool:
    return isinstance(value, Mapping) and "type" not in value and isinstance(value.get(key), list)


def _runtime_of(values: list[Any]) -> str | None:
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    objects = [item for item in items[:_VALUES_SNIFFED] if isinstance(item, Mapping)]
    for item in objects:
        if _holds(item, "events") or ("call_id" in item and str(item.get("type")) in STORED_EVENTS):
            return None
    return native.detect(objects) if objects else None
