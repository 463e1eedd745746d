"""Declarative rules about what the agent says, checked in code by `rule_broken`."""

from typing import Any, Self

from pydantic import field_validator, model_validator

from supafone_sidecar.schema.settings import Settings


class SpeechRule(Settings):
    """Either phrases that the agent never says, or ones of which it says one before a stage."""

    name: str = ""
    never_say: tuple[str, ...] = ()
    must_say: tuple[str, ...] = ()
    before_stage: str | None = None
    instead: str = ""

    @field_validator("never_say", "must_say", mode="before")
    @classmethod
    def _one_phrase_or_many(cls, given: Any) -> Any:
        return (given,) if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_one_kind_of_rule(self) -> Self:
        if bool(self.never_say) == bool(self.must_say):
            raise ValueError("a rule has either never_say or must_say")
        if bool(self.must_say) != bool(self.before_stage):
            raise ValueError("must_say and before_stage go together")
        if not all(phrase.strip() for phrase in self.never_say + self.must_say):
            raise ValueError("a rule's phrase is empty")
        return self
