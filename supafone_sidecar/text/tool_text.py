"""What tools send, opened up: JSON inside strings, and the words inside names."""

import ast
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson

from supafone_sidecar.schema.large_json import loads

_PYTHON_CHARS, _ITEMS, _KEYS, _VALUES = 2000, 20, 60, 400
_WORD_BREAK = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W_]+")


def opened(value: Any) -> Any:
    """The JSON inside a string, or inside a Python dict that was passed through `str`."""
    if not isinstance(value, str) or (text := value.strip())[:1] not in ("{", "[", '"', "`"):
        return value
    try:
        return opened(loads(text.strip("`").removeprefix("json")))
    except orjson.JSONDecodeError:
        if not text.startswith(("{'", "[{'")) or len(text) > _PYTHON_CHARS:
            return value
    try:
        return orjson.loads(orjson.dumps(ast.literal_eval(text)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return value


def name_words(name: str) -> str:
    """`getOrderID` and `get_order.id` are both "get order id"."""
    return " ".join(_WORD_BREAK.sub(" ", name).lower().split())


def leaves(value: Any) -> Iterator[tuple[str, Any]]:
    """The first few hundred plain values, each with its nearest key, the outermost first."""
    waiting = deque([("", value)])
    for _ in range(_VALUES):
        if not waiting:
            return
        key, item = waiting.popleft()
        item = opened(item)
        if item and isinstance(item, dict):
            waiting.extend(islice(item.items(), _KEYS))
        elif item and isinstance(item, list):
            waiting.extend((key, each) for each in item[:_ITEMS])
        else:
            yield key, item
