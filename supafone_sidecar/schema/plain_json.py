"""A private, storable copy of whatever a tool took or returned."""

import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import orjson
from pydantic import BaseModel

from supafone_sidecar.schema import large_json
from supafone_sidecar.schema.errors import LimitError
from supafone_sidecar.schema.limits import MAX_FRAME_BYTES, MAX_NESTING


class Deferred(NamedTuple):
    """A large value as it was when it was handed over. Its copy is slow, and is made later."""

    text: bytes
    read: Callable[[bytes], Any]

    def copy(self) -> Any:
        return self.read(self.text)


def plain_json(value: Any) -> Any:
    """Copy `value` as JSON data, so that what is judged is exactly what is stored."""
    return _copy(_within_limit(_encoded(value)))


def plain_or_deferred(value: Any) -> Any:
    """`plain_json` for code on an application's loop."""
    if type(value) is Deferred:
        return value
    encoded = _within_limit(_encoded(value))
    if len(encoded) <= large_json.SLICE:
        return _copy(encoded)
    return Deferred(encoded, _large_copy)


def deferred_from_text(text: str) -> Deferred:
    """The JSON in a long text, or the text itself if it is not JSON."""
    return Deferred(text.encode("utf-8", "surrogatepass"), _large_from_text)


def _large_from_text(text: bytes) -> Any:
    try:
        value = large_json.loads(text)
    except orjson.JSONDecodeError:
        return plain_json(text.decode("utf-8", "surrogatepass"))
    _check_nesting(value)
    return large_json.with_text(value, _within_limit(large_json.dumps(value)))


def _encoded(value: Any) -> bytes:
    try:
        return orjson.dumps(value, default=_stand_in)
    except TypeError:
        pass
    try:  # Allowing for keys that are not text makes it half as slow again.
        return orjson.dumps(value, default=_stand_in, option=orjson.OPT_NON_STR_KEYS)
    except TypeError:
        return orjson.dumps(_mended(value, 0))


def _within_limit(encoded: bytes) -> bytes:
    if len(encoded) > MAX_FRAME_BYTES:
        raise LimitError(f"larger than the limit of {MAX_FRAME_BYTES:,} bytes")
    return encoded


def _large_copy(encoded: bytes) -> Any:
    copy = large_json.loads(encoded)
    _check_nesting(copy)
    return large_json.with_text(copy, encoded)


def _copy(encoded: bytes) -> Any:
    copy = orjson.loads(encoded)
    if encoded.count(b"{") + encoded.count(b"[") > MAX_NESTING:
        _check_nesting(copy)
    return copy


def well_formed(text: str) -> str:
    """Replace lone surrogates, which no encoder takes."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _too_deep() -> LimitError:
    return LimitError(f"nested deeper than the limit of {MAX_NESTING} levels")


def _check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return
    raise _too_deep()


def _stand_in(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(by_alias=True)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset | tuple):
        return list(value)
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, BaseException):
        return {"error": f"{type(value).__name__}: {value}"}
    return str(value)


def _mended(value: Any, depth: int) -> Any:
    """The slow path, for huge integers, lone surrogates, odd keys and cycles."""
    if depth > MAX_NESTING:
        raise _too_deep()
    if isinstance(value, str):
        return well_formed(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return value if abs(value) < 2**63 else str(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {well_formed(str(key)): _mended(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_mended(item, depth + 1) for item in value]
    return _mended(_stand_in(value), depth)
