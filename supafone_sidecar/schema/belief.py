"""What the sidecar privately thinks is going on."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Urgency = Literal["low", "normal", "high", "emergency"]


class Detail(BaseModel):
    """Something that the caller gave or chose."""

    model_config = ConfigDict(frozen=True)

    name: str
    value: str
    evidence: str = Field(description="The id of the caller's turn.")


class Belief(BaseModel):
    """Revised event by event, never rebuilt."""

    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)

    intent: str = "unknown"
    emotional_state: str = "neutral"
    language: str = "en"
    urgency: Urgency = "normal"
    confidence: float = Field(default=0.0, ge=0, le=1)
    surface_facts: list[str] = Field(default_factory=list)
    stage: str | None = None
    details: list[Detail] = []


class BeliefRevision(BaseModel):
    """The parts of a belief to change. `None` leaves a part as it is."""

    intent: str | None = None
    emotional_state: str | None = None
    language: str | None = None
    urgency: Urgency | None = None
    confidence: float | None = Field(default=None, ge=0, le=1)
    surface_facts: list[str] | None = None
