"""The developer's contract: what a directive may hold, and when one may go out."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import orjson
from pydantic import Field, field_validator, model_validator

from supafone_sidecar.schema.corrections import LEARNED, Correction, Corrections
from supafone_sidecar.schema.directive import KINDS, LANGUAGE_TAG, Kind
from supafone_sidecar.schema.limits import MAX_DECLARED
from supafone_sidecar.schema.rules import Action, Examples, SpeechRule, check_examples
from supafone_sidecar.schema.settings import Settings, one_or_many, snake_case

Count = Annotated[int, Field(ge=0, strict=True)]
Probability = Annotated[float, Field(ge=0, le=1, strict=True)]

# So that a contract without them keeps the hash that stored records have for it.
_HASHED_ONLY_IF_SET = frozenset(
    """corrections second_opinion_seconds action like unlike when until never before policy
    hold_seconds""".split()
)
_NOT_BOUNDS = {"corrections", "rules", "reflexes", "second_opinion_seconds"}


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
    """One reflex's switch, its own confidence threshold, its wait, and examples for it."""

    threshold: Probability | None = None
    seconds: Annotated[float, Field(gt=0, strict=True)] | None = None
    repeats: Annotated[int, Field(ge=2, strict=True)] | None = None
    action: Action | None = Field(default=None, description="`alert`: recorded, and never sent.")
    like: Examples = Field(default=(), max_length=200, description="Words that should raise it.")
    unlike: Examples = Field(default=(), max_length=200, description="Words that should not.")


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
    second_opinion_seconds: Annotated[float, Field(ge=0, le=30, strict=True)] = 1.5
    rules: tuple[SpeechRule, ...] = Field(default=(), max_length=MAX_DECLARED)
    reflexes: dict[str, ReflexControl] = Field(default_factory=dict)
    corrections: Corrections | None = Field(
        default=None, description="What `learn` wrote. A contract file may give that file's path."
    )

    @field_validator("operator_guardrails", "allowed_kinds", mode="before")
    @classmethod
    def _one_or_many(cls, given: Any) -> Any:
        return one_or_many(given)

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

    @model_validator(mode="after")
    def _can_learn_its_examples(self) -> Self:
        check_examples(self.rules)
        for name, control in self.reflexes.items():
            if (control.like or control.unlike) and name not in LEARNED:
                raise ValueError(f"reflexes.{name} takes no examples; {', '.join(LEARNED)} do")
        if self.reflex("emergency").unlike:
            raise ValueError("reflexes.emergency: an example cannot silence an emergency")
        return self

    @property
    def has_examples(self) -> bool:
        return any(control.like or control.unlike for control in self.reflexes.values())

    @cached_property
    def taught(self) -> Corrections | None:
        """Its corrections, with its own examples for the built-in findings."""
        own = tuple(
            Correction(finding=name, verdict="missed" if is_like else "wrong", text=text)
            for name, control in self.reflexes.items()
            for is_like, texts in ((True, control.like), (False, control.unlike))
            for text in texts
        )
        learned = self.corrections or Corrections()
        both = {"examples": learned.examples + own}
        return learned.model_copy(update=both) if own else self.corrections

    @cached_property
    def hash(self) -> str:
        dumped = self.model_dump()
        controls = zip(self.reflexes.values(), dumped["reflexes"].values(), strict=True)
        for given, fields in (
            (self, dumped),
            *zip(self.rules, dumped["rules"], strict=True),
            *controls,
        ):
            for name in _HASHED_ONLY_IF_SET & fields.keys():
                if getattr(given, name) == type(given).model_fields[name].default:
                    del fields[name]
        canonical = orjson.dumps(dumped, option=orjson.OPT_SORT_KEYS)
        return hashlib.sha256(canonical).hexdigest()[:16]

    @cached_property
    def bounds(self) -> dict[str, Any]:
        """What a client needs to hold its own transform's output to this contract."""
        bounds = self.model_dump(mode="json", exclude=_NOT_BOUNDS)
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
