"""CSV with any usual separator: a turn a row, or a call a row with its transcript in a cell."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import orjson

from supafone_sidecar.replay.messages import SPEAKER, TEXT, Fields, field_name
from supafone_sidecar.replay.speakers import Speakers

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 20
_CELL_CHARS = 10_000_000


class Layout(NamedTuple):
    separator: str
    columns: list[str]
    skipped: int
    """Lines before the first row: a title, and the header."""


def layout_of(head: list[str], speakers: Speakers) -> Layout | None:
    for number, line in enumerate(head[:_TITLE_ROWS], 1):
        for separator in _SEPARATORS:
            names = [field_name(cell) for cell in _cells(line, separator)]
            has_turns = any(name in SPEAKER for name in names) and any(n in TEXT for n in names)
            if has_turns or ("transcript" in names and len(names) > 1 and ":" not in line):
                return Layout(separator, names, number)
    return next(filter(None, (_headless(head, each, speakers) for each in _SEPARATORS)), None)


def rows(lines: Iterable[str], layout: Layout) -> Iterator[tuple[int, Fields]]:
    """Each with the line that it begins on. Raises `csv.Error`."""
    csv.field_size_limit(_CELL_CHARS)
    reader = csv.reader(
        islice(lines, layout.skipped, None), delimiter=layout.separator, skipinitialspace=True
    )
    columns, read = layout.columns, 0
    last = max(position for position, name in enumerate(columns) if name)
    for cells in reader:
        line, read = layout.skipped + read + 1, reader.line_num
        if columns[last] in TEXT and any(cells[last + 1 :]):
            # Typed by hand, with no quotes round a text that holds the separator.
            joint = layout.separator + " " * (layout.separator == ",")
            cells[last:] = [joint.join(filter(None, cells[last:]))]
        is_header = [field_name(cell[:60]) for cell in cells] == columns
        if any(map(str.strip, cells)) and not is_header:
            yield line, dict(zip(columns, map(str.strip, cells), strict=False))


def transcript_in(row: Fields, speakers: Speakers) -> Any:
    """Where the row is a whole call: its transcript, as text or as the JSON that the cell holds."""
    cell = row.get("transcript", "")
    if not cell or any(speakers.role(row.get(name, "")) for name in SPEAKER):
        return None
    try:
        return orjson.loads(cell)
    except orjson.JSONDecodeError:
        is_turn = "speaker" in row or "role" in row
        return None if is_turn else cell


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])


def _headless(head: list[str], separator: str, speakers: Speakers) -> Layout | None:
    """`speaker, text` or `time, speaker, text`, with no header."""
    table = [_cells(line, separator) for line in head[:3] if line.strip()]
    for columns in (["speaker", "text"], ["ts", "speaker", "text"]):
        at = columns.index("speaker")
        labels = [cells[at] if len(cells) > at + 1 else "" for cells in table]
        if labels and all(":" not in label and speakers.role(label) for label in labels):
            return Layout(separator, columns, 0)
    return None
