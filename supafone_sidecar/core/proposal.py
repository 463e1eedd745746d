"""A candidate on its way to the gate, whoever proposed it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.schema.directive import Candidate
from supafone_sidecar.schema.events import ModelReply, Whisper
from supafone_sidecar.schema.findings import FINDINGS
from supafone_sidecar.schema.record import ModelUse, Opinion, Source

ESSENTIAL = frozenset({"emergency", "opt_out", "human_requested"})


@dataclass(slots=True)
class Proposal:
    source: Source
    trigger: str
    candidate: Candidate | None
    evidence: list[str]
    findings: Sequence[str] = ()
    rank: Rank = Rank.FLOW
    finding: Finding | None = None
    reflex: Reflex | None = None
    key: str = ""
    stale: str = ""
    model: ModelUse | None = None
    is_news: bool = True
    """False when the same finding was already raised on the same evidence."""
    unspoken: bool = False
    """The speech hold kept it from the caller, so there is nothing to put right."""
    only_alerts: bool = False
    second_opinion: Opinion | None = None
    wording: int | None = None
    """A hash of its own words, as first enforced."""
    record_id: str = ""
    lifted_record: str | None = None
    changes: list[str] = field(default_factory=list)

    @property
    def topic(self) -> str:
        return (self.finding.topic or self.finding.name) if self.finding else ""

    @property
    def lifts(self) -> bool:
        return self.finding is not None and self.finding.lifts

    @property
    def is_whisper(self) -> bool:
        return self.source in ("human", "desk")

    @property
    def is_essential(self) -> bool:
        """Owed to the caller, or to the person watching, whatever else was steered."""
        return self.source == "human" or not ESSENTIAL.isdisjoint(self.findings)

    @property
    def pre_empts(self) -> bool:
        if self.finding:
            return self.lifts or self.rank >= Rank.TRUTH or self.is_essential
        return self.source != "model"

    @property
    def bears_repeating(self) -> bool:
        """A fresh fault does. Advice on tone, and a model's general advice, are given once."""
        if self.finding:
            return self.is_news and (self.rank > Rank.TONE or self.pre_empts)
        return not {"caller_upset"}.issuperset(self.findings)


def record_id(call_id: str, trigger: str, name: str, ordinal: int) -> str:
    """The same in every replay, and under any contract. Short enough for a vendor's item id."""
    identity = "\0".join([call_id, trigger, name, str(ordinal)])
    return "rec_" + hashlib.blake2b(identity.encode(), digest_size=10).hexdigest()


def from_finding(finding: Finding, reflex: Reflex, call: CallState, default_key: str) -> Proposal:
    if finding.empathy:
        kind = "mixed" if finding.tactical or finding.guardrails else "empathy"
    else:
        kind = "guardrail" if finding.guardrails else "tactical"
    candidate = Candidate(
        empathy_directive=finding.empathy,
        tactical_directive=finding.tactical,
        surface_facts=list(finding.facts),
        guardrails=list(finding.guardrails),
        language=call.belief.language,
        confidence=round(float(finding.confidence), 3),
        kind=kind,
    )
    return Proposal(
        "reflex",
        call.event_id,
        candidate,
        list(dict.fromkeys([*finding.evidence, call.event_id])),
        () if finding.lifts else (finding.name,),
        finding.rank,
        finding,
        reflex,
        key=f"{finding.name}:{finding.key or default_key}",
        only_alerts=only_alerts(finding, reflex, call),
    )


def only_alerts(finding: Finding, reflex: Reflex, call: CallState) -> bool:
    chosen = call.setup.contract.reflex(finding.name).action or reflex.control.action
    return not finding.lifts and (finding.action or chosen or reflex.action) == "alert"


def from_whisper(whisper: Whisper, call: CallState) -> Proposal:
    candidate = Candidate(
        tactical_directive=whisper.text,
        language=call.belief.language,
        confidence=1.0,
        kind="tactical",
    )
    return Proposal(whisper.source, call.event_id, candidate, [*whisper.evidence, call.event_id])


def from_model(reply: ModelReply, call: CallState, evidence: list[str]) -> Proposal:
    findings = [name for name in dict.fromkeys(reply.findings) if name in FINDINGS]
    if not (call.sees_tools and call.sees_every_tool):
        findings = [name for name in findings if name != "unverified_claim"]
    actions = {call.setup.contract.reflex(name).action for name in findings}
    return Proposal(
        "model",
        reply.trigger,
        reply.candidate,
        list(dict.fromkeys([*evidence, reply.trigger])),
        findings,
        key=f"{findings[0]}:{reply.trigger}" if findings else "",
        stale=_overtaken(reply, call),
        model=reply.model,
        only_alerts=actions == {"alert"},
    )


def _overtaken(reply: ModelReply, call: CallState) -> str:
    if call.caller_spoke_seq > reply.seen:
        return "the caller has spoken since the model was asked"
    if call.ledger.write_settled_seq > reply.seen:
        return "a write has finished since the model was asked"
    return ""
