"""The packet: as anyone may propose it, and as the gate lets it out."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

Kind = Literal["empathy", "tactical", "guardrail", "mixed"]
KINDS: tuple[Kind, ...] = get_args(Kind)
LANGUAGE_TAG = r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,4}$"


class Directive(BaseModel):
    """One piece of silent guidance. Its evidence and provenance are in the record."""

    model_config = ConfigDict(extra="forbid", json_schema_serialization_defaults_required=True)

    empathy_directive: str = ""
    tactical_directive: str = ""
    surface_facts: list[str] = Field(default_factory=list)
    guardrails: list[str] = Field(default_factory=list)
    language: str = Field(default="en", description="A BCP 47 tag.")
    confidence: Annotated[float, Field(ge=0, le=1, strict=True)] = 0.0
    kind: Kind = "mixed"


class Candidate(BaseModel):
    """A packet as proposed. A bad `confidence` or `kind` is kept so that the record shows it."""

    model_config = ConfigDict(extra="forbid", json_schema_serialization_defaults_required=True)

    empathy_directive: str = ""
    tactical_directive: str = ""
    surface_facts: list[str] = Field(default_factory=list)
    guardrails: list[str] = Field(default_factory=list)
    language: str = ""
    confidence: Any = None
    kind: str = "mixed"
