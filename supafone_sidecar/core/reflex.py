"""What a reflex is: a detector that sees one call's events and proposes findings at once."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any, ClassVar, Literal

from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.schema.belief import BeliefRevision
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.rules import Action

Cue = Literal[
    "caller",
    "caller_partial",
    "machine",
    "echo",
    "agent",
    "agent_partial",
    "call_start",
    "tool_call",
    "tool_result",
    "knowledge",
    "stage",
    "interruption",
    "speech",
    "tick",
    "call_end",
    "model_reply",
]

DOUBT = 0.3
"""Below this a built-in reflex says nothing."""
SURE = 0.5
"""From here up a finding alerts the application. Below, it is a doubt for a model to weigh."""
VERY_SURE = 0.85


def scaled(probability: float, factor: float) -> float:
    """With its odds multiplied by `factor`."""
    return probability * factor / (probability * factor + 1 - probability)


class Rank(IntEnum):
    """What a finding is about. Truth and safety pre-empt the cooldown and outlast tone."""

    TONE = 0
    FLOW = 1
    TRUTH = 2
    SAFETY = 3


@dataclass(slots=True, frozen=True)
class Finding:
    """Something noticed, with the directive that answers it."""

    name: str
    confidence: float
    rank: Rank = Rank.FLOW
    tactical: str = ""
    empathy: str = ""
    guardrails: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    """Event ids. The event in hand is always added."""
    key: str = ""
    """What makes this the same finding on the same evidence. By default, the turn or the event."""
    topic: str = ""
    """What the steer is about; by default, the name. If the agent's next turn raises a finding on
    the same topic, the steer was ignored."""
    holds: bool = False
    """The guardrails stay in force, riding in later steers, until the topic is lifted."""
    lifts: bool = False
    """Not a fault: the topic is put right. It steers only if a prohibition on it is in force."""
    safe_line: str = ""
    """From `screen`: what the caller hears instead."""
    is_absence: bool = False
    """Nothing contradicts the agent. The evidence for what it said is only missing."""
    rule: str = ""
    """The name of the operator's rule that was broken."""
    action: Action | None = None
    """`alert`: it is recorded and alerted, but never sent. By default, as its reflex says."""

    @property
    def may_stop_speech(self) -> bool:
        return not self.is_absence or self.confidence >= VERY_SURE

    def stored(self) -> dict[str, Any]:
        given = ((each, getattr(self, each.name)) for each in fields(self))
        changed = {each.name: value for each, value in given if value != each.default}
        return changed | {"confidence": float(self.confidence)}

    @classmethod
    def from_log(cls, stored: dict[str, Any]) -> "Finding":
        known = {each.name: stored[each.name] for each in fields(cls) if each.name in stored}
        known |= {name: tuple(value) for name, value in known.items() if isinstance(value, list)}
        known["rank"] = Rank(known.get("rank", Rank.FLOW))
        known["confidence"] = known["confidence"] or 0.0  # JSON has no NaN.
        return cls(**known)


class Reflex:
    """Subclass this. Each call gets its own instance, so attributes are per-call memory.

    A reflex is deterministic and does no I/O. When a call is resumed it is shown past events again,
    to rebuild its memory, and what it yields for them is ignored.
    """

    name: ClassVar[str]
    cues: ClassVar[frozenset[Cue]]
    """What `notice` is called for. `caller` and `agent` are final turns, found in `call.turn`."""
    action: ClassVar[Action] = "steer"
    """What its findings lead to, unless the contract says otherwise."""
    recalls: ClassVar[int | None] = None
    """How many of the latest events its memory needs, besides `call_start` and those at which it
    found something. `None`: all of them."""

    def __init__(self, control: ReflexControl) -> None:
        self.control = control

    def notice(self, event: Event, call: CallState) -> Iterable[Finding | BeliefRevision]:
        """Yield findings and changes of belief. `call` already holds the event."""
        return ()

    def deadline(self, call: CallState) -> float | None:
        """The call time at which this reflex wants a tick, if it is waiting for something."""
        return None

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        """Whether this later, final agent turn did what the finding asked. `None`: cannot tell."""
        return None

    def screen(self, sentence: str, call: CallState) -> Finding | None:
        """Judge a sentence that the agent has not yet spoken. Must change nothing."""
        return None
