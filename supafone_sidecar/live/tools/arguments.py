"""A wrapped tool's arguments as data. Whatever tells two uses apart must be kept, or the second
looks like a repeat and its fence refuses it.
"""

import dataclasses
import hashlib
import inspect
from collections.abc import Mapping
from enum import Enum
from typing import Any

from pydantic import BaseModel

_DATA = (str, bytes, int, float, list, tuple, set, frozenset, Mapping, Enum, BaseModel, type(None))
_VALUE_MODULES = ("datetime", "decimal", "fractions", "uuid", "pathlib", "ipaddress")
_FRAMEWORKS = ("livekit", "pipecat", "agents", "line")
_LEFT_OUT = object()


def by_name(
    signature: inspect.Signature | None, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> dict[str, Any]:
    """Without `self` and a framework's context objects."""
    parameters = list(signature.parameters.values()) if signature else []
    names = [it.name for it in parameters if it.kind <= it.POSITIONAL_OR_KEYWORD]
    named = dict(zip(names, map(_as_data, args), strict=False))
    if rest := [it for it in map(_as_data, args[len(names) :]) if it is not _LEFT_OUT]:
        named[next((it.name for it in parameters if it.kind == it.VAR_POSITIONAL), "args")] = rest
    named |= {name: _as_data(value) for name, value in kwargs.items()}
    if names[:1] in (["self"], ["cls"]):
        named.pop(names[0], None)
    return {name: value for name, value in named.items() if value is not _LEFT_OUT}


def _as_data(value: Any) -> Any:
    if _is_data(value):
        return value
    if any(_package(kind) in _FRAMEWORKS for kind in type(value).__mro__):
        return _LEFT_OUT
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return value
    # It may be a client that holds a key, so only a digest of its state is recorded.
    slots = getattr(type(value), "__slots__", ())
    state = {name: getattr(value, name, None) for name in slots if name != "__weakref__"}
    state |= getattr(value, "__dict__", {})
    plain = sorted((name, repr(each)) for name, each in state.items() if _is_data(each))
    if not plain or callable(value):
        return _LEFT_OUT
    digest = hashlib.sha256(repr(plain).encode()).digest()
    # In letters, since a long run of digits would be masked.
    return f"{type(value).__name__} " + "".join(chr(ord("a") + byte % 26) for byte in digest[:12])


def _is_data(value: Any) -> bool:
    return isinstance(value, _DATA) or _package(type(value)) in _VALUE_MODULES


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0]
