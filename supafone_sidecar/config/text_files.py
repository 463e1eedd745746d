"""Text as people really save it: any BOM, UTF-16, Windows-1252, CRLF, gzip."""

import codecs
import gzip
import io
from pathlib import Path
from typing import IO, cast

_GZIP_MAGIC = b"\x1f\x8b"
_WINDOWS_FALLBACK = "supafone-windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WINDOWS_FALLBACK, _as_windows_1252)


def decode_stream(raw: io.BufferedReader) -> IO[str]:
    """Decode lazily, so that a file of any size is read in flat memory."""
    stream = raw
    if raw.peek(2)[:2] == _GZIP_MAGIC:
        stream = cast(io.BufferedReader, gzip.GzipFile(fileobj=raw))
    head = stream.peek(4)[:4]
    if head[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return io.TextIOWrapper(stream, "utf-16")
    if head[1:2] == b"\0":
        return io.TextIOWrapper(stream, "utf-16-le")
    return io.TextIOWrapper(stream, "utf-8-sig", _WINDOWS_FALLBACK)


def read_text(path: Path) -> str:
    with path.open("rb") as raw, decode_stream(raw) as text:
        return text.read()
