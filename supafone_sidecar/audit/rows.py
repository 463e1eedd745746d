"""Rows, many to a statement: each statement has to win the interpreter lock back from the loop."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

Row = tuple[Any, ...]
Execute = Callable[[str, Sequence[Any]], list[Row]]

_ROWS_PER_STATEMENT = 512


def insert(execute: Execute, table: str, rows: Sequence[Row]) -> None:
    for placeholders, values in batches(rows):
        execute(f"INSERT INTO {table} VALUES {placeholders} ON CONFLICT DO NOTHING", values)


def batches(rows: Sequence[Row]) -> Iterator[tuple[str, list[Any]]]:
    """The text of a VALUES list, and its values."""
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        chunk = rows[start : start + _ROWS_PER_STATEMENT]
        placeholders = ",".join([value_list(chunk[0])] * len(chunk))
        yield placeholders, [value for row in chunk for value in row]


def value_list(values: Sequence[Any]) -> str:
    return "(" + ",".join("?" * len(values)) + ")"
