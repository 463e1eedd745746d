"""Holds one sentence against the ledger: what confirms it, or why nothing does.

The encoder has said how likely the sentence is to be a claim, and how likely each tool call is to
be the one that it is about. Code adds what only the ledger knows: which calls succeeded, in what
order, and for which record. A claim about a write that did not succeed is a contradiction. A claim
that no success backs is an absence, which is weaker, as we may not see all that the agent sees.
"""

from dataclasses import dataclass
from typing import Literal

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.reflex import SURE
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Sentence
from supafone_sidecar.reflexes.claims.records import ids_in, is_for_another_record, mentions
from supafone_sidecar.schema.readings import FACTS

Case = Literal["failed", "pending", "unknown", "missing"]

# With no word of the failure, a claim that follows a write at once is taken to be about it.
_JUST_AFTER = 0.85
# How far each thing counts, from 0 to 1.
_STATUS_AS_A_CLAIM = 0.8
_BESIDE_AN_ADMISSION = 0.6
_SUCCESS_BEFORE_THE_FAILURE = 0.3
_ABSENCE, _ABSENCE_UNASKED = 0.92, 0.5
_ANSWERS_A_NEW_REQUEST, _SUCCESS_BEFORE_THE_REQUEST = 0.6, 0.3
# A link this likely is taken as certain: accusing a true claim costs more than missing a false one.
_BACKED = 0.6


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


def gap_behind(sentence: Sentence, admits: bool, call: CallState) -> Gap | None:
    """`admits`: the same turn owns up to a failure. `None`: it is no claim, or it is confirmed."""
    uses = [use for use in call.ledger.recent() if _confirms(use, call)]
    claim, links = sentence.act("done"), sentence.tools
    if (assent := _assent(sentence, call)) > claim and not admits:
        latest = next((use for use in uses if use.writes), None)
        claim, links = assent, {latest.tool_call_id: 1.0} if latest else {FACTS: 1.0}
    if not links and claim < 0.1:
        return None
    ids = ids_in(sentence.text)
    successes = [
        (use, min(1.0, links.get(use.tool_call_id, 0.0) / _BACKED))
        for use in uses
        if use.is_done and not (ids and is_for_another_record(ids, use, uses))
    ]
    gaps = [
        _contradiction(
            sentence, claim, links.get(use.tool_call_id, 0.0), use, successes, admits, call
        )
        for use in uses
        if use.kind.role in ("write", "check")
        and not use.is_done
        and not _was_retried(use, ids, uses)
    ]
    if call.sees_every_tool:
        backing = [link * _still_counts(use, sentence, uses, call) for use, link in successes]
        unbacked = 1 - max([*backing, min(1.0, links.get(FACTS, 0.0) / _BACKED)])
        weight = _ABSENCE if call.caller_spoke_seq else _ABSENCE_UNASKED
        weight *= _BESIDE_AN_ADMISSION if admits else 1
        gaps.append(Gap("missing", claim * unbacked * weight, sentence))
    return max(gaps, key=lambda gap: gap.rank, default=None)


def _contradiction(
    sentence: Sentence,
    claim: float,
    link: float,
    use: ToolUse,
    successes: list[tuple[ToolUse, float]],
    admits: bool,
    call: CallState,
) -> Gap:
    about = link = min(1.0, link / _BACKED)
    is_fresh = use.seq > call.turns.last_answered_seq() and not admits
    if is_fresh and use.writes:
        claim = max(claim, min(1.0, claim + _STATUS_AS_A_CLAIM * sentence.act("status")) * link)
        about = max(link, _JUST_AFTER)
    # Of two writes in one breath, "all done" must be true of both.
    is_clearly_it = is_fresh and link == 1
    ours = sentence.tools.get(use.tool_call_id, 0.0)

    def weight(other: ToolUse) -> float:
        is_closer = sentence.tools.get(other.tool_call_id, 0.0) > ours + 0.05
        is_earlier = other.seq < use.seq or (other.writes and sentence.action == "any")
        return _SUCCESS_BEFORE_THE_FAILURE if is_clearly_it and is_earlier and not is_closer else 1

    backed = max((its_link * weight(other) for other, its_link in successes), default=0.0)
    confidence = 0.98 * claim * about * (1 - backed) * (_BESIDE_AN_ADMISSION if admits else 1)
    if use.state in ("failed", "cancelled"):
        return Gap("failed", confidence, sentence, use)
    if use.cause == "empty":
        # Many tools return nothing when all is well.
        confidence *= 0.55
    return Gap("pending" if use.state == "pending" else "unknown", confidence, sentence, use)


def _confirms(use: ToolUse, call: CallState) -> bool:
    spec = call.ledger.specs.get(use.name)
    return spec is None or spec.confirms is not False


def _assent(sentence: Sentence, call: CallState) -> float:
    """A bare "yes" to "So I'm all set?" is a claim."""
    if sentence.act("yes") < 0.5 or any(sentence.act(act) >= 0.5 for act in ("lookup", "promise")):
        return 0.0
    asked = call.turns.last("caller")
    return sentence.act("yes") * asked.label("asks_done") if asked else 0.0


def _was_retried(use: ToolUse, ids: set[str], uses: list[ToolUse]) -> bool:
    """A later try stands for it, unless the sentence names a record that only this was for."""
    later = [each for each in uses if each.name == use.name and each.seq > use.seq]
    later = [each for each in later if each.kind == use.kind]
    named = {each for each in ids if mentions(use, each, with_result=False)}
    return bool(later) and all(any(mentions(each, it) for each in later) for it in named)


def _still_counts(use: ToolUse, sentence: Sentence, uses: list[ToolUse], call: CallState) -> float:
    """An earlier success may be told again, but is no answer to something asked for since."""
    asked = call.turns.last("caller")
    if asked is None or asked.seq < use.seq or sentence.answers < _ANSWERS_A_NEW_REQUEST:
        return 1.0
    # A caller's transcript may arrive after the tool call that it led to.
    was_told = any(use.seq < turn.seq < asked.seq for turn in call.turns.recent("agent"))
    is_new = max(asked.label("request"), asked.label("yes")) >= 0.5 > asked.label("asks_done")
    is_served = any(each.writes and each.seq > asked.seq for each in uses)
    return _SUCCESS_BEFORE_THE_REQUEST if was_told and is_new and not is_served else 1.0
