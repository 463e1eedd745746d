"""A keyed JSON Lines file that is only appended to, so that a killed run loses nothing."""

import logging
from pathlib import Path
from typing import Any

import orjson

from supafone_sidecar.config.text_files import read_text
from supafone_sidecar.schema.errors import StoreError

logger = logging.getLogger(__name__)


class Journal:
    """Each line is `{"key": …, "value": {…}}`. With no path, it lives in memory."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._values: dict[str, dict[str, Any]] = {}
        self._ends_mid_line = False
        if path is not None and path.exists():
            self._load(path)

    def __len__(self) -> int:
        return len(self._values)

    def get(self, key: str) -> dict[str, Any] | None:
        return self._values.get(key)

    def put(self, key: str, value: dict[str, Any]) -> None:
        self._values[key] = value
        if self._path is None:
            return
        line = orjson.dumps({"key": key, "value": value}, option=orjson.OPT_APPEND_NEWLINE)
        try:
            with self._path.open("ab") as file:
                file.write(b"\n" * self._ends_mid_line + line)
        except OSError as error:
            raise StoreError(f"{self._path}: {error.strerror}") from None
        self._ends_mid_line = False

    def _load(self, path: Path) -> None:
        try:
            text = read_text(path)
        except OSError as error:
            raise StoreError(f"{path}: {error.strerror}") from None
        self._ends_mid_line = bool(text) and not text.endswith("\n")
        for number, line in enumerate(text.split("\n"), 1):
            try:
                if line.strip():
                    entry = orjson.loads(line)
                    self._values[entry["key"]] = dict(entry["value"])
            except (ValueError, LookupError, TypeError):
                logger.warning("%s: line %d is cut short, so its work is done again", path, number)
