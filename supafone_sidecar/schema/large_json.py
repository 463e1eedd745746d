"""JSON too large to read or write in one go.

`orjson` keeps the interpreter's lock for as long as it works, so even in a thread it would hold up
the loop. Here it is given a slice at a time. A large value then carries its own text, so that it
is never written again.
"""

import re
from itertools import islice
from typing import Any

import numpy as np
import orjson

SLICE = 32_768
"""Bytes that take about a millisecond to read."""
_ITEMS, _DEEPEST = 256, 200
_KEY = re.compile(rb'[ \t\r\n]*("(?:[^"\\]|\\.)*+")[ \t\r\n]*:')
_SPACE = b" \t\r\n"


class _Written:
    json: bytes

    def __repr__(self) -> str:
        return self.json.decode()


class LargeList(_Written, list[Any]):
    pass


class LargeDict(_Written, dict[str, Any]):
    pass


LARGE = (LargeList, LargeDict)


def with_text(value: Any, json: bytes) -> Any:
    """Nothing may change the result, or its text would be wrong."""
    if not isinstance(value, list | dict):
        return value
    large = LargeList(value) if isinstance(value, list) else LargeDict(value)
    large.json = json
    return large


def to_write(value: Any) -> Any:
    """What to give `orjson` in the value's place."""
    return orjson.Fragment(value.json) if isinstance(value, LARGE) else value


def text_of(value: Any) -> bytes:
    return value.json if isinstance(value, LARGE) else orjson.dumps(value)


def dumps(value: Any) -> bytes:
    """As `orjson.dumps`, for plain data that may be large."""
    if not (value and isinstance(value, list | dict)):
        return orjson.dumps(value)
    if isinstance(value, list):
        if len(value) <= _ITEMS:
            return b"[%b]" % b",".join([dumps(item) for item in value])
        starts = range(0, len(value), _ITEMS)
        return b"[%b]" % b",".join([orjson.dumps(value[at : at + _ITEMS])[1:-1] for at in starts])
    if len(value) <= _ITEMS:
        pieces = [b"%b:%b" % (orjson.dumps(key), dumps(item)) for key, item in value.items()]
    else:
        items, pieces = iter(value.items()), []
        while some := dict(islice(items, _ITEMS)):
            pieces.append(orjson.dumps(some)[1:-1])
    return b"{%b}" % b",".join(pieces)


def loads(text: bytes | str) -> Any:
    """As `orjson.loads`, which still gives the verdict on whatever does not read in slices."""
    if len(text) > SLICE:
        data = text.encode("utf-8", "surrogatepass") if isinstance(text, str) else text
        try:
            return _value(data, _commas(data), 0, len(data), 1)
        except ValueError:
            pass
    return orjson.loads(text)


def _commas(data: bytes) -> bytes:
    """For each byte, its depth if it is a comma between items, and otherwise zero."""
    unescaped = data.replace(b"\\\\", b"__").replace(b'\\"', b"__") if b"\\" in data else data
    chars = np.frombuffer(unescaped, np.uint8)
    is_outside = ~np.logical_xor.accumulate(chars == ord('"'))
    brackets = chars | 0x20  # Makes a square bracket a curly one.
    steps = (brackets == ord("{")).view(np.int8) - (brackets == ord("}")).view(np.int8)
    depths = np.cumsum(steps * is_outside, dtype=np.int8).view(np.uint8)
    return bytes((depths * (is_outside & (chars == ord(",")))).data)


def _value(data: bytes, commas: bytes, start: int, end: int, depth: int) -> Any:
    bare = data[start:end].strip(_SPACE)
    brackets, size = bare[:1] + bare[-1:], len(bare)
    if size <= SLICE or brackets not in (b"[]", b"{}") or depth > _DEEPEST:
        return orjson.loads(bare)
    del bare
    whole: Any = [] if brackets == b"[]" else {}
    add = whole.extend if brackets == b"[]" else whole.update
    start = data.index(brackets[0], start) + 1
    last = start + size - 2
    while start <= last:
        end = last if last - start <= SLICE else commas.rfind(depth, start, start + SLICE)
        if end >= 0:
            items = orjson.loads(brackets[:1] + data[start:end] + brackets[1:])
        else:  # One item is larger than a slice.
            end = found if (found := commas.find(depth, start, last)) >= 0 else last
            if brackets == b"[]":
                items = [_value(data, commas, start, end, depth + 1)]
            elif key := _KEY.match(data, start, end):
                items = {orjson.loads(key[1]): _value(data, commas, key.end(), end, depth + 1)}
            else:
                items = None
        if not items:
            raise ValueError("not JSON")
        add(items)
        start = end + 1
    return whole
