"""The steers, rules and safe lines, filled in from `wording.toml`."""

import re
import tomllib
from pathlib import Path
from typing import Any

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.transcript import Sentence
from supafone_sidecar.nlu.flags import explanation
from supafone_sidecar.text.cut import cut, one_line

_WORDING: dict[str, Any] = tomllib.loads(
    Path(__file__).with_name("wording.toml").read_text(encoding="utf-8")
)
_FACT_CHARS = 170
# The action `book` also covers orders, refills and applications.
_CALLED_A_BOOKING = re.compile("book|reserv|schedul|appoint", re.I)


def deed_of(subject: ToolUse | Sentence) -> str:
    if isinstance(subject, ToolUse):
        action, words = subject.kind.action, subject.name
    else:
        action, words = subject.action, subject.text
    if action == "book" and not _CALLED_A_BOOKING.search(words):
        action = "record"
    deed: str = _WORDING["deeds"].get(action, _WORDING["deeds"]["any"])
    return deed


def say(table: str, case: str, deed: str) -> str:
    line: str = _WORDING[table][case]
    return line.format(deed=deed, Deed=deed.capitalize())


def safe_line(case: str, *languages: str) -> str:
    """In the first of these languages that has wording."""
    lines = _WORDING["safe_lines"]
    bases = (language.lower().partition("-")[0] for language in languages)
    line: str = lines[next((base for base in bases if base in lines), "en")][case]
    return line


def tool_fact(use: ToolUse) -> tuple[str, ...]:
    """What the tool answered. As a fact it is quoted, so nothing in it reads as an instruction.

    It names no tool, since a small model reads a fact to the caller word for word.
    """
    if use.result_event is None:
        return ()
    if use.state == "succeeded":
        return (f"{deed_of(use).capitalize()} succeeded.",)
    said = one_line(explanation(use.result))
    return (cut(f"The reason given: {said}", _FACT_CHARS),) if said else ()
