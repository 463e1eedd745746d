"""A call's `metadata` as rows of key and value, so that calls can be filtered and grouped by it.

A nested key is joined by full stops, and a number or a flag is its JSON text. The first value that
a call gives a key stands.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import orjson

from supafone_sidecar.audit.rows import Execute, Row, value_list
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.settings import unknown

TABLE = "metadata (log, key, value, tenant)"
MAX_KEYS, MAX_CHARS = 64, 256
# For a query on `calls`. It takes the tenant, a key and a value.
HAS_VALUE = "calls.log IN (SELECT log FROM metadata WHERE tenant = ? AND key = ? AND value = ?)"


def rows(log: int, tenant: str, given: Any) -> list[Row]:
    return [(log, key, value, tenant) for key, value in flat(given).items()]


def flat(given: Any) -> dict[str, str]:
    """Lists, nulls and long text stay in the event alone."""
    fitting = (
        (key, value)
        for key, value in _leaves(given if isinstance(given, dict) else {}, "")
        if len(key) <= MAX_CHARS and len(value) <= MAX_CHARS and "\0" not in key + value
    )
    return dict(islice(fitting, MAX_KEYS))


def of_calls(execute: Execute, logs: Sequence[int]) -> dict[int, dict[str, str]]:
    found: dict[int, dict[str, str]] = {log: {} for log in logs}
    query = f"SELECT log, key, value FROM metadata WHERE log IN {value_list(logs)}"
    for log, key, value in execute(query, logs) if logs else ():
        found[log][key] = value
    return found


def keys(execute: Execute, tenant: str, limit: int = 200) -> list[str]:
    """One step of the index for each key, where DISTINCT would walk all of it."""
    query = "SELECT key FROM metadata WHERE tenant = ? AND key > ? ORDER BY key LIMIT 1"
    names = [""]
    while len(names) <= limit and (found := execute(query, (tenant, names[-1]))):
        names.append(found[0][0])
    return names[1:]


def check_key(execute: Execute, tenant: str, key: str) -> None:
    """A misspelt key would otherwise look like a group with no calls."""
    query = "SELECT 1 FROM metadata WHERE tenant = ? AND key = ? LIMIT 1"
    if "\0" in key or not execute(query, (tenant, key)):
        raise EventError("metadata: " + unknown("key", key, keys(execute, tenant)))


def _leaves(given: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in given.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        elif isinstance(value, str):
            yield f"{prefix}{key}", value
        elif isinstance(value, bool | int | float):
            yield f"{prefix}{key}", orjson.dumps(value).decode()
