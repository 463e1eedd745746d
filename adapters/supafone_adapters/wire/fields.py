"""Fields of a native event, by dotted path. An error names the path and never quotes a value."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.settings import snake_case

Native = Mapping[str, Any]


@cache
def _steps(path: str) -> tuple[tuple[str, str], ...]:
    return tuple((key, snake_case(key)) for key in path.split("."))


def at(native: Any, path: str) -> Any:
    """The value, or `None`. SDKs dump camelCase keys as snake_case, so both spellings are found."""
    for key, snake in _steps(path):
        if not isinstance(native, Mapping):
            return None
        native = native.get(key if key in native else snake)
    return native


def text(native: Native, path: str, default: str | None = None) -> str:
    value = at(native, path)
    if value is None and default is not None:
        return default
    if not isinstance(value, str):
        raise _wrong(path, "text", value)
    return value


def name(native: Native, path: str) -> str:
    """An id or a name, which may come as a whole number."""
    found = maybe_name(native, path)
    if found is None:
        raise _wrong(path, "a name or an id", at(native, path))
    return found


def maybe_name(native: Any, *paths: str) -> str | None:
    for path in paths:
        value = at(native, path)
        if type(value) is int or (isinstance(value, str) and value):
            return str(value)
    return None


def maybe_number(native: Any, path: str) -> float | None:
    """A time or a count: finite and not negative."""
    value = at(native, path)
    if isinstance(value, str) and value.isascii() and value.replace(".", "", 1).isdecimal():
        value = float(value)  # Spreadsheets and workflow tools turn numbers into text.
    is_number = type(value) in (int, float) and 0 <= value < 1e14 and math.isfinite(value)
    return float(value) if is_number else None


def array(native: Native, path: str) -> list[Any]:
    """Empty when absent."""
    value = at(native, path)
    if value is not None and not isinstance(value, list):
        raise _wrong(path, "a list", value)
    return value or []


def objects(native: Native, path: str) -> list[Native]:
    found = array(native, path)
    for each in found:
        if not isinstance(each, Mapping):
            raise _wrong(path + "[]", "an object", each)
    return found


def _wrong(path: str, wanted: str, value: Any) -> EventError:
    if value is None or value == "":
        return EventError(f"{path} is missing")
    return EventError(f"{path} should be {wanted}, not {type(value).__name__}")
