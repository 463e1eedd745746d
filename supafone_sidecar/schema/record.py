"""The record of one decision, and the summary of one call."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from supafone_sidecar.schema.belief import Belief
from supafone_sidecar.schema.directive import Candidate, Directive
from supafone_sidecar.schema.tools import ToolState

RECORD_VERSION = 1

Source = Literal["reflex", "model", "human", "desk"]
Outcome = Literal["accepted", "suppressed"]
Reason = Literal[
    "low_confidence",
    "kind_not_allowed",
    "cooldown",
    "duplicate",
    "stale",
    "empty",
    "budget",
    "transform_suppressed",
    "transform_failed",
    "model_failed",
    "paused",
    "refused",
    "too_long",
    "alert_only",
    "dismissed",
]
Opinion = Literal["upheld", "dismissed", "failed", "late"]
DeliveryStatus = Literal[
    "pending", "sent", "acknowledged", "failed", "expired", "unsupported", "shadow"
]
Effect = Literal["followed", "ignored", "leaked", "unknown"]


class _Output(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class ModelUse(_Output):
    name: str
    raw_reply: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    latency_ms: float = 0.0


class Record(_Output):
    """One for every candidate, accepted or not, and for every failure or refusal."""

    version: int = RECORD_VERSION
    id: str
    call_id: str
    ts: float
    trigger: str
    evidence: list[str] = Field(default_factory=list)
    source: Source
    findings: list[str] = Field(default_factory=list)
    rule: str | None = Field(default=None, description="The name of the rule that was broken.")
    outcome: Outcome
    reason: Reason | None = None
    detail: str | None = Field(default=None, description="The reason, in a sentence.")
    candidate: Candidate | None = None
    directive: Directive | None = Field(default=None, description="Null unless accepted.")
    belief: Belief
    changes: list[str] = Field(default_factory=list, description="What enforcement changed.")
    citations: dict[str, list[str]] = Field(
        default_factory=dict, description="The events behind each surface fact."
    )
    steer: list[dict[str, Any]] = Field(default_factory=list)
    delivery: DeliveryStatus | None = Field(default=None, description="Null unless accepted.")
    delivery_detail: str | None = None
    effect: Effect = "unknown"
    alert: bool = Field(default=False, description="The application was told of the findings.")
    escalated: bool = Field(default=False, description="Steering failed; a person should look.")
    lifts: str | None = Field(default=None, description="The record whose prohibition this ends.")
    contract_hash: str
    latency_ms: float = 0.0
    model: ModelUse | None = None
    second_opinion: Opinion | None = Field(
        default=None, description="For an absence that waited for the model: what came of that."
    )


class Alert(_Output):
    """A finding, for the application, whatever became of its directive."""

    call_id: str
    finding: str
    rule: str | None = None
    record_id: str
    escalated: bool = False
    record: Record


class Unresolved(_Output):
    finding: str
    record_id: str


class Write(_Output):
    name: str
    tool_call_id: str
    ts: float
    arguments: dict[str, Any] = Field(description="The first few plain ones, cut short.")
    verdict: ToolState
    cause: str | None = Field(default=None, description="Why it did not succeed.")


class RuleVerdict(_Output):
    name: str
    verdict: Literal["kept", "broken", "unchecked"]
    record_ids: list[str] = Field(default_factory=list)


class CallReport(_Output):
    """Where a call stands. At its end, this is the end-of-call report."""

    call_id: str
    ended: bool = False
    seconds: float = 0.0
    events: int = 0
    steers: int = 0
    findings: dict[str, int] = Field(default_factory=dict)
    unresolved: list[Unresolved] = Field(default_factory=list)
    clean: bool = True
    needs_person: bool = False
    waiting_for_person: list[Unresolved] = Field(
        default_factory=list,
        description="Why a person is needed. A transfer that succeeds ends it.",
    )
    paused: bool = False
    belief: Belief = Belief()
    model_tokens: int = 0
    metadata: Any = Field(default=None, description="As `call_start` gave it.")
    summary: str = Field(default="", description="A brief, made from the fields here.")
    requests: list[str] = Field(default_factory=list, description="In the caller's own words.")
    details: dict[str, str] = Field(default_factory=dict, description="What the caller gave.")
    writes: list[Write] = Field(default_factory=list)
    rules: list[RuleVerdict] = Field(default_factory=list)
    open_promises: list[str] = Field(default_factory=list, description="In the agent's words.")
