"""Where a run keeps its work. The same command finds an unfinished run and carries on."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson

from supafone_sidecar.audit.location import default_path
from supafone_sidecar.schema.errors import ConfigError, StoreError
from supafone_sidecar.simulate.journal import Journal

_STATE, _REPLIES, _CALLS, _PAGE, _SUMMARY = _FILES = (
    "run.json",
    "replies.jsonl",
    "calls.jsonl",
    "report.html",
    "summary.json",
)
FORMAT = 1


class RunFolder:
    """A finished run is not reused unless asked: the agent behind its URL may have changed."""

    def __init__(
        self, path: Path | None, agent: Sequence[str], settings: Mapping[str, Any], reuse: bool
    ) -> None:
        self._settings = _digest(settings)
        self.path = path or _default_folder(_digest(agent), self._settings, reuse)
        self.page = self.path / _PAGE
        try:
            self.path.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not _is_unfinished(_state(self.path), self._settings):
                self._put_aside(kept=_REPLIES if reuse else None)
        except OSError as error:
            raise StoreError(f"{self.path}: {error.strerror}") from None
        self._write_state(finished=False)
        self.replies, self.calls = Journal(self.path / _REPLIES), Journal(self.path / _CALLS)

    def finish(self, page: str, summary: bytes, is_whole: bool) -> None:
        self._write(_PAGE, page.encode("utf-8", "replace"))
        self._write(_SUMMARY, summary)
        self._write_state(finished=is_whole)

    def _put_aside(self, kept: str | None) -> None:
        found = [name for name in _FILES if name != kept and (self.path / name).exists()]
        if found:
            earlier = _unused(self.path / "earlier")
            earlier.mkdir()
            for name in found:
                (self.path / name).rename(earlier / name)

    def _write_state(self, finished: bool) -> None:
        state = {"format": FORMAT, "settings": self._settings, "finished": finished}
        self._write(_STATE, orjson.dumps(state))

    def _write(self, name: str, content: bytes) -> None:
        draft = self.path / f".{name}.part"
        try:
            draft.write_bytes(content)
            draft.replace(self.path / name)
        except OSError as error:
            raise StoreError(f"{self.path / name}: {error.strerror}") from None


def _state(folder: Path) -> dict[str, Any]:
    try:
        state = orjson.loads((folder / _STATE).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    if not isinstance(state, dict):
        return {}
    if state.get("format", FORMAT) != FORMAT:
        raise ConfigError(f"{folder}: this run was made by another version; choose another --out")
    return state


def _digest(value: Any) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]


def _default_folder(agent: str, settings: str, reuse: bool) -> Path:
    """Named for the agent alone, so that `--reuse` finds its replies under another contract."""
    parent = default_path().with_name("simulations")
    runs = sorted(parent.glob(f"*-{agent}*"), reverse=True)
    for run in runs:
        if _is_unfinished(_state(run), settings):
            return run
    if runs and reuse:
        return runs[0]
    return _unused(parent / f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{agent}")


def _is_unfinished(state: Mapping[str, Any], settings: str) -> bool:
    return state.get("settings") == settings and not state.get("finished")


def _unused(path: Path) -> Path:
    number, found = 1, path
    while found.exists():
        number += 1
        found = path.with_name(f"{path.name}-{number:03d}")
    return found
