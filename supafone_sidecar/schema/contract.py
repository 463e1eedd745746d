"""The developer's contract: what a directive may hold, and when one may go out."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import orjson
from pydantic import Field, field_validator, model_validator

from supafone_sidecar.schema.corrections import Corrections
from supafone_sidecar.schema.directive import KINDS, LANGUAGE_TAG, Kind
from supafone_sidecar.schema.limits import MAX_DECLARED
from supafone_sidecar.schema.rules import SpeechRule
from supafone_sidecar.schema.settings import Settings, snake_case

Count = Annotated[int, Field(ge=0, strict=True)]
Probability = Annotated[float, Field(ge=0, le=1, strict=True)]


class Switchable(Settings):
    """`false` is short for `{"enabled": false}`."""

    enabled: bool = True

    @model_validator(mode="before")
    @classmethod
    def _from_switch(cls, given: Any) -> Any:
        return {"enabled": given} if isinstance(given, bool) else given


class TextControl(Switchable):
    instructions: str = ""
    max_chars: Count = 240


class ListControl(Switchable):
    instructions: str = ""
    max_items: Count = 4
    item_max_chars: Count = 180


class ReflexControl(Switchable):
    """One reflex's switch, its own confidence threshold, and its wait where it has one."""

    threshold: Probability | None = None
    seconds: Annotated[float, Field(gt=0, strict=True)] | None = None
    repeats: Annotated[int, Field(ge=2, strict=True)] | None = None


class DirectiveContract(Settings):
    empathy_directive: TextControl = TextControl()
    tactical_directive: TextControl = TextControl()
    surface_facts: ListControl = ListControl()
    guardrails: ListControl = ListControl()
    language_mode: Literal["caller", "model", "fixed"] = "caller"
    fixed_language: Annotated[str, Field(pattern=LANGUAGE_TAG)] | None = None
    allowed_kinds: tuple[Kind, ...] = KINDS
    confidence_threshold: Probability = 0.5
    operator_guardrails: tuple[str, ...] = Field(default=(), max_length=MAX_DECLARED)
    cooldown_seconds: Annotated[float, Field(ge=0, strict=True)] = 8.0
    max_steers_per_call: Count = 30
    rules: tuple[SpeechRule, ...] = Field(default=(), max_length=MAX_DECLARED)
    reflexes: dict[str, ReflexControl] = Field(default_factory=dict)
    corrections: Corrections | None = Field(
        default=None, description="What `learn` wrote. A contract file may give that file's path."
    )

    @field_validator("operator_guardrails", "allowed_kinds", mode="before")
    @classmethod
    def _one_or_many(cls, given: Any) -> Any:
        return (given,) if isinstance(given, str) else given

    @field_validator("reflexes", mode="before")
    @classmethod
    def _spell_reflex_names(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            return {snake_case(name): control for name, control in given.items()}
        return given

    @model_validator(mode="after")
    def _fixed_names_a_language(self) -> Self:
        if self.language_mode == "fixed" and not self.fixed_language:
            raise ValueError("language_mode 'fixed' needs fixed_language")
        return self

    @cached_property
    def hash(self) -> str:
        # A contract with no corrections keeps the hash that stored records have for it.
        left_out = None if self.corrections else {"corrections"}
        canonical = orjson.dumps(self.model_dump(exclude=left_out), option=orjson.OPT_SORT_KEYS)
        return hashlib.sha256(canonical).hexdigest()[:16]

    @cached_property
    def bounds(self) -> dict[str, Any]:
        """What a client needs to hold its own transform's output to this contract."""
        bounds = self.model_dump(mode="json", exclude={"corrections", "rules", "reflexes"})
        for control in bounds.values():
            if isinstance(control, dict):
                del control["instructions"]
        return bounds | {"operator_guardrails": list(self.operator_guardrails[:32])}

    def with_corrections(self, corrections: Corrections | None) -> Self:
        given = {name: getattr(self, name) for name in self.model_fields_set}
        return self.model_validate(given | {"corrections": corrections})

    def reflex(self, name: str) -> ReflexControl:
        return self.reflexes.get(name, _DEFAULT_REFLEX)


_DEFAULT_REFLEX = ReflexControl()
