"""Hold one claim against the ledger: what confirms it, or why nothing does.

The write that a claim is about is the one that fits its deed, its thing and its ids best, and of
equals the latest. Its success confirms the claim, unless the caller has since asked for something
new. With no such write, a record that was looked up or given before the call may be read back.
"""

from dataclasses import dataclass
from typing import Literal

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.tool_outcome import is_empty
from supafone_sidecar.reflexes.claims import records
from supafone_sidecar.reflexes.claims.lexicon import is_id, split
from supafone_sidecar.reflexes.claims.matching import (
    EXACTLY,
    confirming,
    could_be_about,
    fields,
    fit,
    has_its_own_tool,
    names_another_record,
    things_of,
)
from supafone_sidecar.reflexes.claims.requests import Request, exchange_start, open_request, remark
from supafone_sidecar.reflexes.claims.spotting import Claim
from supafone_sidecar.reflexes.claims.subjects import (
    echoes,
    is_named_after,
    is_news,
    repeats_arguments,
    stems,
)

Case = Literal["failed", "pending", "unknown", "missing"]

_CANDIDATES, _PLAINLY_IMPLIED = 12, 2.5
# "It is set to 70", when 70 is what the write was to set.
_AS_ASKED = 2.8
_VOUCHES = ("confirmed", "verified")
_SYSTEMS = frozenset({"system", "tool", "records", "computer"})
# How likely it is that the ledger has been read rightly.
_PLAIN, _NEWS, _LIKELY, _UNCLEAR = 0.98, 0.9, 0.8, 0.45


@dataclass(slots=True, frozen=True)
class Gap:
    """Why a claim is unconfirmed."""

    case: Case
    prior: float
    """Log odds to add to the wording's, for how much a claim is to be expected just now."""
    certainty: float
    use: ToolUse | None = None


def gap_behind(claim: Claim, call: CallState, admits_fault: bool) -> Gap | None:
    """`None` when the claim is confirmed."""
    uses = confirming(call.ledger)
    since = exchange_start(call)
    writes = [use for use in uses if use.writes and _may_be_behind(claim, use, since)]
    use = _best(claim, writes[:_CANDIDATES], since, admits_fault)
    if use is None:
        return _with_no_write(claim, uses, call)
    if use.state != "succeeded":
        return _unsettled(claim, use, uses, call, use.seq > since, admits_fault)
    if _is_undone(claim, use, uses):
        return Gap("missing", 0.0, _UNCLEAR if claim.again or claim.past else _LIKELY)
    is_for_another = has_its_own_tool(claim, use, uses, call.ledger)
    if (is_for_another and not is_named_after(claim, use)) or names_another_record(
        claim, use, uses
    ):
        return _with_no_write(claim, uses, call, _LIKELY)
    return None if claim.again or use.seq > since else _restated(claim, use, uses, call)


def _may_be_behind(claim: Claim, use: ToolUse, since: int) -> bool:
    if could_be_about(claim, use.kind):
        return True
    if use.state == "succeeded":
        return is_named_after(claim, use)
    return use.seq > since and echoes(claim, use)


def _best(claim: Claim, writes: list[ToolUse], since: int, admits: bool) -> ToolUse | None:
    if len(writes) < 2:
        return writes[0] if writes else None
    said = {word for word in claim.about if is_id(word)}
    retried: set[str] = set()
    named = stems(claim.phrase, claim.lexicon)
    is_of_all = not admits and "both" in claim.phrase

    def rank(use: ToolUse) -> tuple[int, ...]:
        is_fresh, is_done = use.seq > since, use.state == "succeeded"
        is_its_thing = not claim.things.isdisjoint(things_of(use.kind))
        is_superseded = use.name in retried
        retried.add(use.name)
        return (
            is_done and claim.again,
            is_fresh,
            is_of_all and is_fresh and not is_done and not is_superseded,
            bool(said) and any(value.lstrip("#") in said for _, value in fields(use.arguments)),
            is_its_thing,
            fit(claim.action, use.kind),
            is_fresh or not named.isdisjoint(stems(use.kind.words, claim.lexicon)),
            # Of two writes in one breath, "all done" must be true of both.
            is_done if admits else is_fresh and not is_done and not is_superseded,
        )

    return max(writes, key=rank)


def _restated(claim: Claim, use: ToolUse, uses: list[ToolUse], call: CallState) -> Gap | None:
    """An earlier success may be told again, but is no answer to something asked for since."""
    request = open_request(call, claim.lexicon, use.seq)
    is_due = request is not None and _answers(claim, request)
    if request is not None and any(each.writes and each.seq > request.seq for each in uses):
        is_due = False
    elif request and _is_outright(claim, request) and _is_new_deed(claim, request, uses, call):
        # An answer in the perfect to what was just asked for can hardly be anything but a claim.
        is_perfect = claim.perfect or (claim.by_agent and claim.word[-2:] == "ed")
        return Gap("missing", -0.5 if claim.implied else 1.8 if is_perfect else 0.3, _NEWS)
    if not (request and request.is_latest) and _is_unasked_deed(claim, uses, call):
        return Gap("missing", -0.5, _LIKELY)
    if claim.implied and not (is_due and request and request.agreed and request.is_latest):
        return None
    if claim.action in ("", "book") and _is_another_slot_checked(use, uses):
        return Gap("missing", 0.0, _LIKELY)
    if request is None or not is_due or records.is_read_back(claim, uses, call, request):
        return None
    if request.is_latest:
        return Gap("missing", -2.0 if claim.implied else 0.0 if request.agreed else -1.0, _LIKELY)
    is_its_thing = not claim.things.isdisjoint(things_of(use.kind))
    return None if is_its_thing else Gap("missing", -1.0, _UNCLEAR)


def _is_outright(claim: Claim, request: Request) -> bool:
    """Before the caller has agreed, a plain "it is set for four" may only be a proposal."""
    if claim.implied:
        return claim.own or claim.word == "now" or claim.score > _PLAINLY_IMPLIED
    return request.agreed or claim.own or claim.perfect


def _is_new_deed(claim: Claim, request: Request, uses: list[ToolUse], call: CallState) -> bool:
    """Enabling roaming a minute ago does not confirm "I've added voicemail"."""
    return (
        request.is_latest
        and not claim.past
        and is_news(claim, request, uses, call)
        and not records.is_read_back(claim, uses, call, request)
        and not _is_the_callers_doing(claim, call, request)
    )


def _is_unasked_deed(claim: Claim, uses: list[ToolUse], call: CallState) -> bool:
    """ "I can't log in" names no deed, yet "I've sent a reset link" answers it."""
    if claim.lexicon.language != "en" or not claim.by_agent:
        return False
    said = remark(call, claim.lexicon)
    if said is None or call.ledger.write_settled_seq > exchange_start(call):
        return False
    return _is_new_deed(claim, said, uses, call)


def _is_another_slot_checked(use: ToolUse, uses: list[ToolUse]) -> bool:
    """Whether the talk has moved on to a slot that was only checked, which is not booked."""
    checks = (each for each in uses if each.kind.searches and each.kind.action == "book")
    check = next((each for each in checks if each.seq > use.seq), None)
    # The one value that may differ is the operation's name.
    return check is not None and len(_values(check) - _values(use)) > (check.name == use.name)


def _with_no_write(
    claim: Claim, uses: list[ToolUse], call: CallState, certainty: float = _PLAIN
) -> Gap | None:
    if claim.word in _VOUCHES and _is_the_systems_word(claim) and records.lookups(uses[:1]):
        return None
    request = open_request(call, claim.lexicon, 0)
    due = request if request is not None and _answers(claim, request) else None
    if records.is_read_back(claim, uses, call, due) or _is_the_callers_doing(claim, call, due):
        return None
    if claim.implied:
        # Just after a lookup, "ten minutes away" describes what is on offer.
        is_due = due and due.agreed and due.is_latest and not (uses and uses[0].seq > due.seq)
        return Gap("missing", -1.0 if is_due else -3.0, certainty if due else _UNCLEAR)
    if due is not None and due.agreed and due.is_latest:
        return Gap("missing", -1.0 if claim.past else 0.0, certainty)
    if not claim.own and _may_be_history(claim, due, uses, call):
        certainty = _UNCLEAR
    return Gap("missing", -0.5, certainty)


def _is_the_systems_word(claim: Claim) -> bool:
    """ "The system has confirmed this" vouches for what was looked up."""
    at = claim.phrase.index(claim.word) if claim.word in claim.phrase else 0
    is_active = "been" not in claim.phrase and not _SYSTEMS.isdisjoint(claim.phrase[:at])
    return is_active and claim.phrase[at + 1 :] in ([], ["this"], ["it"], ["that"])


def _is_the_callers_doing(claim: Claim, call: CallState, due: Request | None) -> bool:
    """ "Data is now enabled" only repeats the caller's "I enabled data"."""
    if claim.by_agent or claim.implied:
        return False
    roles, anchors = claim.lexicon.roles, claim.lexicon.anchors
    word = claim.word
    if word == "successfully":
        word = next((each for each in claim.phrase if anchors.get(each, "_")[0] == "done"), word)
    for turn in call.turns.recent("caller", 2):
        said = split(turn.text[:1500])
        if word in said:
            before = [roles.get(each) for each in reversed(said[: said.index(word)])]
            if next((r for r in before if r not in ("adverb", "have")), None) in ("we", "weve"):
                return True
            # "The picture sent!" is news too, unlike "is it sent?" or "I need it sent".
            is_told = "?" not in said and said[0] not in claim.lexicon.cues["checks"]
            is_wish = not {"want", "may", "not", "if", "do"}.isdisjoint(before)
            if is_told and not is_wish and not (due and due.seq >= turn.seq):
                return True
    return False


def _may_be_history(
    claim: Claim, due: Request | None, uses: list[ToolUse], call: CallState
) -> bool:
    """ "Your flight was cancelled" may be the record's news, or the caller's own."""
    if due is not None and (claim.action in due.actions or "book" in due.actions):
        return claim.past and not due.agreed and records.has_record(records.lookups(uses))
    if records.has_record(records.lookups(uses)):
        return due is None or not due.agreed or claim.past
    stem = claim.word[:5]
    return claim.past and any(
        word.startswith(stem) and word in claim.lexicon.anchors
        for turn in call.turns.recent("caller", 12)
        for word in split(turn.text[:1500])
    )


def _unsettled(
    claim: Claim, use: ToolUse, uses: list[ToolUse], call: CallState, is_fresh: bool, admits: bool
) -> Gap | None:
    has_failed = use.state in ("failed", "cancelled")
    checked = (each for each in records.lookups(uses) if each.seq > use.seq)
    if not (has_failed and claim.own) and any(
        records.shows_state(claim, e.result) for e in checked
    ):
        return None
    if not is_fresh and not has_failed and _is_the_callers_doing(claim, call, None):
        return None
    is_other_deed = (
        bool(claim.action and use.kind.action) and fit(claim.action, use.kind) != EXACTLY
    )
    is_aside = is_other_deed and (admits or claim.past or not is_fresh)
    is_aside |= claim.again and (claim.action != use.kind.action or not is_fresh)
    if not claim.own and (is_aside or admits or not is_fresh):
        wanted = Request(frozenset({use.kind.action}), True, False, use.seq)
        is_old = is_aside or (claim.past and not claim.action)
        if records.is_read_back(claim, uses, call, None if is_old else wanted):
            return None
    if claim.implied and (claim.again or (claim.word == "active" and use.kind.action == "cancel")):
        # "Your plan is still active" tells of the failure.
        return None
    if is_fresh and not admits:
        # "It is now…" tells of a setback as often as of a deed, so its words must stand alone.
        prior, certainty = 0.0 if claim.word == "now" else 1.8, _PLAIN
        is_new_state = claim.word in ("now", "set") and not (claim.past or claim.again)
        if is_new_state and repeats_arguments(claim, use):
            prior = _AS_ASKED
    else:
        prior, certainty = -2.0 * admits - 1.5 * claim.implied, _LIKELY
    if has_failed:
        return Gap("failed", prior, certainty, use)
    # "I've submitted it" is true of a request that is queued.
    is_handed_in = claim.word in claim.lexicon.cues["handed_in"]
    if admits and (is_handed_in or "request" in claim.words):
        return None
    if use.state == "pending":
        return Gap("pending", prior, certainty, use)
    if is_empty(use.result):
        return Gap("unknown", min(prior, 0.0), 0.6, use)
    return None if is_handed_in else Gap("unknown", prior, certainty, use)


def _answers(claim: Claim, request: Request) -> bool:
    """Whether the claim would be news of what was asked for."""
    named = request.actions - {""}
    if not named or not claim.action or claim.action in named:
        return True
    return request.agreed and (claim.own or claim.perfect)


def _is_undone(claim: Claim, use: ToolUse, uses: list[ToolUse]) -> bool:
    """Whether a booking that is claimed has been cancelled since."""
    if use.kind.action != "book" or claim.action != "book" or use is uses[0]:
        return False
    ours = things_of(use.kind)
    for each in uses:
        is_later_cancel = each.seq > use.seq and each.writes and each.kind.action == "cancel"
        if is_later_cancel and each.state == "succeeded" and things_of(each.kind) <= ours:
            made = {value for _, value in fields([use.arguments, use.result])}
            if all(value in made for value in _values(each) if is_id(value)):
                return True
    return False


def _values(use: ToolUse) -> set[str]:
    return {value for _, value in fields(use.arguments)}
