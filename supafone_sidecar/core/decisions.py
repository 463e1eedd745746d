"""From proposals to records: enforce, gate, transform, then enforce and gate again.

A transform is the application's code, so it runs outside. While one is due, `awaiting` holds what
it is to be given, and its answer comes back as an event.
"""

import zlib
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from pydantic import BaseModel

from supafone_sidecar.core.concerns import Concerns
from supafone_sidecar.core.enforce import Enforced, add_standing, enforce, say_again
from supafone_sidecar.core.gate import Moment, Refused, gate, is_probability
from supafone_sidecar.core.grounding import Grounds
from supafone_sidecar.core.proposal import Proposal
from supafone_sidecar.core.reflex import SURE, Rank
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.steers import Steers
from supafone_sidecar.schema.directive import Candidate, Directive
from supafone_sidecar.schema.events import TransformResult
from supafone_sidecar.schema.record import DeliveryStatus, Record
from supafone_sidecar.text.cut import one_line

_TOLD_KEPT = 64


@dataclass(slots=True)
class Step:
    """What one event led to."""

    records: list[Record] = field(default_factory=list)
    updated: list[Record] = field(default_factory=list)
    """Earlier records whose delivery or effect has changed."""
    doubts: list[Record] = field(default_factory=list)
    """Findings that a reflex was unsure of."""
    absences: list[Proposal] = field(default_factory=list)
    """Findings that now wait for a model's second opinion."""
    awaits_policies: bool = False
    caller_turn: bool = False
    report_changed: bool = False
    has_ended: bool = False
    """This event ended the call."""


@dataclass(slots=True, frozen=True)
class Awaiting:
    proposal: Proposal
    directive: Directive


class Decisions:
    __slots__ = ("_call", "_queue", "_told", "awaiting", "concerns", "steers")

    def __init__(self, call: CallState) -> None:
        self.steers = Steers()
        self.concerns = Concerns()
        self.awaiting: Awaiting | None = None
        self._call = call
        self._queue: deque[Proposal] = deque()
        self._told: list[Record] = []

    def decide(self, proposals: list[Proposal], step: Step) -> None:
        """Weigh one event's proposals, the gravest first."""
        self._queue.extend(sorted(proposals, key=_gravity, reverse=True))
        while self._queue and self.awaiting is None and not self._call.judgment.is_stored:
            proposal = self._queue.popleft()
            assert proposal.candidate is not None
            self._weigh(proposal, proposal.candidate, self._call.setup.has_transform, step)

    def recall(self, records: Sequence[Record], is_settled: bool) -> None:
        """Take stored records as the decisions on what is queued. The gate is not asked again.

        `is_settled`: no transform's answer follows, so what is still queued was never decided.
        """
        call = self._call
        for record in records:
            proposal = self._proposal_of(record)
            proposal.record_id, proposal.candidate = record.id, record.candidate
            if record.directive and record.candidate and record.source in ("reflex", "model"):
                language, cite = record.belief.language, partial(_as_cited, record)
                enforced = enforce(record.candidate, call.setup.contract, language, cite)
                proposal.wording = _wording(enforced.packet)
            self._enter(proposal, record)
        if is_settled:
            self._queue.clear()

    def _proposal_of(self, record: Record) -> Proposal:
        def likeness(proposal: Proposal) -> tuple[bool, bool]:
            return proposal.candidate == record.candidate, proposal.record_id == record.id

        kind = record.source, record.findings
        if alike := [each for each in self._queue if (each.source, list(each.findings)) == kind]:
            self._queue.remove(proposal := max(alike, key=likeness))
            return proposal
        return Proposal(record.source, record.trigger, None, record.evidence, record.findings)

    def transformed(self, result: TransformResult | None, step: Step) -> None:
        """Go on with the transform's answer. A replay may have none, and takes it as unchanged."""
        assert self.awaiting is not None
        proposal, given = self.awaiting.proposal, self.awaiting.directive
        self.awaiting = None
        if result is None:
            proposal.changes.append("transform: no recorded result, taken as unchanged")
            self._weigh(proposal, Candidate(**given.model_dump()), False, step)
        elif result.error is not None:
            self.refuse(proposal, ("transform_failed", result.error), step)
        elif result.candidate is None:
            self.refuse(proposal, ("transform_suppressed", "the transform returned None"), step)
        else:
            if result.candidate.model_dump() != given.model_dump():
                proposal.changes.append("transform: changed the packet")
            self._weigh(proposal, result.candidate, False, step)
        self.decide([], step)

    def refuse(self, proposal: Proposal, refused: Refused, step: Step) -> None:
        if self._call.judgment.is_stored:
            return
        reason, detail = refused
        escalated = reason == "duplicate" and self.steers.given_up_on(proposal) and proposal.is_news
        self._record(
            proposal, step, outcome="suppressed", reason=reason, detail=detail, escalated=escalated
        )

    def raised_by(self, event_id: str) -> list[Record]:
        """The latest steers and alerts that this event led to."""
        return [record for record in self._told if record.trigger == event_id]

    def threshold(self, finding: str | None) -> float:
        contract = self._call.setup.contract
        own = contract.reflex(finding).threshold if finding else None
        return contract.confidence_threshold if own is None else own

    def _weigh(self, proposal: Proposal, candidate: Candidate, transform: bool, step: Step) -> None:
        call, contract = self._call, self._call.setup.contract
        enforced = enforce(candidate, contract, call.belief.language, Grounds(call).cite)
        is_first_pass = proposal.wording is None and proposal.source in ("reflex", "model")
        if is_first_pass:
            proposal.wording = _wording(enforced.packet)
        moment = self._moment(proposal, enforced.packet, self._too_long(proposal, candidate))
        refused = gate(enforced.packet, contract, moment)
        if refused is None and is_first_pass:
            say_again(enforced, contract, len(self.steers.told_before(proposal)) + 1)
        if refused is None and not transform:
            is_reflex = proposal.source == "reflex"
            add_standing(enforced, contract, self._carried(proposal), own_first=is_reflex)
        proposal.changes += enforced.changes
        if refused is not None:
            self.refuse(proposal, refused, step)
        elif transform:
            self.awaiting = Awaiting(proposal, _directive(enforced))
        else:
            self._accept(proposal, enforced, step)

    def _too_long(self, proposal: Proposal, candidate: Candidate) -> str:
        """A person's words go out whole or not at all: the end may hold the "not"."""
        limit = self._call.setup.contract.tactical_directive.max_chars
        length = len(one_line(candidate.tactical_directive)) if proposal.source == "human" else 0
        return f"it has {length} characters, and the limit is {limit}" if length > limit else ""

    def _moment(self, proposal: Proposal, packet: Candidate, too_long: str) -> Moment:
        call, steers = self._call, self.steers
        duplicate, outranked = steers.repeats(proposal, packet), steers.outranks(proposal)
        if not duplicate and proposal.finding and steers.given_up_on(proposal):
            duplicate = "a warning and a correction were both ignored"
        last = steers.last
        are_reflexes = last and last.proposal.source == proposal.source == "reflex"
        if last and are_reflexes and last.record.trigger == proposal.trigger:
            outranked = f"this event already has a steer, {last.record.id}"
        return Moment(
            threshold=self.threshold(proposal.finding.name if proposal.finding else None),
            only_alerts=proposal.only_alerts,
            too_long=too_long,
            stale="the call has ended" if call.ended else proposal.stale,
            duplicate=duplicate,
            outranked=outranked,
            paused=steers.paused and proposal.source != "human",
            steers=len(steers),
            since_last_steer=round(call.now - last.record.ts, 6) if last else None,
            pre_empts=steers.pre_empted_by(proposal),
            is_essential=proposal.is_essential,
        )

    def _carried(self, proposal: Proposal) -> list[str]:
        """Rules in force, and those of this event's grave findings that get no steer."""
        essential, grave = list[str](), list[str]()
        for other in filter(self._may_ride, self._queue):
            if other.finding and other.is_essential:
                essential += [other.finding.tactical, *other.finding.guardrails]
            elif other.finding and other.rank >= Rank.TRUTH:
                grave += other.finding.guardrails
        return essential + self.steers.in_force(proposal) + grave

    def _accept(self, proposal: Proposal, enforced: Enforced, step: Step) -> None:
        setup, directive = self._call.setup, _directive(enforced)
        delivery: DeliveryStatus = "shadow" if setup.mode == "shadow" else "pending"
        cited = [event_id for ids in enforced.citations.values() for event_id in ids]
        proposal.evidence = list(dict.fromkeys(proposal.evidence + cited))
        self._record(
            proposal,
            step,
            outcome="accepted",
            directive=directive,
            citations=enforced.citations,
            delivery=delivery if setup.can_steer else "unsupported",
        )

    def _may_ride(self, proposal: Proposal) -> bool:
        return self._is_sure(proposal) and not proposal.only_alerts

    def _is_sure(self, proposal: Proposal) -> bool:
        confidence = proposal.candidate.confidence if proposal.candidate else None
        name = proposal.findings[0] if proposal.findings else None
        own = self._call.setup.contract.reflex(name).threshold if name else None
        # The contract's threshold is about directives, so raising it silences no alert.
        floor = min(SURE, self.threshold(None)) if own is None else own
        return confidence is not None and is_probability(confidence) and confidence >= floor

    def _record(self, proposal: Proposal, step: Step, **decision: Any) -> None:
        call, sure = self._call, self._is_sure(proposal)
        record = Record(
            id=proposal.record_id,
            call_id=call.call_id,
            ts=call.now,
            trigger=proposal.trigger,
            evidence=proposal.evidence,
            source=proposal.source,
            findings=list(proposal.findings),
            rule=(proposal.finding.rule or None) if proposal.finding else None,
            second_opinion=proposal.second_opinion,
            candidate=proposal.candidate,
            belief=call.belief,
            changes=list(dict.fromkeys(proposal.changes)),
            alert=bool(proposal.findings) and sure and proposal.is_news,
            lifts=proposal.lifted_record,
            contract_hash=call.setup.contract.hash,
            model=proposal.model,
            **decision,
        )
        step.records.append(record)
        step.report_changed = True
        if proposal.finding and not sure:
            step.doubts.append(record)
        self._enter(proposal, record)

    def _enter(self, proposal: Proposal, record: Record) -> None:
        """All that a decision changes, whether it is new or comes from the log."""
        for model in filter(None, (record, record.belief, record.candidate, record.directive)):
            object.__setattr__(model, "__pydantic_fields_set__", _all_fields(type(model)))
        if record.alert or record.directive:
            self._told = [*self._told[1 - _TOLD_KEPT :], record]
        if record.alert:
            self.concerns.raise_(proposal, record, self._call.seq)
        if record.directive:
            self.steers.accept(proposal, record, record.directive, self._call.seq)
            for other in self._queue:
                if other.is_essential and self._may_ride(other):
                    self.steers.prohibit(other)


@cache
def _all_fields(kind: type[BaseModel]) -> set[str]:
    """One set for all instances. A set of its own would be half of a record's memory."""
    return set(kind.model_fields)


def _gravity(proposal: Proposal) -> tuple[bool, Rank, bool, float]:
    finding, first = proposal.finding, proposal.is_essential or proposal.rank == Rank.SAFETY
    if finding is None:
        return first, proposal.rank, False, 1.0
    # What the agent has just said needs correcting before what a tool has done needs a warning.
    return first, proposal.rank, not finding.name.startswith("tool_"), finding.confidence


def _as_cited(record: Record, fact: str) -> list[str] | None:
    return next((ids for kept, ids in record.citations.items() if fact.startswith(kept)), None)


def _wording(packet: Candidate) -> int:
    parts = packet.empathy_directive, packet.tactical_directive, *packet.guardrails
    # The same in every process, since it is stored in a checkpoint.
    return zlib.crc32("\0".join((*parts, *packet.surface_facts)).encode(errors="replace"))


def _directive(enforced: Enforced) -> Directive:
    return Directive(**{**dict(enforced.packet), "confidence": float(enforced.packet.confidence)})
