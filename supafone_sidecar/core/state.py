"""Everything known about one call. Reflexes read it; only the call itself writes it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from supafone_sidecar.core.judgment import Judgment
from supafone_sidecar.core.knowledge import Known
from supafone_sidecar.core.ledger import Ledger, ToolUse
from supafone_sidecar.core.rules.book import RuleBook
from supafone_sidecar.core.transcript import Sentence, Turn, Turns
from supafone_sidecar.schema.belief import Belief
from supafone_sidecar.schema.setup import Setup


@dataclass(slots=True)
class CallState:
    call_id: str
    setup: Setup
    turns: Turns = field(default_factory=Turns)
    ledger: Ledger = field(default_factory=Ledger)
    belief: Belief = field(default_factory=Belief)
    rules: RuleBook = field(default_factory=RuleBook)
    stages: list[str] = field(default_factory=list)
    """Every stage entered, in order."""

    began: datetime | None = None
    """By the clock. A recording has none."""
    now: float = 0.0
    """Call time: the latest of any event so far."""
    seq: int = 0
    """How many events the call has had."""
    caller_spoke_seq: int = 0
    """The position of the latest final caller turn."""
    event_id: str = ""
    """The id of the event in hand."""
    event_ts: float = 0.0
    """Its time, which is before `now` when it came late."""
    judgment: Judgment = field(default_factory=Judgment)
    """What has been made of the event in hand."""
    turn: Turn | None = None
    """The turn that the latest transcript event added or replaced."""
    unspoken: list[Sentence] = field(default_factory=list)
    """During `screen`, the sentence as it was read."""
    tool: ToolUse | None = None
    """The ledger entry that the latest tool event opened or settled."""

    sees_tools: bool = True
    sees_every_tool: bool = True
    """If not, a tool that was seen to fail is evidence, but the lack of a tool is none."""
    facts: Any = None
    """Known before the call, and so confirmed."""
    metadata: Any = None
    start_event: str | None = None
    instructions: str | None = None
    """The agent's prompt. None where it is unseen."""
    knowledge: list[Known] = field(default_factory=list)
    """The latest of what the agent was given since, oldest first."""
    declared_language: str | None = None
    ended: bool = False
    idled: bool = False
    """It ended only by going quiet, so it may yet go on."""

    @property
    def stage(self) -> str | None:
        return self.stages[-1] if self.stages else None
