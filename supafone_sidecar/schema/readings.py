"""What the read step made of an event. It is stored with the event, and holds none of its words."""

from typing import Literal

from pydantic import BaseModel, Field

from supafone_sidecar.schema.tools import ToolState

Cause = Literal[
    "refused", "needs_input", "already_done", "acknowledged", "timeout", "broken", "empty", "unread"
]
"""Why a tool did not succeed. `unread`: only the encoder could tell, and it ran out of time."""

FACTS = ""
"""Stands for `call_start.facts` among tool call ids, none of which is empty."""


class ToolKind(BaseModel, frozen=True):
    role: Literal["read", "write", "check", "internal"] = "write"
    action: str = "any"
    guessed: bool = False
    """Neither a declaration nor the encoder was sure of the role."""
    is_rehearsal: bool = False
    """A write that was asked only to check or preview, and so confirms nothing."""


class SentenceReading(BaseModel):
    """One sentence of the agent's. Probabilities close to 0 are left out."""

    key: str
    """The same for the same words."""
    span: tuple[int, int]
    acts: dict[str, float] = Field(default_factory=dict)
    action: str = "any"
    tools: dict[str, float] = Field(default_factory=dict)
    """By tool call id: how likely that call is to make the sentence true, if it succeeds."""
    fits: dict[str, float] = Field(default_factory=dict)
    """The same by name, for each write that the agent has, whether it was called or not."""
    repeats: dict[str, float] = Field(default_factory=dict)
    """By key: how close in meaning the agent's earlier questions are to this one."""
    like: dict[str, float] = Field(default_factory=dict)
    """By `Match.key`: how close in meaning it is to a rule's examples."""
    needs: str = ""
    """The declared tool that goes with it: a hang-up for a goodbye, a look-up for a free slot."""


class Reading(BaseModel):
    model: str = ""
    skipped: bool = False
    """The encoder missed its deadline, so some or all of what it would say is missing."""

    labels: dict[str, float] = Field(default_factory=dict)
    """Of a caller's final turn."""
    wants: str = "any"
    """The action that the caller asks for."""
    repeats: dict[str, float] = Field(default_factory=dict)
    """By event id: how close in meaning the caller's earlier turns are to this one."""
    like: dict[str, float] = Field(default_factory=dict)
    """By `Match.key`: how close in meaning the caller's turn is to a rule's examples."""
    sentences: list[SentenceReading] = Field(default_factory=list)

    kind: ToolKind | None = None
    backs: dict[str, float] = Field(default_factory=dict)
    """By sentence key: how likely this tool call is to make an earlier claim or promise true."""
    replaces: list[str] = Field(default_factory=list)
    """The names of earlier tools that do the same thing as this one."""
    state: ToolState | None = None
    cause: Cause | None = None
    passed: bool = False
    """The result is a clear yes, which is more than that the tool ran."""
