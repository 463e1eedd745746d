"""What a desk gives back."""

from dataclasses import dataclass, field
from typing import Any, Literal

from supafone_sidecar.schema.errors import SidecarError
from supafone_sidecar.schema.tools import ToolState

Kind = Literal["answer", "question", "chit_chat", "fallback", "error"]
Stop = Literal["max_decisions", "max_handoffs", "repeat", "refused", "declined", "error"]


class RefusedError(SidecarError):
    """A fence said no."""

    code = "refused"
    is_recorded = False

    def __init__(self, subject: str, cause: str) -> None:
        super().__init__(f"{subject}: {cause}")
        self.subject, self.cause = subject, cause


class DeclinedError(RefusedError):
    """The user was asked to confirm a write, and `reply` was not a plain yes."""

    def __init__(self, subject: str, reply: str) -> None:
        super().__init__(subject, "the user did not confirm it, so it did not run")
        self.reply = reply


@dataclass(frozen=True, slots=True)
class Activity:
    """Something that the desk did, as it happens. Only `output` is meant for the user."""

    kind: str
    specialist: str | None = None
    text: str = ""
    data: Any = None


@dataclass(frozen=True, slots=True)
class ToolRun:
    specialist: str
    name: str
    arguments: Any
    writes: bool
    state: ToolState
    result: Any


@dataclass(frozen=True, slots=True)
class Report:
    """How one specialist's work ended. Unless it `answered`, the text is the cause."""

    specialist: str
    status: Literal["answered", "refused", "declined", "error"]
    text: str
    shown: bool = True
    may_have_written: bool = False


@dataclass(slots=True)
class Answer:
    kind: Kind
    text: str
    """For the user: the results, and then the question if there is one."""
    question: str | None = None
    stopped: Stop | None = None
    reports: list[Report] = field(default_factory=list)
    tool_runs: list[ToolRun] = field(default_factory=list)
    refusals: list[RefusedError] = field(default_factory=list)
    shortcuts: list[dict[str, str]] = field(default_factory=list)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Notice:
    """For a person: a specialist's work has no supervisor waiting for it."""

    conversation: str
    specialist: str
    text: str
