"""The gate, in the order that it runs. The first reason that applies goes on the record."""

from dataclasses import dataclass

from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.directive import Candidate
from supafone_sidecar.schema.record import Reason

Refused = tuple[Reason, str]


@dataclass(slots=True, frozen=True)
class Moment:
    """What the call's history says about a candidate. Each string is a reason, or empty."""

    threshold: float
    only_alerts: bool = False
    too_long: str = ""
    stale: str = ""
    duplicate: str = ""
    outranked: str = ""
    paused: bool = False
    steers: int = 0
    since_last_steer: float | None = None
    pre_empts: bool = False
    is_essential: bool = False


def gate(packet: Candidate, contract: DirectiveContract, moment: Moment) -> Refused | None:
    if moment.only_alerts:
        return "alert_only", "its action is to alert, not to steer"
    if not is_probability(packet.confidence) or packet.confidence < moment.threshold:
        return "low_confidence", f"needs a confidence from {moment.threshold:g} to 1"
    if moment.too_long:
        return "too_long", moment.too_long
    content = _content(packet)
    if not content and not packet.surface_facts:
        return "empty", "nothing is left to say"
    if not _kind_allowed(packet.kind, content, contract.allowed_kinds):
        return "kind_not_allowed", "allowed kinds: " + (", ".join(contract.allowed_kinds) or "none")
    if moment.stale:
        return "stale", moment.stale
    if moment.duplicate:
        return "duplicate", moment.duplicate
    if moment.paused:
        return "paused", "steering is paused for this call"
    if moment.outranked:
        return "cooldown", moment.outranked
    waited = moment.since_last_steer
    if waited is not None and waited < contract.cooldown_seconds and not moment.pre_empts:
        return "cooldown", f"{waited:.1f} s of {contract.cooldown_seconds:g} s since the last steer"
    if moment.steers >= contract.max_steers_per_call and not moment.is_essential:
        return "budget", f"the call has had its {contract.max_steers_per_call} steers"
    return None


def is_probability(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 1


def _content(packet: Candidate) -> set[str]:
    fields = {
        "empathy": packet.empathy_directive,
        "tactical": packet.tactical_directive,
        "guardrail": packet.guardrails,
    }
    return {kind for kind, value in fields.items() if value}


def _kind_allowed(label: str, content: set[str], allowed: tuple[str, ...]) -> bool:
    is_allowed_mix = len(content) > 1 and "mixed" in allowed
    return label in allowed and (content.issubset(allowed) or is_allowed_mix)
