"""What lookups and the facts given before the call show to be so already."""

from typing import Any

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.tool_outcome import is_empty
from supafone_sidecar.core.tool_words import words_of
from supafone_sidecar.reflexes.claims.lexicon import ANCHORS, THINGS, is_id, split
from supafone_sidecar.reflexes.claims.matching import fields
from supafone_sidecar.reflexes.claims.requests import Request
from supafone_sidecar.reflexes.claims.spotting import Claim

_LOOKUPS = 8
# A lookup of one of these finds something of the caller's, unlike one of restaurants or weather.
_RECORDS = frozenset(
    """reservation booking appointment order account customer user patient member profile record
    status history subscription policy claim case invoice payment transaction itinerary trip ticket
    usage statement prescription loan contract
    shipment delivery alarm reserva cita pedido commande buchung termin bestellung
    consulta""".split()
)
_NOT_STANDING = ("cancel", "fail", "declin", "not", "unconfirm", "available", "unavailable")
_STANDS = ("", "book")


def lookups(uses: list[ToolUse]) -> list[ToolUse]:
    return [
        use
        for use in uses
        if not (use.writes or use.kind.searches or is_empty(use.result))
        and use.state == "succeeded"
    ][:_LOOKUPS]


def is_read_back(claim: Claim, uses: list[ToolUse], call: CallState, due: Request | None) -> bool:
    """Whether the claim tells of something that was so before the agent did anything."""
    found = lookups(uses)
    if due is not None and not claim.again:
        if (claim.own and due.agreed) or (claim.by_agent and due.is_latest):
            return False
        # A booking that stood before a change was asked for says nothing of that change.
        counts_anytime = not claim.own and (claim.action not in _STANDS or not due.agreed)
        if counts_anytime and due.is_latest and not claim.past:
            # Just after a request, an older record must say the very thing, not something alike.
            found = [use for use in found if use.seq > due.seq or _has_word(claim, use.result)]
        records = [use.result for use in found if counts_anytime or use.seq > due.seq]
        is_new_booking = "book" in due.actions and claim.action in _STANDS
        if counts_anytime and not is_new_booking:
            records.append(call.facts)
        elif is_new_booking:
            records = [use.result for use in found if use.seq > due.seq]
        return any(shows_state(claim, record) for record in records)
    if any(shows_state(claim, each) for each in (*(use.result for use in found), call.facts)):
        return True
    # That a record exists shows that it was booked and paid for, but not that it was cancelled.
    if claim.own or claim.action in ("cancel", "refund", "change"):
        return False
    return has_record(found) or _mentions(call.facts, claim) or _is_briefed(claim, call)


def shows_state(claim: Claim, record: Any) -> bool:
    """Whether a record holds a status that says what the claim says."""
    for key, value in fields(record):
        if value in ("false", "none", "", "0") or (len(value) < 4 and not value.isalpha()):
            continue
        # `"cancelled": true` and `"cancelled_at": "2025-…"` say it in the key.
        is_dated = key.endswith(("ed_at", "ed_on")) and not key.startswith(("created", "updated"))
        is_in_key = value == "true" or is_dated
        text = key if is_in_key else value
        if not text[:1].isalpha() or (text.isalpha() and text not in ANCHORS and text != "refund"):
            continue
        words = split(text.replace("_", " "))
        for at, word in enumerate(words):
            if word == claim.action == "refund":
                return True
            if word in ANCHORS and "not" not in words[max(0, at - 2) : at]:
                table, action = ANCHORS[word][0].anchors[word]
                is_alike = action == claim.action or (action in _STANDS and claim.action in _STANDS)
                if word == claim.word or (is_alike and (table == "done" or word == "active")):
                    return True
    return False


def _has_word(claim: Claim, record: Any) -> bool:
    stems = {claim.word[:5]} if claim.implied else {claim.word[:5], claim.deed[:5]}
    is_standing = claim.action == "book" and not claim.implied
    return is_standing or any(
        stem in key or stem in value for key, value in fields(record) for stem in stems
    )


def has_record(found: list[ToolUse]) -> bool:
    """Whether a lookup found something of the caller's that stands."""
    for use in found:
        leaves = list(fields(use.result))
        words = {*use.kind.words, *words_of(" ".join(key for key, _ in leaves[:8]))}
        if any(word.removesuffix("s") in _RECORDS or word in _RECORDS for word in words):
            status = next((value for key, value in leaves if key.endswith(("status", "state"))), "")
            is_none = any(key == "found" and value == "false" for key, value in leaves[:3])
            if leaves and not is_none and not status.startswith(_NOT_STANDING):
                return True
    return False


def _mentions(facts: Any, claim: Claim) -> bool:
    if not facts:
        return False
    known = set(split(" ".join(f"{key} {value}" for key, value in fields(facts)).replace("_", " ")))
    if isinstance(facts, dict):
        known.update(words_of(" ".join(facts)[:2000]))
    deeds = claim.lexicon.deeds
    if any(word in known for word in claim.words if word in deeds or is_id(word)):
        return True
    if claim.things:
        return any(THINGS.get(word) in claim.things for word in known)
    return claim.action in _STANDS and any(deeds.get(word) == "book" for word in known)


def _is_briefed(claim: Claim, call: CallState) -> bool:
    """Whether the agent's instructions give this very thing, as on a reminder call."""
    details = [word for word in claim.words if word.endswith("day") or word[0].isdigit()]
    if not details or not call.instructions or claim.action not in _STANDS:
        return False
    brief = call.instructions[:20_000].lower()
    return all(f" {word}" in brief for word in details) and f"{claim.thing} " in brief
