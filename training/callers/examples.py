"""The model-labelled examples in examples/, and which of them are held back."""

import hashlib
from pathlib import Path
from typing import NamedTuple

FINDINGS = ("caller_upset", "emergency", "human_requested", "opt_out", "override_attempt")
TUNED = "# Phrases were tuned on the lines below, so none is held back."


class Example(NamedTuple):
    text: str
    mark: str
    is_tuned_on: bool

    @property
    def is_positive(self) -> bool:
        return self.mark != "-"

    @property
    def is_held_back(self) -> bool:
        """About three in ten, fixed by the text. Neither weights nor phrases are fitted to them."""
        return not self.is_tuned_on and hashlib.sha256(self.text.encode()).digest()[0] < 77


def examples(name: str) -> list[Example]:
    lines = (Path(__file__).parent / "examples" / f"{name}.txt").read_text("utf-8").splitlines()
    tuned = lines.index(TUNED) if TUNED in lines else len(lines)
    return [
        Example(line[2:], line[0], number > tuned)
        for number, line in enumerate(lines)
        if line and line[0] != "#"
    ]
