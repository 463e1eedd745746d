"""The JSON values of a file, one at a time: JSON Lines, an array, or pretty-printed objects."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from supafone_sidecar.schema.errors import EventError

Located = tuple[int, Any]
"""A line number, and a value or the `EventError` that says why there is none."""

_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_ARRAY_OF_OBJECTS = re.compile(r"\[\s*\{")
# Besides white space: the end mark of old Windows tools, and the separator of `jq --seq`.
_PADDING = " \t\r\n\xa0\x1a\x1e\0"


def json_values(lines: Iterable[str]) -> Iterator[Located]:
    """A bad line costs only itself. A lone `[` or `]` is passed over, so an array streams."""
    source = enumerate(lines, 1)
    again: deque[tuple[int, str]] = deque()

    def following() -> tuple[int, str] | None:
        return again.popleft() if again else next(source, None)

    open_arrays = 0
    while first := following():
        number, text = first[0], first[1].strip(_PADDING)
        if text in ("", ","):
            continue
        if text == "[" and not open_arrays:
            open_arrays = number
            continue
        if text == "]" and open_arrays:
            open_arrays = 0
            continue
        value = _parse(text)
        if isinstance(value, json.JSONDecodeError) and text[0] in "{[":
            taken, depth = [], _depth(text)
            holds_lines = text[0] + text[-1] == "{[" or _ARRAY_OF_OBJECTS.match(text)
            while depth > 0 and (line := following()):
                if not holds_lines and _is_a_line_of_its_own(line[1]):
                    again.appendleft(line)
                    break
                taken.append(line[1])
                depth += _depth(line[1])
            if taken:
                value = _parse("\n".join(part.strip(_PADDING) for part in (text, *taken)))
        if isinstance(value, json.JSONDecodeError):
            yield number + value.lineno - 1, EventError(f"not JSON: {value.msg}")
        else:
            yield number, value
    if open_arrays:
        yield open_arrays, EventError("this array is never closed; the file may be cut short")


def _parse(text: str) -> Any:
    text = text.strip(",")
    try:
        # Not orjson, which refuses the NaN and lone surrogates that Python writes.
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        return error
    except (RecursionError, ValueError):
        return json.JSONDecodeError("it is nested too deeply, or a number is too long", text, 0)


def _depth(line: str) -> int:
    bare = _STRING.sub("", line)
    return bare.count("{") + bare.count("[") - bare.count("}") - bare.count("]")


def _is_a_line_of_its_own(line: str) -> bool:
    return line.startswith("{") and _depth(line) == 0 and line.rstrip().endswith("}")
