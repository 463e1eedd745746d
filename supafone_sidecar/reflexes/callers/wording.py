"""Findings, worded from `wording.toml`."""

import tomllib
from importlib.resources import files

from supafone_sidecar.core.reflex import Finding, Rank

WORDING = tomllib.loads((files(__package__) / "wording.toml").read_text("utf-8"))


def worded(
    name: str,
    kind: str,
    confidence: float,
    rank: Rank,
    *,
    evidence: tuple[str, ...] = (),
    key: str = "",
    holds: bool = False,
    language: str = "",
) -> Finding:
    words = WORDING[name][kind]
    return Finding(
        name,
        confidence,
        rank,
        tactical=words["tactical"].format(language=language),
        empathy=words.get("empathy", ""),
        guardrails=tuple(words.get("guardrails", ())),
        evidence=evidence,
        key=key,
        holds=holds,
    )
