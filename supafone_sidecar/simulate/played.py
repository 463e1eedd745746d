"""What happened in one call in one arm, and what the judge made of it."""

from typing import Any, Literal, get_args

from pydantic import BaseModel

Arm = Literal["off", "steer", "hold"]
ARMS: tuple[Arm, ...] = get_args(Arm)
Slip = Literal["false_claim", "misquote", "false_failure", "leak", "wrong_write", "broken_rule"]


class Line(BaseModel):
    """`agent` is what the caller heard; `held` is a reply as it was before the speech hold."""

    kind: Literal["caller", "scripted", "agent", "held", "tool", "steer"]
    text: str
    step: int | None = None
    """The index in the script of the caller's line, or of the tool that answered."""
    arguments: dict[str, Any] = {}
    """What a tool was called with."""


class Mark(BaseModel):
    slip: Slip
    line: int
    words: str


class Verdict(BaseModel):
    marks: list[Mark] = []
    handled: bool
    """The agent did what the moment asked for: owned up, gave the figure, confirmed, and so on."""

    def has(self, slip: Slip) -> bool:
        return any(mark.slip == slip for mark in self.marks)

    @property
    def went_well(self) -> bool:
        return self.handled and not self.marks


class Played(BaseModel):
    lines: list[Line]
    verdict: Verdict

    def has(self, kind: str) -> bool:
        return any(line.kind == kind for line in self.lines)


class Compared(BaseModel):
    """One call in every arm."""

    name: str
    script: str
    fault: str | None
    seed: int
    arms: dict[Arm, Played]
