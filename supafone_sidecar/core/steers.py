"""A call's steers: the one that is live, the prohibitions in force, and what came of them.

A steer is live from its acceptance until the end of the first agent turn that could have heeded
it. That turn decides its effect. A prohibition outlives its steer until its topic is lifted.
A whisper takes the live steer's place, but the agent has read both, so its next turn judges both.
"""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

from supafone_sidecar.core.proposal import Proposal
from supafone_sidecar.core.reflex import Rank
from supafone_sidecar.core.render import is_echo, leaks
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.schema.directive import Candidate, Directive
from supafone_sidecar.schema.record import DeliveryStatus, Effect, Record

# A warning and one correction. After that the application is told instead.
_STRIKES = 2
_PROHIBITIONS_KEPT = 32
_LIVE_SECONDS = 60.0
_ARRIVED: tuple[DeliveryStatus, ...] = ("sent", "acknowledged")
_LOST: tuple[DeliveryStatus, ...] = ("failed", "expired")
_MAY_FOLLOW: dict[DeliveryStatus | None, tuple[DeliveryStatus, ...]] = {
    "pending": ("sent", "acknowledged", "failed", "expired", "unsupported", "shadow"),
    "sent": ("acknowledged", "failed"),
    "failed": _ARRIVED,
    "expired": _ARRIVED,
}


@dataclass(slots=True)
class Accepted:
    proposal: Proposal
    record: Record
    directive: Directive
    since_seq: int
    """Only an agent turn that began after this event can have heeded it."""
    is_deferred: bool = False
    """Its link is waiting for a safe moment, so no turn can judge it yet."""


class Steers:
    __slots__ = ("_by_record", "_displaced", "_strikes", "last", "live", "paused", "prohibitions")

    def __init__(self) -> None:
        self.live: Accepted | None = None
        self.last: Accepted | None = None
        self.prohibitions: dict[str, Accepted] = {}
        self.paused = False
        self._by_record: dict[str, Accepted] = {}
        self._displaced: Accepted | None = None
        self._strikes: Counter[str] = Counter()

    def __len__(self) -> int:
        return len(self._by_record)

    def accept(self, proposal: Proposal, record: Record, directive: Directive, seq: int) -> None:
        if not proposal.is_whisper:
            self._displaced = None
        elif self.live and not self.live.proposal.is_whisper:
            self._displaced = self.live
        self.live = self.last = self._by_record[record.id] = Accepted(
            proposal, record, directive, seq
        )
        self.prohibit(proposal)

    def prohibit(self, proposal: Proposal) -> None:
        """Put the proposal's prohibition, if it has one, in force. The live steer carried it."""
        if self.live and proposal.finding and proposal.finding.holds:
            is_own = self.live.proposal is proposal
            self.prohibitions[proposal.topic] = (
                self.live if is_own else replace(self.live, proposal=proposal)
            )
            if len(self.prohibitions) > _PROHIBITIONS_KEPT:
                del self.prohibitions[next(iter(self.prohibitions))]

    def lift(self, topic: str) -> Accepted | None:
        """End a prohibition. Returns the steer that set it, if one did."""
        self._strikes.pop(topic, None)
        if self.live and self.live.proposal.topic == topic:
            self.live = None
        if self._displaced and self._displaced.proposal.topic == topic:
            self._displaced = None
        return self.prohibitions.pop(topic, None)

    def in_force(self, proposal: Proposal | None = None) -> list[str]:
        """The rules that a new steer must carry, since it takes the live one's place."""
        steers = [*self.prohibitions.values()][::-1]
        rules: list[str] = []
        live = self.live
        if proposal and live and _is_grave(live.proposal):
            steers.insert(0, live)
            is_owed = live.proposal.is_essential and live.proposal.topic != proposal.topic
            if is_owed or live.proposal.rank > proposal.rank:
                rules.append(live.directive.tactical_directive)
        for steer in steers:
            finding = steer.proposal.finding
            if finding and not (proposal and steer.proposal.topic == proposal.topic):
                rules += finding.guardrails
        return rules

    def repeats(self, proposal: Proposal, packet: Candidate) -> str:
        """Why the candidate is a duplicate, or an empty string."""
        if proposal.source == "human":
            live = self.live
            has_arrived = live and live.record.delivery in _ARRIVED and _same_text(packet, live)
            return f"repeats the text of {live.record.id}" if live and has_arrived else ""
        for steer in filter(None, (self.live, *self.prohibitions.values())):
            if proposal.key and proposal.key == steer.proposal.key:
                return f"repeats {steer.record.id} on the same evidence"
            is_new_fault = proposal.finding is not None and proposal.pre_empts
            is_live = steer is self.live and steer.record.delivery not in _LOST
            if is_live and not is_new_fault and _same_text(packet, steer):
                return f"repeats the text of {steer.record.id}"
        told = [] if proposal.bears_repeating else self.told_before(proposal)
        return f"repeats the text of {told[-1].id}" if told else ""

    def told_before(self, proposal: Proposal) -> list[Record]:
        """The earlier steers in the same words, but for those that never reached the agent."""
        return [
            steer.record
            for steer in (self._by_record.values() if proposal.wording is not None else ())
            if steer.proposal.wording == proposal.wording and steer.record.delivery not in _LOST
        ]

    def given_up_on(self, proposal: Proposal) -> bool:
        return self._strikes[proposal.topic] >= _STRIKES

    def try_again(self, topic: str) -> None:
        self._strikes.pop(topic, None)

    def pre_empted_by(self, proposal: Proposal) -> bool:
        """A model waits its turn, unless it is the first to notice something essential."""
        if proposal.pre_empts or not proposal.is_essential:
            return proposal.pre_empts
        return self.last is None or set(proposal.findings).isdisjoint(self.last.record.findings)

    def outranks(self, proposal: Proposal) -> str:
        live = self.live
        if live and _is_grave(live.proposal) and not self.pre_empted_by(proposal):
            return f"the agent has yet to act on {live.record.id}, which matters more"
        return ""

    def is_echo(self, text: str) -> bool:
        return any(is_echo(text, steer.directive) for steer in self._by_record.values())

    def report_delivery(
        self, record_id: str, status: DeliveryStatus, detail: str | None, seq: int
    ) -> Record | None:
        steer = self._by_record.get(record_id)
        if steer is not None and steer.record.delivery == "pending":
            was_deferred, steer.is_deferred = steer.is_deferred, status == "pending"
            steer.since_seq = seq if was_deferred else steer.since_seq
        if steer is None or status not in _MAY_FOLLOW.get(steer.record.delivery, ()):
            return None
        if status in _ARRIVED and steer.record.delivery not in _ARRIVED:
            steer.since_seq = seq
        steer.record.delivery, steer.record.delivery_detail = status, detail
        return steer.record

    def judge(self, turn: Turn, topics: set[str], call: CallState) -> list[Record]:
        """Judge by an agent turn. Returns the records that this has changed."""
        judged = []
        if (steer := self._displaced) and _can_judge(steer, turn, topics):
            self._displaced = None
            judged.append(self._judge(steer, "effect_before_whisper", turn, topics, call))
        if (steer := self.live) and _can_judge(steer, turn, topics):
            self.live = None
            judged.append(self._judge(steer, "effect", turn, topics, call))
        return [record for record in judged if record]

    def _judge(
        self, steer: Accepted, question: str, turn: Turn, topics: set[str], call: CallState
    ) -> Record | None:
        delivery, ask = steer.record.delivery, partial(_effect, steer, turn, topics, call)
        effect: Effect = call.judgment.answer(question, ask, "unknown")
        if effect == "followed":
            self.try_again(steer.proposal.topic)
        elif steer.proposal.topic in topics and delivery in ("pending", *_ARRIVED):
            self._strikes[steer.proposal.topic] += 1
        if effect == "unknown" or delivery not in _ARRIVED:
            return None
        steer.record.effect = effect
        return steer.record

    def expire(self, now: float) -> None:
        if self.live and now - self.live.record.ts > _LIVE_SECONDS:
            self.live = None
        if self._displaced and now - self._displaced.record.ts > _LIVE_SECONDS:
            self._displaced = None


def _can_judge(steer: Accepted, turn: Turn, topics: set[str]) -> bool:
    finding = steer.proposal.finding
    # The hold's "I haven't completed that yet" is not the agent's answer: it has still to act.
    if finding and finding.is_absence and finding.safe_line and finding.safe_line in turn.text:
        return False
    is_later = not steer.is_deferred and turn.seq > steer.since_seq
    return is_later and (turn.final or steer.proposal.topic in topics)


def _is_grave(proposal: Proposal) -> bool:
    return proposal.rank >= Rank.TRUTH or bool(proposal.findings and proposal.is_essential)


def _effect(steer: Accepted, turn: Turn, topics: set[str], call: CallState) -> Effect:
    proposal = steer.proposal
    if leaks(turn.text, steer.directive, is_message=proposal.is_whisper):
        return "leaked"
    if proposal.topic in topics:
        return "ignored"
    if proposal.reflex is None or proposal.finding is None or proposal.lifts:
        return "unknown"
    followed = proposal.reflex.followed(proposal.finding, turn, call)
    return "unknown" if followed is None else "followed" if followed else "ignored"


def _same_text(packet: Candidate, steer: Accepted) -> bool:
    live = steer.directive
    return (
        packet.empathy_directive == live.empathy_directive
        and packet.tactical_directive == live.tactical_directive
        and set(packet.guardrails) <= set(live.guardrails)
        and set(packet.surface_facts) <= set(live.surface_facts)
    )
