"""Files that quote calls. Only their owner can read them, and none is ever left half written."""

import os
import tempfile
from pathlib import Path

from supafone_sidecar.schema.errors import ConfigError


def check_place(path: Path, suffixes: tuple[str, ...]) -> None:
    """Before the work. The suffix keeps a slip from replacing a recording or a store."""
    if path.suffix.lower() not in suffixes:
        raise ConfigError(f"{path}: the name should end in {suffixes[0]}")
    if not os.access(path.absolute().parent, os.W_OK):
        raise ConfigError(f"{path}: its folder is missing, or cannot be written to")


def write_private(path: Path, text: str) -> None:
    try:
        descriptor, draft = tempfile.mkstemp(dir=path.absolute().parent, prefix=".")
        try:
            with open(descriptor, "w", encoding="utf-8", errors="replace") as file:
                file.write(text)
            os.replace(draft, path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
