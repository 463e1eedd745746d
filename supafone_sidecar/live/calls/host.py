"""What all of a brain's calls share. None of it holds anything of any one call."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Protocol

from supafone_sidecar.audit.writer import Writer
from supafone_sidecar.core.call import Call
from supafone_sidecar.core.decisions import Step
from supafone_sidecar.core.reflex import Reflex
from supafone_sidecar.live.adapter import Link
from supafone_sidecar.live.background import Background
from supafone_sidecar.live.calls.transform import TransformRunner
from supafone_sidecar.reasoner.questions import Question
from supafone_sidecar.redaction.redactor import Redact
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.events import Event, ModelReply
from supafone_sidecar.schema.limits import MAX_LIVE_CALLS
from supafone_sidecar.schema.record import Record
from supafone_sidecar.schema.setup import Setup

When = Literal["every_turn", "when_unsure"]


class Reviewer(Protocol):
    """The reasoner, as the shell sees it."""

    name: str

    async def review(self, call: Call, trigger: str, doubts: Sequence[Record]) -> ModelReply:
        """Never raises: a failure is a reply with an `error`."""

    async def ask(
        self, call: Call, question: Question, trigger: str, seconds: float | None
    ) -> ModelReply: ...

    async def aclose(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Limits:
    transform_seconds: float = 1.0
    delivery_seconds: float = 3.0
    idle_seconds: float = 900.0
    live_calls: int = MAX_LIVE_CALLS
    read_seconds: float = 3.0

    def __post_init__(self) -> None:
        for limit in fields(self):
            value = getattr(self, limit.name)
            if type(value) not in (int, float) or not value > 0:
                raise ConfigError(f"limits: {limit.name} should be a number above 0")

    @property
    def longest_wait(self) -> float:
        """How long synchronous code waits for the loop to decide an event."""
        return self.read_seconds + self.transform_seconds + 1


@dataclass(slots=True)
class Host:
    tenant: str
    setup: Setup
    reflexes: Sequence[type[Reflex]]
    writer: Writer
    limits: Limits = field(default_factory=Limits)
    profiles: Mapping[str, Setup] | None = None
    """Only a server has them. Elsewhere, as in a replay, a call's `profile` picks nothing."""
    redact: Redact | None = None
    transform: TransformRunner | None = None
    reasoner: Reviewer | None = None
    closes_reasoner: bool = True
    reason: When = "every_turn"
    link: Link | None = None
    """Takes the steers of every call that has no session of its own."""
    keeps_time: bool = True
    """False for recordings, whose only clock is their events."""
    is_remote: bool = False
    """A server decides, and each call here is only a copy."""
    sheds_model: bool = False
    holds_lease: Callable[[str], bool] | None = None
    """In a cluster: whether this node may still decide and steer this call."""
    stores_first: bool = False
    """Redis is away, so a steer leaves only once the store has taken its record."""
    background: Background = field(default_factory=Background)
    watchers: list[Callable[[Any, Event, Step], None]] = field(default_factory=list)
