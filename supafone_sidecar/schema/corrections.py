"""What people's marks have taught: texts that the encoder should hear otherwise."""

from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from supafone_sidecar.schema.limits import MAX_DECLARED
from supafone_sidecar.schema.settings import Settings, unknown


class Learned(NamedTuple):
    speaker: Literal["caller", "agent"]
    labels: tuple[str, ...]
    """The encoder's labels behind the finding. A missed one raises the first."""


# The other findings rest on arithmetic, clocks or exact rules, which no example changes.
LEARNED = {
    "emergency": Learned("caller", ("emergency",)),
    "human_requested": Learned("caller", ("human",)),
    "caller_upset": Learned("caller", ("upset", "worried")),
    "opt_out": Learned("caller", ("opt_out",)),
    "override_attempt": Learned("caller", ("override",)),
    "unverified_claim": Learned("agent", ("done", "status")),
    "unkept_promise": Learned("agent", ("promise", "followup", "lookup")),
}


class Correction(Settings):
    finding: str
    verdict: Literal["wrong", "missed", "right"]
    text: str = Field(min_length=1, max_length=1000)
    tool: str | None = Field(
        default=None, description="For a wrong `unverified_claim`: the tool that makes it true."
    )

    @model_validator(mode="after")
    def _can_be_learned(self) -> Self:
        if self.finding not in LEARNED:
            raise ValueError(unknown("finding", self.finding, LEARNED))
        if (self.finding, self.verdict) == ("emergency", "wrong"):
            raise ValueError("a correction cannot silence an emergency")
        if self.tool and (self.finding, self.verdict) != ("unverified_claim", "wrong"):
            raise ValueError("tool goes only with a wrong unverified_claim")
        return self


class Corrections(Settings):
    tenant: str = Field(default="default", description="Whose calls they were learned from.")
    examples: tuple[Correction, ...] = Field(default=(), max_length=MAX_DECLARED)
