"""What was found on a call, and which of it is still not put right."""

from collections import Counter

from supafone_sidecar.core.proposal import Proposal
from supafone_sidecar.core.reflex import Rank
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.schema.findings import NEEDS_A_PERSON
from supafone_sidecar.schema.record import Record, Unresolved

# Only the newest concerns are weighed against each turn; older ones simply stay open.
_WEIGHED = 16
# Past this many, the oldest of each finding stands for the rest, and stays open.
_KEPT = 64
_WAITING_OF_A_KIND = 8
# A model's finding has no rank. These stay open as a reflex's would.
_UNTRUE = frozenset({"unverified_claim", "value_mismatch", "ungrounded_fact", "rule_broken"})


class Concerns:
    __slots__ = ("_never_closed", "_open", "broken", "counts", "needs_person", "waiting")

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.broken: dict[str, list[str]] = {}
        """The first records of each rule that was broken aloud, by topic."""
        self.needs_person = False
        self.waiting: list[Unresolved] = []
        self._never_closed: dict[str, str] = {}
        self._open: dict[tuple[str, str], tuple[Proposal, int]] = {}

    def raise_(self, proposal: Proposal, record: Record, seq: int) -> None:
        self.counts.update(record.findings)
        for name in record.findings:
            if record.escalated or name in NEEDS_A_PERSON:
                self.needs_person = True
                alike = [each for each in self.waiting if each.finding == name]
                if len(alike) >= _WAITING_OF_A_KIND:
                    self.waiting.remove(alike[-1])
                self.waiting.append(Unresolved(finding=name, record_id=record.id))
        for name in () if proposal.unspoken else record.findings:
            if name == "rule_broken" and len(self.broken.get(proposal.topic, ())) < _WEIGHED:
                self.broken.setdefault(proposal.topic, []).append(record.id)
            is_untrue = name in _UNTRUE if proposal.finding is None else name == "unverified_claim"
            if proposal.rank >= Rank.TRUTH or name in NEEDS_A_PERSON or is_untrue:
                self._open[name, proposal.topic] = proposal, seq
        while len(self._open) > _KEPT:
            key = next(iter(self._open))
            self._never_closed.setdefault(key[0], self._open.pop(key)[0].record_id)

    def hand_over(self) -> None:
        """A transfer has succeeded, so a person has the call."""
        self.waiting = []
        self._open = {key: it for key, it in self._open.items() if key[0] != "human_requested"}

    def lift(self, topic: str) -> None:
        for key in [key for key in self._open if key[1] == topic]:
            del self._open[key]

    def weigh(self, turn: Turn, topics: set[str], call: CallState) -> bool:
        """Close whatever this final agent turn put right. Returns whether it closed any."""
        before = len(self._open)
        for key, (proposal, seq) in list(self._open.items())[-_WEIGHED:]:
            can_answer = turn.seq > seq and proposal.topic not in topics
            if can_answer and _is_put_right(proposal, turn, call):
                del self._open[key]
        return len(self._open) < before

    def keep_only(self, record_ids: set[str]) -> None:
        self._open = {key: it for key, it in self._open.items() if it[0].record_id in record_ids}

    def unresolved(self) -> list[Unresolved]:
        still_open = ((name, proposal.record_id) for (name, _), (proposal, _) in self._open.items())
        return [
            Unresolved(finding=name, record_id=record_id)
            for name, record_id in (*self._never_closed.items(), *still_open)
        ]


def _is_put_right(proposal: Proposal, turn: Turn, call: CallState) -> bool:
    reflex, finding = proposal.reflex, proposal.finding
    if reflex is None or finding is None:
        # No reflex can test a model's finding, so only taking the words back ends it.
        is_about_words = _UNTRUE.issuperset(proposal.findings)
        return call.judgment.answer(
            proposal.record_id, lambda: is_about_words and turn.admits_fault, False
        )
    return call.judgment.answer(
        proposal.record_id, lambda: bool(reflex.followed(finding, turn, call)), False
    )
