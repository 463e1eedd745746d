"""A supervisor that listens beside live voice agents and steers them silently."""

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.live.adapter import Steer
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.call import Result
from supafone_sidecar.live.calls.host import Limits
from supafone_sidecar.live.calls.transform import StateView
from supafone_sidecar.live.remote.client import Remote, RemoteError
from supafone_sidecar.live.supercharge import supercharge
from supafone_sidecar.live.warm_up import warm_up
from supafone_sidecar.reasoner import Reasoner
from supafone_sidecar.schema.belief import Belief, BeliefRevision
from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.schema.errors import (
    ConfigError,
    EventError,
    LimitError,
    SidecarError,
    StoreError,
    UnknownCallError,
)
from supafone_sidecar.schema.record import Alert, CallReport, Record
from supafone_sidecar.schema.scenario import Scenario
from supafone_sidecar.schema.tools import ToolSpec

__all__ = [
    "Alert",
    "AttachedCall",
    "Belief",
    "BeliefRevision",
    "Brain",
    "CallReport",
    "ConfigError",
    "Directive",
    "DirectiveContract",
    "EventError",
    "Finding",
    "LimitError",
    "Limits",
    "Rank",
    "Reasoner",
    "Record",
    "Reflex",
    "Remote",
    "RemoteError",
    "Result",
    "Scenario",
    "SidecarError",
    "StateView",
    "Steer",
    "StoreError",
    "ToolSpec",
    "UnknownCallError",
    "supercharge",
    "warm_up",
]
