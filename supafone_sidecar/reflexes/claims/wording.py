"""The steers, rules and safe lines, filled in from `wording.toml`."""

import tomllib
from pathlib import Path
from typing import Any

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.tool_outcome import explanation
from supafone_sidecar.core.tool_words import Action
from supafone_sidecar.text.cut import cut, one_line

_WORDING: dict[str, Any] = tomllib.loads(
    Path(__file__).with_name("wording.toml").read_text(encoding="utf-8")
)
_FACT_CHARS = 170
_STATES = {"failed": "failed", "cancelled": "was cancelled", "succeeded": "succeeded"}


def say(table: str, case: str, action: Action) -> str:
    deed: str = _WORDING["deeds"][action or "any"]
    line: str = _WORDING[table][case]
    return line.format(deed=deed, Deed=deed.capitalize())


def safe_line(case: str, *languages: str) -> str:
    """In the first of these languages that has wording."""
    lines = _WORDING["safe_lines"]
    bases = (language.lower().partition("-")[0] for language in languages)
    line: str = lines[next((base for base in bases if base in lines), "en")][case]
    return line


def tool_fact(use: ToolUse) -> tuple[str, ...]:
    """What the tool answered. As a fact it is quoted, so nothing in it reads as an instruction."""
    if use.result_event is None:
        return ()
    fact = f"The {use.name} tool {_STATES.get(use.state, 'answered')}"
    said = "" if use.state == "succeeded" else one_line(explanation(use.result))
    if not said and use.state == "unknown":
        return ()
    return (cut(f"{fact}: {said}" if said else f"{fact}.", _FACT_CHARS),)
