"""Turn untrusted JSON into an event, or into an error that names the field."""

from collections.abc import Callable, Mapping
from typing import Any, cast, get_args

import orjson
from pydantic import ValidationError

from supafone_sidecar.schema.errors import EventError, LimitError, describe
from supafone_sidecar.schema.events import JSON_FIELDS, BaseEvent, ClientEvent, Event, ReadEvent
from supafone_sidecar.schema.large_json import LARGE, to_write
from supafone_sidecar.schema.limits import MAX_FRAME_BYTES
from supafone_sidecar.schema.plain_json import Deferred, plain_or_deferred, well_formed
from supafone_sidecar.schema.settings import unknown


def _by_type(union: Any) -> dict[str, type[Event]]:
    return {model.model_fields["type"].default: model for model in get_args(union)}


CLIENT_EVENTS = _by_type(ClientEvent)
STORED_EVENTS = _by_type(Event)


def parse_json(frame: str | bytes) -> Any:
    if len(frame) > MAX_FRAME_BYTES:
        raise LimitError(f"the frame is larger than the limit of {MAX_FRAME_BYTES:,} bytes")
    try:
        return orjson.loads(frame)
    except orjson.JSONDecodeError as error:
        raise EventError(f"not JSON: {error.msg} at character {error.pos + 1}") from None


def parse_event(
    given: Any, types: Mapping[str, type[Event]] = CLIENT_EVENTS, *, defers: bool = False
) -> Event:
    """Validate a mapping or an event object. The result is the caller's own to change.

    With `defers`, a large value is only set aside, and `finish_copies` must follow.
    """
    if type(given) is not dict:
        if isinstance(given, BaseEvent) and given.type in types:
            copy = given.model_copy()
            if types is CLIENT_EVENTS and isinstance(copy, ReadEvent):
                copy.__dict__["reading"] = None
            if defers:  # The application still holds the values inside its event.
                _replace_values(cast(Event, copy), plain_or_deferred)
            return cast(Event, copy)
        if not isinstance(given, Mapping):
            raise EventError(f"an event is a JSON object, not {type(given).__name__}")
    if "reading" in given and types is CLIENT_EVENTS:
        given = {key: value for key, value in given.items() if key != "reading"}
    name = given.get("type")
    model = types.get(name) if isinstance(name, str) else None
    if model is None:
        if name is None:
            raise EventError("type: Field required")
        raise EventError("type: " + unknown("event type", str(name), types))
    try:
        event: Event = model.__pydantic_validator__.validate_python(given, context=defers)
        return event
    except ValidationError as error:
        problems = error.errors()
        if unset := _optional_nulls(model, given):
            rest = {key: given[key] for key in given.keys() - unset}
            return parse_event(rest, types, defers=defers)
        text = given.get("text")
        if problems[0]["type"] == "string_unicode" and isinstance(text, str):
            mended = well_formed(text)
            if mended != text:
                return parse_event({**given, "text": mended}, types, defers=defers)
        too_large = any(
            problem["type"] in ("string_too_long", "too_long")
            or isinstance(problem.get("ctx", {}).get("error"), LimitError)
            for problem in problems
        )
        raise (LimitError if too_large else EventError)(f"{name}: {describe(error)}") from None


def has_deferred(event: Event) -> bool:
    names = JSON_FIELDS.get(event.type)
    return names is not None and any(type(event.__dict__[name]) is Deferred for name in names)


def finish_copies(event: Event) -> None:
    _replace_values(event, lambda value: value.copy() if type(value) is Deferred else value)


def _replace_values(event: Event, replace: Callable[[Any], Any]) -> None:
    for name in JSON_FIELDS.get(event.type, ()):
        try:
            event.__dict__[name] = replace(event.__dict__[name])
        except LimitError as error:
            raise LimitError(f"{event.type}: {name}: {error}") from None


def large_values(event: Event) -> dict[str, Any]:
    """By field, ready for `orjson` to write at no cost."""
    return {
        name: to_write(value)
        for name in JSON_FIELDS.get(event.type, ())
        if isinstance(value := event.__dict__[name], LARGE)
    }


def _optional_nulls(model: type[Event], given: Mapping[str, Any]) -> set[str]:
    """Many languages write an absent field as null."""
    required = {name for name, field in model.model_fields.items() if field.is_required()}
    return {name for name, value in given.items() if value is None} - required


def event_json(event: Event) -> bytes:
    """The event as it is stored: the fields that were given, and its type."""
    event.__pydantic_fields_set__.add("type")
    if event.type in JSON_FIELDS and large_values(event):
        return orjson.dumps(event_fields(event))
    return event.__pydantic_serializer__.to_json(event, exclude_unset=True)


def event_fields(event: Event) -> dict[str, Any]:
    """What `event_json` holds, to add to and then write with `orjson`."""
    event.__pydantic_fields_set__.add("type")
    large = large_values(event)
    rest = event.__pydantic_serializer__.to_json(event, exclude_unset=True, exclude=set(large))
    return {**orjson.loads(rest), **large}


def stored_event(body: str | bytes) -> Event:
    return parse_event(orjson.loads(body), STORED_EVENTS)
