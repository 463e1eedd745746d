"""The operator's rules about what the agent says and does, checked by `rule_broken`."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from supafone_sidecar.schema.settings import Settings, one_or_many

Action = Literal["steer", "alert"]
MOST_EXAMPLES = 500

_BOUNDS = {
    "time": (re.compile(r"([01]?\d|2[0-3]):([0-5]\d)"), 60, 'a time such as "17:30"'),
    "date": (re.compile(r"(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01])"), 100, 'a date such as "12-24"'),
}


Texts = Annotated[tuple[str, ...], BeforeValidator(one_or_many)]
Examples = Annotated[
    tuple[Annotated[str, Field(pattern=r"\w", max_length=1000)], ...],
    BeforeValidator(one_or_many),
]


class Match(Settings):
    """Words (`says` or `like`) and a `figure`, where both are given; or a tool; or a stage."""

    says: Texts = ()
    like: Examples = ()
    unlike: Examples = ()
    figure: Literal["amount", "percent", "date", "time"] | None = None
    above: float | str | None = None
    below: float | str | None = None
    tool: Texts = ()
    stage: Texts = ()

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        kinds = self.says or self.like or self.figure, self.tool, self.stage
        if sum(map(bool, kinds)) != 1:
            raise ValueError("a match has says, like or figure; or else tool; or else stage")
        if not all(text.strip() for text in self.says + self.tool + self.stage):
            raise ValueError("a rule's phrase is empty")
        if self.unlike and not self.like:
            raise ValueError("unlike goes with like")
        if self.bounds != (None, None) and self.bounds[0] == self.bounds[1]:
            raise ValueError("above and below are the same")
        return self

    @cached_property
    def bounds(self) -> tuple[int | None, int | None]:
        """`above` and `below`, in the figure reader's units."""
        return self._bound(self.above), self._bound(self.below)

    @cached_property
    def key(self) -> str:
        """Names its examples in a stored reading."""
        return _key(*self.like, "", *self.unlike)

    def _bound(self, given: float | str | None) -> int | None:
        if given is None:
            return None
        if self.figure is None:
            raise ValueError("above and below go with figure")
        if self.figure not in _BOUNDS:
            if isinstance(given, str) or abs(given) > 1e15:
                raise ValueError(f"above and below should be numbers for figure: {self.figure}")
            return round(given * 100)
        shape, scale, wanted = _BOUNDS[self.figure]
        if not (found := shape.fullmatch(str(given))):
            raise ValueError(f"above and below should each be {wanted}")
        return int(found[1]) * scale + int(found[2])


class SpeechRule(Settings):
    """What the agent never says or does, what it must say and by when, or a policy for a model."""

    name: str = ""
    action: Action | None = Field(default=None, description="By default, that of `rule_broken`.")
    when: Match | None = None
    until: Match | None = None
    never_say: Texts = ()
    never: Match | None = None
    must_say: tuple[str, ...] | Match = ()
    before: Match | None = None
    before_stage: str | None = None
    policy: str = Field(default="", max_length=2000)
    hold_seconds: Annotated[float, Field(gt=0, le=10, strict=True)] | None = Field(
        default=None, description="How long the speech hold waits for a model to judge the policy."
    )
    instead: str = ""

    @field_validator("when", "until", "never", "before", mode="before")
    @classmethod
    def _from_phrases(cls, given: Any) -> Any:
        return {"says": given} if isinstance(given, str | list | tuple) else given

    @field_validator("must_say", mode="before")
    @classmethod
    def _phrases_or_a_match(cls, given: Any) -> Any:
        return Match.model_validate(given) if isinstance(given, Mapping) else one_or_many(given)

    @model_validator(mode="after")
    def _is_one_kind_of_rule(self) -> Self:
        if sum(map(bool, (self.never_say, self.never, self.must_say, self.policy.strip()))) != 1:
            raise ValueError("a rule has one of never_say, never, must_say and policy")
        phrases = self.must_say if isinstance(self.must_say, tuple) else ()
        if not all(phrase.strip() for phrase in self.never_say + phrases):
            raise ValueError("a rule's phrase is empty")
        if self.before and self.before_stage:
            raise ValueError("give either before or before_stage")
        if (self.before or self.before_stage) and not self.must_say:
            raise ValueError("before and before_stage go with must_say")
        if self.must_say and not (self.before or self.before_stage or self.when):
            raise ValueError("must_say needs before, before_stage or when")
        if isinstance(self.must_say, Match) and (self.must_say.tool or self.must_say.stage):
            raise ValueError("must_say takes words, not a tool or a stage")
        if self.hold_seconds and not self.policy:
            raise ValueError("hold_seconds goes with policy; the hold checks other rules anyway")
        return self

    @cached_property
    def forbidden(self) -> Match | None:
        match = Match(says=self.never_say) if self.never_say else self.never
        if match and match.like and re.search(r"\w", self.instead):
            # What the agent is told to say instead is on the same subject, and breaks nothing.
            return Match(**match.model_dump() | {"unlike": (*match.unlike, self.instead[:1000])})
        return match

    @cached_property
    def required(self) -> Match | None:
        if isinstance(self.must_say, Match):
            return self.must_say
        return Match(says=self.must_say) if self.must_say else None

    @cached_property
    def deadline(self) -> Match | None:
        return Match(stage=(self.before_stage,)) if self.before_stage else self.before

    @cached_property
    def policy_key(self) -> str:
        """Names its policy in a stored reply, under any contract."""
        return _key(self.policy)

    def title(self, number: int) -> str:
        """Its name in records, alerts and reports. `number` counts a call's rules from 0."""
        words = self.forbidden or self.required
        if self.name or not (words and words.says):
            return self.name or f"rule {number + 1}"
        return f'{"never say" if self.forbidden else "say"} "{words.says[0]}"'


def check_examples(rules: Sequence[SpeechRule]) -> None:
    given = (each for it in rules for each in (it.when, it.until, it.never, it.must_say, it.before))
    matches = (match for match in given if isinstance(match, Match))
    if sum(len(match.like + match.unlike) for match in matches) > MOST_EXAMPLES:
        raise ValueError(f"the rules have more than {MOST_EXAMPLES} examples")


def _key(*texts: str) -> str:
    joined = "\n".join(texts).encode(errors="replace")
    return hashlib.blake2b(joined, digest_size=6).hexdigest()
