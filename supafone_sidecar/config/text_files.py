"""The one place where bytes become text: UTF-8, UTF-16 or Windows-1252, gzipped or not."""

import gzip
import io
from collections.abc import Iterator
from pathlib import Path
from typing import cast

import filetype
from bs4.dammit import UnicodeDammit


def decode(data: bytes) -> str:
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def text_lines(raw: io.BufferedReader) -> Iterator[str]:
    """A line at a time, so that a file of any size is read in flat memory."""
    if filetype.guess_mime(raw.peek()) == "application/gzip":
        raw = io.BufferedReader(cast(io.RawIOBase, gzip.GzipFile(fileobj=raw)))
    # Two-byte text cannot be cut at a newline's byte.
    for piece in [raw.read()] if b"\0" in raw.peek() else raw:
        yield from io.StringIO(decode(piece), newline=None)


def read_text(path: Path) -> str:
    with path.open("rb") as raw:
        return "".join(text_lines(raw))
