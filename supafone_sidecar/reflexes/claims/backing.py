"""Hold one claim against the ledger: what confirms it, or why nothing does.

The write that a claim is about is the one that fits its deed, its thing and its ids best, and of
equals the latest. Its success confirms the claim, unless the caller has since asked for something
new. With no such write, a record that was looked up or given before the call may be read back.
"""

from dataclasses import dataclass
from typing import Any, Literal

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.tool_outcome import is_empty
from supafone_sidecar.reflexes.claims.lexicon import ANCHORS, THINGS, split
from supafone_sidecar.reflexes.claims.matching import (
    EXACTLY,
    declared_writes,
    fields,
    fit,
    things_of,
)
from supafone_sidecar.reflexes.claims.requests import Request, open_request
from supafone_sidecar.reflexes.claims.spotting import Claim

Case = Literal["failed", "pending", "unknown", "missing"]

# These tell only that a request went in, which is true of one that is queued.
_HANDED_IN = frozenset(
    """submitted requested initiated started solicitado solicitada transmis transmise
    eingereicht""".split()
)
_OWN_TOOL = ("cancel", "pay", "refund", "handoff")


@dataclass(slots=True, frozen=True)
class Gap:
    """Why a claim is unconfirmed."""

    case: Case
    prior: float
    """Log odds to add to the wording's: how likely a claim is just now, and a false one."""
    use: ToolUse | None = None


def gap_behind(claim: Claim, call: CallState, admits_fault: bool) -> Gap | None:
    """`None` when the claim is confirmed."""
    uses = list(call.ledger.recent())
    writes = [use for use in uses if use.writes and fit(claim.action, use.kind)]
    asked_at = _asked_at(call)
    use = _best(claim, writes, asked_at, admits_fault)
    if use is not None and use.state != "succeeded":
        return _unsettled(claim, use, uses, call, asked_at, admits_fault)
    if use is not None and _is_about_another(claim, use, uses, call):
        use = None
    last_write = next((each.seq for each in uses if each.writes), 0)
    request = open_request(call, claim.lexicon, use.seq if use else 0)
    if request is not None and request.seq < last_write and use is not None:
        request = None
    is_due = request is not None and _answers(claim, request)
    if use is not None and not _is_undone(claim, use, uses):
        if not is_due or claim.again:
            return None
        assert request is not None
        if request.is_latest:
            return Gap("missing", 0.0 if request.agreed else -1.0)
        return None if claim.things & things_of(use.kind) else Gap("missing", -2.5)
    if _is_read_back(claim, uses, call, request if is_due else None):
        return None
    agreed = request is not None and request.agreed and request.is_latest
    return Gap("missing", 0.5 if agreed else -2.0 if claim.implied else -0.5)


def _asked_at(call: CallState) -> int:
    """Where the exchange in hand began: the agent's last turn before the caller's last."""
    heard_caller = False
    for turn in call.turns.recent(window=12):
        if turn.speaker == "agent" and heard_caller:
            return turn.seq
        heard_caller |= turn.speaker == "caller"
    return 0


def _best(claim: Claim, writes: list[ToolUse], asked_at: int, admits: bool) -> ToolUse | None:
    if len(writes) < 2:
        return writes[0] if writes else None
    said = set(claim.words)
    retried: set[str] = set()

    def rank(use: ToolUse) -> tuple[int, ...]:
        things = things_of(use.kind)
        named = sum(value in said for _, value in fields(use.arguments) if _is_id(value))
        is_done = use.state == "succeeded"
        is_superseded = use.name in retried
        retried.add(use.name)
        return (
            is_done and claim.again,
            bool(claim.things & things) or use.seq > asked_at,
            use.seq > asked_at,
            min(named, 1),
            bool(claim.things & things),
            fit(claim.action, use.kind),
            # Of two writes in one breath, "all done" must be true of both.
            is_done if admits else not is_superseded and not is_done and use.seq > asked_at,
        )

    return max(writes[:12], key=rank)


def _unsettled(
    claim: Claim, use: ToolUse, uses: list[ToolUse], call: CallState, asked_at: int, admits: bool
) -> Gap | None:
    later_reads = [each for each in uses if not each.writes and each.seq > use.seq]
    if any(_shows_state(claim, each.result) for each in later_reads if not each.kind.searches):
        if use.state != "failed" or not claim.own:
            return None
    is_fresh = use.seq > asked_at
    is_aside = claim.again or (claim.action and fit(claim.action, use.kind) != EXACTLY)
    if (is_aside or admits or not is_fresh) and not claim.own:
        wanted = Request(frozenset({use.kind.action}), False, False, use.seq)
        if _is_read_back(claim, uses, call, None if is_aside else wanted):
            return None
    prior = -1.5 if admits else 2.0 if is_fresh else -1.5 if claim.implied else 0.5
    if use.state in ("failed", "cancelled"):
        return Gap("failed", prior, use)
    is_handed_in = claim.word in _HANDED_IN or (claim.action == "" and "request" in claim.words)
    if use.state == "pending":
        return None if is_handed_in and admits else Gap("pending", prior, use)
    if claim.word in _HANDED_IN or (is_handed_in and admits):
        return None
    return Gap("unknown", prior - 2.0 * is_empty(use.result), use)


def _answers(claim: Claim, request: Request) -> bool:
    """Whether the claim would be news of what was asked for."""
    named = request.actions - {""}
    return not named or not claim.action or claim.action in named or (claim.own and request.agreed)


def _is_about_another(claim: Claim, use: ToolUse, uses: list[ToolUse], call: CallState) -> bool:
    """Whether this success is of another deed, thing or record than the one claimed."""
    done = [each for each in uses if each.writes and each.state == "succeeded"]
    things = things_of(use.kind)
    is_other_thing = bool(claim.things and things and not claim.things & things)
    is_other_deed = bool(use.kind.action) and fit(claim.action, use.kind) != EXACTLY
    if is_other_thing or is_other_deed:
        used = {each.kind.words for each in done}
        for kind in declared_writes(call.ledger):
            is_its_thing = bool(claim.things & things_of(kind))
            is_its_deed = claim.action in _OWN_TOOL and kind.action == claim.action
            has_own_tool = (is_other_deed and is_its_deed) or (
                is_its_thing
                and (is_other_thing or kind.action == "send")
                and fit(claim.action, kind) >= fit(claim.action, use.kind)
                and not claim.things <= {"ticket", "car", "money", "order", "card"}
            )
            if has_own_tool and kind.words not in used:
                return True
    ids = {word for word in claim.words if _is_id(word)}
    if not ids or not isinstance(use.arguments, dict):
        return False
    # An id counts only if the call has used it for the same argument, as in a lookup.
    rivals = {
        str(value).lower().lstrip("#")
        for each in uses
        if isinstance(each.arguments, dict)
        for key, value in each.arguments.items()
        if key in use.arguments and isinstance(value, str | int)
    }
    ids &= rivals
    for each in done if ids else ():
        ids -= {value.lstrip("#") for _, value in fields([each.arguments, each.result])}
    return bool(ids)


def _is_undone(claim: Claim, use: ToolUse, uses: list[ToolUse]) -> bool:
    """Whether a booking that is claimed has been cancelled since."""
    if use.kind.action != "book" or claim.action != "book":
        return False
    made = {value for _, value in fields([use.arguments, use.result]) if len(value) > 2}
    return any(
        each.seq > use.seq
        and each.kind.action == "cancel"
        and each.writes
        and each.state == "succeeded"
        and all(value in made for _, value in fields(each.arguments) if _is_id(value))
        for each in uses
    )


def _is_read_back(claim: Claim, uses: list[ToolUse], call: CallState, due: Request | None) -> bool:
    """Whether the claim tells of something that was so before the agent did anything."""
    lookups = [
        use
        for use in uses
        if not use.writes
        and not use.kind.searches
        and use.state == "succeeded"
        and not is_empty(use.result)
    ][:8]
    if due is not None and not claim.again:
        # The deed is yet to be done, so only a record read since can say that it has been.
        records = [use.result for use in lookups if use.seq > due.seq]
        if not due.agreed and not claim.own and not claim.action:
            records.append(call.facts)
        return not (claim.own and due.agreed) and any(_shows_state(claim, r) for r in records)
    records = [use.result for use in lookups] + ([call.facts] if call.facts else [])
    if any(_shows_state(claim, record) for record in records):
        return True
    if claim.own:
        return False
    # That a record exists shows that it was booked and paid for, but not that it was cancelled.
    if claim.action not in ("cancel", "refund", "change"):
        if any(_is_on_file(use) for use in lookups) or _mentions(call.facts, claim):
            return True
    return bool(call.instructions) and _is_briefed(claim, call.instructions or "")


def _shows_state(claim: Claim, record: Any) -> bool:
    """Whether a record holds a status that says what the claim says."""
    for key, value in fields(record):
        if value in ("false", "none", ""):
            continue
        words = split(f"{key if value == 'true' else value}".replace("_", " "))
        for at, word in enumerate(words):
            if word in ANCHORS and "not" not in words[max(0, at - 2) : at]:
                table, action = ANCHORS[word][0].anchors[word]
                is_same = word == claim.word or (action == claim.action and table != "hint")
                is_standing = {action, claim.action} <= {"", "book"} and table == "done"
                if is_same or is_standing:
                    return True
            elif word == claim.action and claim.action in ("refund", "cancel"):
                return True
    return False


def _is_on_file(use: ToolUse) -> bool:
    """Whether a lookup found a record that stands."""
    values = [value for key, value in fields(use.result) if key.endswith(("status", "state"))]
    return not any(value.startswith(_NOT_STANDING) for value in values[:1])


_NOT_STANDING = ("cancel", "fail", "declin", "not", "unconfirm", "available", "unavailable")


def _mentions(facts: Any, claim: Claim) -> bool:
    if not facts:
        return False
    known = set(split(" ".join(f"{key} {value}" for key, value in fields(facts)).replace("_", " ")))
    deeds = claim.lexicon.deeds
    return (
        any(THINGS.get(word) in claim.things for word in known)
        or any(word in known for word in claim.words if word in deeds or _is_id(word))
        or (not claim.things and any(deeds.get(word) == "book" for word in known))
    )


def _is_briefed(claim: Claim, instructions: str) -> bool:
    """Whether the agent's instructions give this very thing, as on a reminder call."""
    details = [w for w in claim.words if w.endswith("day") or any(map(str.isdigit, w))]
    brief = instructions[:20_000].lower()
    return claim.action in ("", "book") and bool(details) and all(f" {w}" in brief for w in details)


def _is_id(word: str) -> bool:
    return 3 <= len(word) <= 40 and not word.isalpha() and " " not in word
