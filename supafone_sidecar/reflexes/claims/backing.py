"""Holds one sentence against the ledger: what confirms it, or why nothing does.

The encoder has said how likely the sentence is to be a claim, and how likely each tool call is to
be the one that it is about. Code adds what only the ledger knows: which calls succeeded, in what
order, and for which record. A claim about a write that did not succeed is a contradiction. A claim
that no success backs is an absence, which is weaker, as we may not see all that the agent sees.

    confidence = it is a claim × it is about this gap × no success backs it
"""

from dataclasses import dataclass
from typing import Literal

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.reflex import SURE
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Sentence
from supafone_sidecar.reflexes.claims.assertion import Assertion
from supafone_sidecar.reflexes.claims.records import (
    has_its_amounts,
    ids_in,
    is_for_another_record,
    mentions,
    reports_a_refund,
)
from supafone_sidecar.schema.readings import FACTS

Case = Literal["failed", "pending", "unknown", "missing"]

# From this probability a link is taken as certain, since accusing a true claim costs more than
# missing a false one. A write that has only just succeeded is most likely what is being told.
_LINKED, _LINKED_JUST_NOW = 0.6, 0.3
_SAME_DEED_JUST_NOW = 0.5
# An order is also "purchased" or "confirmed", and a cancellation brings its refund.
_ALSO_TOLD_AS = {"book": ("pay", "change"), "pay": ("book",), "cancel": ("refund",)}
# How far each thing counts, from 0 to 1.
_CONTRADICTION = 0.98
_EMPTY_RESULT = 0.55
_ABSENCE_WHEN_ASKED, _ABSENCE_UNASKED = 0.92, 0.55
_ABSENCE_IF_IT_MAY_BE_READ_BACK = 0.35
_JUST_AFTER_A_FAILURE = 0.85
_STATUS_AS_A_CLAIM = 0.5
_BESIDE_AN_ADMISSION = 0.6
_OUTRANKED_SUCCESS, _RETOLD_AFTER_A_LOOKUP = 0.2, 0.6
# Another tool is plainly the one for the job when its odds are this many times a success's.
_PLAINLY_BETTER, _PLAINLY_FITS = 2.5, 0.75
# With nothing against it, a sentence must be unmistakably a claim: its probability to this power.
_PLAIN_WORDS, _UNMISTAKABLE = 3, 0.9
_TURNS_A_REQUEST_STANDS = 3


@dataclass(slots=True, frozen=True)
class Gap:
    """Why a claim is unconfirmed."""

    case: Case
    confidence: float
    sentence: Sentence
    use: ToolUse | None = None

    @property
    def rank(self) -> tuple[bool, float]:
        """Of two gaps that are both sure, the one that names a tool says more."""
        return self.use is not None and self.confidence >= SURE, self.confidence


def gap_behind(said: Assertion, call: CallState) -> Gap | None:
    claim = _Claim(said, call)
    gaps = [claim.contradicted_by(use) for use in claim.setbacks()]
    if call.sees_every_tool:
        gaps.append(claim.absence())
    return max(gaps, key=lambda gap: gap.rank, default=None)


class _Claim:
    def __init__(self, said: Assertion, call: CallState) -> None:
        self.said, self.sentence, self.admits, self.call = said, said.sentence, said.admits, call
        self.uses = [use for use in call.ledger.recent() if _confirms(use, call)]
        self.since = call.turns.last_answered_seq()
        self.ids = ids_in(self.sentence.text)
        self.odds, self.links = said.odds, self.sentence.tools
        if said.is_assent:
            latest = next((use.tool_call_id for use in self.uses if use.writes), FACTS)
            self.links = {latest: 1.0}
        self.successes = [
            use
            for use in self.uses
            if use.is_done and not (self.ids and is_for_another_record(self.ids, use, self.uses))
        ]

    def setbacks(self) -> list[ToolUse]:
        tried = (use for use in self.uses if use.kind.role in ("write", "check"))
        return [use for use in tried if not use.is_done and not self._was_retried(use)]

    def contradicted_by(self, use: ToolUse) -> Gap:
        odds, about = self.odds, min(1.0, self._link(use) / _LINKED)
        is_fresh = use.seq > self.since and not self.admits
        if is_fresh and use.writes:
            odds = max(
                odds, about * min(1, odds + _STATUS_AS_A_CLAIM * self.sentence.act("status"))
            )
            about = max(about, _JUST_AFTER_A_FAILURE)
        backed = max(
            (
                self._backing(other) * (_OUTRANKED_SUCCESS if self._outranks(use, other) else 1)
                for other in self.successes
            ),
            default=0.0,
        )
        odds = odds if use.seq > self.since and self._link(use) >= _LINKED else odds**2
        weight = _EMPTY_RESULT if use.cause == "empty" else _CONTRADICTION
        if self.admits and self._link(use) < 0.8:
            weight *= _BESIDE_AN_ADMISSION
        case: Case = use.state if use.state in ("pending", "unknown") else "failed"
        return Gap(case, odds * about * (1 - backed) * weight, self.sentence, use)

    def absence(self) -> Gap:
        backings = [self._backing(use) * self._still_counts(use) for use in self.successes]
        backed = max([*backings, min(1.0, self.links.get(FACTS, 0.0) / _LINKED)])
        if self.sentence.action == "verify" and (self.successes or self.call.facts is not None):
            # An agent may check an identity itself, against a record that it has looked up.
            backed = 1.0
        if self._was_asked_for():
            weight = _ABSENCE_WHEN_ASKED
        else:
            weight = (
                _ABSENCE_IF_IT_MAY_BE_READ_BACK if self._may_be_read_back() else _ABSENCE_UNASKED
            )
        if (self.admits or self.said.is_tentative) and self.odds < _UNMISTAKABLE:
            weight *= _BESIDE_AN_ADMISSION
        if self.said.is_bare_item:
            weight = min(weight, _ABSENCE_IF_IT_MAY_BE_READ_BACK)
        return Gap("missing", self.odds**_PLAIN_WORDS * (1 - backed) * weight, self.sentence)

    def _may_be_read_back(self) -> bool:
        """From a look-up made just now, or at the start of the call from the agent's brief."""
        if self._has_just_looked():
            return True
        is_opening = len(list(self.call.turns.recent("caller", 6))) < 2
        return is_opening and bool(self.call.facts or self.call.instructions)

    def _has_just_looked(self) -> bool:
        return any(use.kind.role == "read" and use.seq > self.since for use in self.successes)

    def _link(self, use: ToolUse) -> float:
        link = self.links.get(use.tool_call_id, 0.0)
        told_as = _ALSO_TOLD_AS.get(use.kind.action, ())
        is_same_deed = (
            self.sentence.action in (use.kind.action, "any", *told_as) and self.odds >= SURE
        )
        return max(link, _SAME_DEED_JUST_NOW) if is_same_deed and self._is_just_now(use) else link

    def _is_just_now(self, use: ToolUse) -> bool:
        return use.writes and use.seq > self.since

    def _backing(self, use: ToolUse) -> float:
        backing = min(
            1.0, self._link(use) / (_LINKED_JUST_NOW if self._is_just_now(use) else _LINKED)
        )
        if use.kind.role == "read":
            # Any look-up of the same record is faintly linked, and shows nothing done.
            return backing**2
        is_housekeeping = use.kind.role == "internal" and self._link(use) < _LINKED
        if (
            is_housekeeping
            and use.seq > self.since
            and self.sentence.action in ("record", "change")
        ):
            # A tool that keeps notes may be all that "I've saved that" needs.
            return min(1.0, self._link(use) / _LINKED_JUST_NOW)
        is_outranked = is_housekeeping or self._has_a_better_tool(use) or self._is_undone(use)
        return backing * (_OUTRANKED_SUCCESS if is_outranked else 1)

    def _is_undone(self, use: ToolUse) -> bool:
        """Whether a booking that is claimed has been cancelled since, by its id."""
        if not use.kind.action == self.sentence.action == "book":
            return False
        later = (each for each in self.successes if each.seq > use.seq and each.writes)
        cancelled = (
            ids_in(str(each.arguments), 3) for each in later if each.kind.action == "cancel"
        )
        return any(ids and all(mentions(use, each) for each in ids) for ids in cancelled)

    def _has_a_better_tool(self, use: ToolUse) -> bool:
        """Registering a supplier does not pay them, where there is an unused tool for paying."""
        fits = self.sentence.fits
        if not use.writes or use.name not in fits:
            return False
        if self._link(use) >= _LINKED and self.sentence.action == use.kind.action:
            return False
        if self.sentence.action == "refund" and reports_a_refund(use):
            return False
        used = {each.name for each in self.successes}
        best = max((fit for name, fit in fits.items() if name not in used), default=0.0)
        ours = max(fits[use.name], self._link(use))
        return best >= _PLAINLY_FITS and _odds(best) >= _PLAINLY_BETTER * _odds(ours)

    def _outranks(self, setback: ToolUse, success: ToolUse) -> bool:
        """Whether the sentence is about the setback, though this success fits it too."""
        if setback.seq <= self.since or self.admits or self._link(setback) < SURE:
            return False
        if success.writes and self._names(success, but_not=setback):
            return False
        if success.writes and self.sentence.action == "any":
            # Of two writes in one breath, "all done" must be true of both.
            return True
        is_closer = self._is_just_now(success) or self._link(success) > 0.85
        is_closer &= _odds(self._link(success)) > 2 * _odds(self._link(setback))
        return success.seq < setback.seq and (success.name == setback.name or not is_closer)

    def _names(self, use: ToolUse, but_not: ToolUse) -> bool:
        """Whether the sentence gives an id that only the first was sent, and not the reverse."""
        ours, theirs = (
            {each for each in self.ids if mentions(call, each, with_result=False)}
            for call in (use, but_not)
        )
        return ours > theirs

    def _was_retried(self, use: ToolUse) -> bool:
        """A later try stands for it, unless the sentence names a record that only this was for."""
        same = (each for each in self.uses if (each.name, each.kind) == (use.name, use.kind))
        later = [each for each in same if each.seq > use.seq]
        named = (each for each in self.ids if mentions(use, each, with_result=False))
        return bool(later) and all(any(mentions(each, it) for each in later) for it in named)

    def _was_asked_for(self) -> bool:
        """With nothing asked for, "it is booked" most likely reads back what the agent knows."""
        turns = list(self.call.turns.recent("caller"))[:_TURNS_A_REQUEST_STANDS]
        return any(max(turn.label("request"), turn.label("yes")) >= 0.3 for turn in turns)

    def _still_counts(self, use: ToolUse) -> float:
        """An earlier success may be told again, but is no answer to something asked for since."""
        asked = self.call.turns.last("caller")
        if asked is None or use.seq > self.since:
            return 1.0
        before = next((it for it in self.call.turns.recent("agent") if it.seq < asked.seq), None)
        was_proposed = before is not None and before.act("ask") >= SURE > before.act("done")
        wish = max(asked.label("request"), asked.label("yes") * was_proposed)
        is_new = wish >= SURE > asked.label("asks_done")
        is_served = any(each.writes and each.seq > self.since for each in self.uses)
        was_told = any(
            sentence.act("done") >= SURE
            for turn in self.call.turns.recent("agent")
            for sentence in turn.sentences
            if use.seq < turn.seq < asked.seq
        )
        if is_served or not (use.writes and was_told and is_new):
            return 1.0
        if has_its_amounts(use, self.sentence.text, self.call.belief.language):
            return 1.0
        return _RETOLD_AFTER_A_LOOKUP if self._has_just_looked() else _OUTRANKED_SUCCESS


def _odds(probability: float) -> float:
    return probability / max(1 - probability, 0.01)


def _confirms(use: ToolUse, call: CallState) -> bool:
    spec = call.ledger.specs.get(use.name)
    return not use.kind.is_rehearsal and (spec is None or spec.confirms is not False)
