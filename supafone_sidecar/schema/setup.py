"""Everything besides its events that decides a call. Stored with it, so that it can be replayed."""

import hashlib
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict

from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.rules import SpeechRule
from supafone_sidecar.schema.scenario import PLATFORM_RULES, Scenario
from supafone_sidecar.schema.tools import ToolSpec

Mode = Literal["apply", "shadow"]


class Setup(BaseModel):
    model_config = ConfigDict(frozen=True)

    contract: DirectiveContract = DirectiveContract()
    scenario: Scenario = Scenario()
    tools: tuple[ToolSpec, ...] = ()
    mode: Mode = "apply"
    runtime: str = "generic"
    can_steer: bool = True
    sees_tools: bool = True
    has_transform: bool = False
    has_reasoner: bool = False
    profile: str | None = None

    @cached_property
    def rules(self) -> tuple[SpeechRule, ...]:
        return tuple(dict.fromkeys(self.scenario.rules + self.contract.rules))

    @property
    def standing_rules(self) -> tuple[str, ...]:
        """The platform's, the scenario's and the operator's, in that order."""
        rules = PLATFORM_RULES + self.scenario.standing_rules + self.contract.operator_guardrails
        return tuple(dict.fromkeys(rules))

    @cached_property
    def stored(self) -> str:
        # Which controls were set is kept: a call's own contract may only tighten those.
        return self.model_dump_json(exclude_unset=True)

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(self.stored.encode()).hexdigest()[:16]
