"""A tool's arguments as plain values, each with its dotted path."""

import re
from collections.abc import Iterator
from typing import Any

from supafone_sidecar.schema.settings import snake_case

_UNSPOKEN_KEY = re.compile(
    r"(?:^|[._])(?:ids?|uuid|key|token|currency|time_?zone|tz|locale|language|notes?|reason"
    r"|comments?|summary|description|message|text|body|content|instructions)$"
)


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, f"{path}.{key}" if path else str(key))
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, path)
    elif value is not None and value != "":
        yield path, value


def values_at(value: Any, path: list[str]) -> list[Any]:
    """Through any lists on the way. A missing value is `None`."""
    if isinstance(value, list):
        return [found for item in value for found in values_at(item, path)]
    if not path:
        return [value]
    return values_at(value.get(path[0]), path[1:]) if isinstance(value, dict) else [None]


def is_spoken(path: str) -> bool:
    """Ids, free text and settings are not read back to a caller."""
    return not _UNSPOKEN_KEY.search(snake_case(path))
