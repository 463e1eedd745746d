"""The files that a list of files and folders stands for, and a name for the calls in each."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.text.cut import one_line

# What archivers and file managers leave behind, and our own pages.
_NO_RECORDING = (".*", "~$*", "__MACOSX", "Thumbs.db", "desktop.ini", "*.html")


def files_in(paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        if not os.path.isdir(path):
            yield path
            continue
        found = list(_under(Path(path)))
        if not found:
            raise EventError(f"{one_line(path)}: the folder holds no files")
        yield from found


def _under(folder: Path) -> Iterator[str]:
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield str(folder)  # Opening it fails too, and that is reported as any bad file is.
        return
    for entry in entries:
        if any(map(entry.match, _NO_RECORDING)):
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _under(entry)
        elif entry.is_file():
            yield str(entry)


class CallNames:
    """A call with no id is named after its file. Two files of one name give two names."""

    def __init__(self) -> None:
        self._used: Counter[str] = Counter()

    def of(self, file: str) -> str:
        stem = Path(Path(file).name.removesuffix(".gz")).stem
        name = "stdin" if file == "-" else one_line(stem) or "call"
        self._used[name] += 1
        return name + (f"~{self._used[name]}" if self._used[name] > 1 else "")
