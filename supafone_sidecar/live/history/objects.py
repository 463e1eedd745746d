"""Objects of our own classes as JSON, and back, with whatever they share still shared.

Reading runs nothing that the JSON names. It only makes containers, and fills the fields of
classes from `_PACKAGES`, which must have the very fields that they had when written.

A string, number, boolean or null stands for itself, and so does an object of those. Anything else
is a list that begins with its kind: a word, or a number in the table of classes. Both sides count
these as they finish them, and a second mention is `["=", count]`. A field whose annotation says
that it is JSON already is not looked into, which is where most of the speed comes from.
"""

import importlib
import math
import typing
from base64 import b64decode, b64encode
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from enum import Enum
from functools import cache, partial
from operator import attrgetter
from types import NoneType, UnionType
from typing import Any, NamedTuple

import numpy as np
import orjson
from pydantic import BaseModel

from supafone_sidecar.schema.large_json import LARGE

_PACKAGES = tuple(
    f"supafone_sidecar.{name}." for name in ("core", "nlu", "redaction", "reflexes", "schema")
)
_MODEL_SLOTS = ("__dict__", "__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__")
_PLAIN = frozenset({str, int, float, bool, NoneType})
_EXACT = frozenset({str, bool, NoneType})
_COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    kind.__name__: kind for kind in (list, tuple, set, frozenset)
}
_WORDS: dict[str, Callable[..., Any]] = {
    "float": float,
    "int": int,
    "datetime": datetime.fromisoformat,
    "array": lambda kind, data: np.frombuffer(b64decode(data), kind),
    "deque": deque,
    "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
    "Counter": Counter,
}

StandIns = Mapping[type, Callable[[Any], Any]]
"""For a class that holds caches: what gives the copy that is written in an object's place."""


class _Class(NamedTuple):
    kind: Any
    name: str
    fields: tuple[str, ...]
    nested: tuple[int, ...]
    """Which fields are not JSON as they stand."""
    get: Callable[[Any], Sequence[Any]]
    make: Callable[[list[Any]], Any]


def dump(value: Any, given: Sequence[object], stand_ins: StandIns) -> bytes:
    """`given` are objects that the reader has too, so they are only mentioned."""
    writer = _Writer(given, stand_ins)
    body = writer.write(value)
    classes = [(each.name, each.fields) for each in map(_class, writer.classes)]
    # Bytes where JSON is expected are JSON text, as a packed tool result is.
    return orjson.dumps([classes, body], default=orjson.Fragment)


def load(dumped: bytes, given: Sequence[object]) -> Any:
    names, body = orjson.loads(dumped)
    classes = [_named(name, tuple(fields)) for name, fields in names]
    made = list(given)

    def read(node: Any) -> Any:
        if type(node) is dict:
            made.append(node)
        if type(node) is not list:
            return node
        tag = node.pop(0)
        if tag == "=":
            return made[node[0]]
        if tag == "json":
            return node[0]
        if type(tag) is int:
            for at in classes[tag].nested:
                node[at] = read(node[at])
            value = classes[tag].make(node)
        else:
            items = node if _PLAIN.issuperset(map(type, node)) else list(map(read, node))
            value = _COLLECTIONS[tag](items) if tag in _COLLECTIONS else _WORDS[tag](*items)
        made.append(value)
        return value

    return read(body)


@cache
def slots_of(kind: type) -> tuple[str, ...]:
    return tuple(name for each in kind.__mro__ for name in vars(each).get("__slots__", ()))


def fields_of(value: Any, names: Sequence[str]) -> dict[str, Any]:
    """To `dump` only some of an object's fields. They load as a dict."""
    fields = {name: getattr(value, name) for name in names}
    for name in _json_fields(value.__class__).intersection(names):
        fields[name] = _Json(fields[name])
    return fields


class _Json(NamedTuple):
    value: Any


class _Writer:
    def __init__(self, given: Sequence[object], stand_ins: StandIns) -> None:
        self._stand_ins = stand_ins
        self.classes: dict[type, int] = {}
        self._numbers = {id(each): number for number, each in enumerate(given)}
        self._kept = list(given)  # Or a later object could have an earlier one's `id`.

    def write(self, value: Any) -> Any:
        kind = type(value)
        if kind in _EXACT:
            return value
        if (kind is float and math.isfinite(value)) or (kind is int and value.bit_length() < 64):
            return value
        if kind is _Json:
            return ["json", value.value]
        if kind in LARGE:
            return ["json", value]
        if (number := self._numbers.get(id(value))) is not None:
            return ["=", number]
        node = self._node(self._stand_ins[kind](value) if kind in self._stand_ins else value, kind)
        self._numbers[id(value)] = len(self._kept)
        self._kept.append(value)
        return node

    def _node(self, value: Any, kind: type) -> Any:
        write = self.write
        if kind in self.classes or kind.__module__.startswith(_PACKAGES):
            return self._object(value, _class(kind))
        if kind in (list, tuple, set, frozenset):
            are_exact = _EXACT.issuperset(map(type, value))
            return [kind.__name__, *(value if are_exact else map(write, value))]
        if kind is dict:
            if {str}.issuperset(map(type, value)) and _are_plain(value):
                return value
            return ["dict", write(list(value)), write(list(value.values()))]
        if kind is Counter:
            return ["Counter", write(dict(value))]
        if kind is deque:
            return ["deque", write(list(value)), value.maxlen]
        if kind in (int, float, datetime):
            return [kind.__name__, str(value)]
        if kind is np.ndarray and value.ndim == 1:
            return ["array", value.dtype.str, b64encode(value.tobytes()).decode()]
        raise TypeError(f"a {kind.__qualname__} cannot be written")

    def _object(self, value: Any, shape: _Class) -> list[Any]:
        number = self.classes.setdefault(shape.kind, len(self.classes))
        node = [number, *shape.get(value)]
        for at in shape.nested:
            node[at + 1] = self.write(node[at + 1])
        return node


def _are_plain(mapping: dict[str, Any]) -> bool:
    kinds = set(map(type, mapping.values()))
    if kinds <= _EXACT:
        return True
    return kinds <= {int, float} and all(-1e18 < each < 1e18 for each in mapping.values())


def _slotted(kind: type, fields: tuple[str, ...], values: list[Any]) -> Any:
    value: object = object.__new__(kind)
    fill = object.__setattr__
    for name, each in zip(fields, values, strict=True):
        fill(value, name, each)
    return value


def _model(kind: type, fields: tuple[str, ...], all_set: set[str], values: list[Any]) -> Any:
    """It was valid when it was written, and validating it again would take most of the time."""
    inner = dict(zip(fields, values, strict=True)), all_set, None, None
    return _slotted(kind, _MODEL_SLOTS, list(inner))


@cache
def _class(kind: Any) -> _Class:
    name = f"{kind.__module__}.{kind.__qualname__}"
    make: Callable[[list[Any]], Any]
    if issubclass(kind, Enum):
        fields: tuple[str, ...] = ("value",)
        make = lambda values: kind(*values)  # noqa: E731
    elif issubclass(kind, BaseModel) and not kind.__private_attributes__:
        fields = tuple(kind.model_fields)
        make = partial(_model, kind, fields, set(fields))
    elif issubclass(kind, tuple):
        fields, make = kind._fields, kind._make
    elif (fields := slots_of(kind)) and not kind.__dictoffset__:
        make = partial(_slotted, kind, fields)
    else:
        raise TypeError(f"{name} has no __slots__, so its fields are not known")
    nested = tuple(at for at, field in enumerate(fields) if field not in _json_fields(kind))
    get = attrgetter(*fields)
    return _Class(kind, name, fields, nested, get if fields[1:] else lambda it: (get(it),), make)


@cache
def _named(name: str, fields: tuple[str, ...]) -> _Class:
    module, _, last = name.rpartition(".")
    if not (module + ".").startswith(_PACKAGES):
        raise ValueError("a class that is not ours")
    shape = _class(getattr(importlib.import_module(module), last))
    if (shape.name, shape.fields) != (name, fields):
        raise ValueError(f"{name} has changed")
    return shape


@cache
def _json_fields(kind: type) -> frozenset[str]:
    if issubclass(kind, BaseModel):
        hints = {name: field.annotation for name, field in kind.model_fields.items()}
    else:
        hints = typing.get_type_hints(kind)
    return frozenset(name for name, hint in hints.items() if _is_json(hint))


def _is_json(hint: Any) -> bool:
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is dict:
        return parts[0] is str and _is_json(parts[1])
    if origin in (list, UnionType, typing.Union):
        return all(map(_is_json, parts))
    return origin is typing.Literal or hint is Any or hint in _PLAIN
