"""The model-labelled examples in examples/, and which of them are held back."""

import hashlib
from pathlib import Path
from typing import NamedTuple

FINDINGS = ("caller_upset", "emergency", "human_requested", "opt_out", "override_attempt")


class Example(NamedTuple):
    text: str
    mark: str

    @property
    def is_positive(self) -> bool:
        return self.mark != "-"

    @property
    def is_held_back(self) -> bool:
        """About three in ten, fixed by the text. Neither weights nor phrases are fitted to them."""
        return hashlib.sha256(self.text.encode()).digest()[0] < 77


def examples(name: str) -> list[Example]:
    lines = (Path(__file__).parent / "examples" / f"{name}.txt").read_text("utf-8").splitlines()
    return [Example(line[2:], line[0]) for line in lines if line and line[0] != "#"]
