"""Whether a tool call is the one that a claim or a promise is about."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from supafone_sidecar.core.ledger import Ledger, ToolUse
from supafone_sidecar.core.tool_kind import ToolKind, kind_of
from supafone_sidecar.core.tool_outcome import opened
from supafone_sidecar.core.tool_words import Action
from supafone_sidecar.reflexes.claims.lexicon import THINGS, is_id
from supafone_sidecar.reflexes.claims.spotting import Claim

NO, LOOSELY, EXACTLY = 0, 1, 2

# What else may bring a deed about: a cancellation refunds, and a change of flight books one.
_BROUGHT_ABOUT_BY: dict[Action, tuple[Action, ...]] = {
    "book": ("change", "pay", "record"),
    "change": ("book", "cancel", "refund", "pay", "record"),
    "cancel": ("change", "refund", "record"),
    "pay": ("book", "change", "refund"),
    "refund": ("cancel", "change", "pay"),
    "handoff": ("record", "send"),
    "send": ("book", "change", "cancel", "pay", "refund", "handoff", "record"),
    "record": ("book", "change", "cancel", "pay", "refund", "handoff", "send"),
}
_LEAVES = 400
_JOINTS = frozenset("and , y et und e".split())
_BOOKABLE = frozenset("lodging dining ride flight car bus train visit ticket order".split())
_OF_A_BOOKING = frozenset("booking reservation reschedule rebook trip itinerary".split())
# Writing one of these books nothing.
_CLERICAL = frozenset(
    """note notes contact profile lead customer user patient log email sms text message phone
    address password preferences waitlist""".split()
)
_DETAILS = frozenset("address password email phone contact note notes".split())
# One business's word for these is another's word for something else.
_VAGUE = frozenset({"ticket", "car", "money", "order", "card"})


def fit(action: Action, kind: ToolKind) -> int:
    """How well a write of this kind answers to a deed."""
    if not action or not kind.action:
        return LOOSELY
    if action == kind.action:
        return EXACTLY
    if kind.action == "send" and action != "cancel" and _CLERICAL.isdisjoint(kind.words):
        # Sending a replacement or a voucher is more than a message.
        return LOOSELY if "message" not in things_of(kind) else NO
    return LOOSELY if kind.action in _BROUGHT_ABOUT_BY[action] else NO


def could_be_about(claim: Claim, kind: ToolKind) -> bool:
    if not fit(claim.action, kind):
        return False
    if _CLERICAL.isdisjoint(kind.words):
        # A return or a payment leaves the address as it was.
        is_of_details = claim.action == "change" and claim.thing in ("address", "password")
        return not (is_of_details and kind.action in _STAND_ALONE)
    is_more = claim.action in _STAND_ALONE or claim.deed in claim.lexicon.cues["reworked"]
    if is_more and kind.action == "change":
        # A new address moves no money, exchanges no goods, and ends only the old address.
        is_elsewhere = bool(claim.things - {"address", "password", "message"})
        is_only_details = kind.words.isdisjoint(_OF_A_BOOKING) and kind.words & _DETAILS
        is_of_them = claim.action == "cancel" or (
            claim.action == "change" and claim.thing in _DETAILS
        )
        return not is_only_details or (is_of_them and not is_elsewhere)
    if claim.action not in ("", "book"):
        return True
    is_of_a_booking = claim.action == "book" or claim.things & _BOOKABLE or claim.is_of_a_booking
    if not is_of_a_booking or not (_CLERICAL & kind.words).isdisjoint(claim.words):
        return True
    books = things_of(kind) & _BOOKABLE or kind.words & _OF_A_BOOKING or "book" in kind.words
    is_enrolment = (
        kind.action in ("book", "record") and claim.word in claim.lexicon.cues["enrolled"]
    )
    return is_enrolment or (bool(books) and kind.action != "send")


def has_its_own_tool(claim: Claim, use: ToolUse, uses: list[ToolUse], ledger: Ledger) -> bool:
    """Whether a declared tool that has not succeeded is plainly the one for this claim."""
    things, fits = things_of(use.kind), fit(claim.action, use.kind)
    is_other_thing = bool(claim.things and things and not claim.things & (things | _VAGUE))
    is_other_thing &= claim.action not in ("pay", "refund")
    is_other_deed = bool(claim.action and use.kind.action) and fits != EXACTLY
    if not is_other_thing and not is_other_deed:
        return False
    used = [each.kind.words for each in uses if each.writes and each.state == "succeeded"]
    for kind in declared_writes(ledger):
        if any(kind.words <= words for words in used) or fit(claim.action, kind) < fits:
            continue
        is_its_thing = not claim.things.isdisjoint(things_of(kind))
        if is_its_thing and (is_other_thing or claim.action == kind.action == "send"):
            return True
        if is_other_deed and kind.action == claim.action:
            is_named = any(word[:5] == claim.deed[:5] for word in kind.words)
            if claim.action == "handoff" or (is_named and claim.action in _STAND_ALONE):
                return True
    return False


_STAND_ALONE = ("cancel", "pay", "refund")


def names_another_record(claim: Claim, use: ToolUse, uses: list[ToolUse]) -> bool:
    """Whether the claim gives another record's id, which is in no write that succeeded."""
    ids = {word for word in claim.about if is_id(word)}
    if not ids or not isinstance(use.arguments, dict):
        return False
    used = {
        str(value).lower().lstrip("#")
        for each in uses
        if isinstance(each.arguments, dict)
        for key, value in each.arguments.items()
        if key in use.arguments and isinstance(value, str | int)
    }
    ids &= used | _listed_with(used, claim.about) | _labelled_like(use.arguments, claim)
    for each in uses:
        if ids and each.writes and each.state == "succeeded":
            ids -= {value.lstrip("#") for _, value in fields(each.arguments)}
            ids -= {value.lstrip("#") for _, value in fields(each.result)} if ids else set()
    return bool(ids)


def _listed_with(known: set[str], words: list[str]) -> set[str]:
    """In "orders W1001 and W2002", the second is an order too, though no tool has heard of it."""
    return {
        other
        for first, joint, second in zip(words, words[1:], words[2:], strict=False)
        if joint in _JOINTS and len(first) == len(second) > 3 and ":" not in first
        for one, other in ((first, second), (second, first))
        if one in known and one[0].isalpha() == other[0].isalpha()
    }


def _labelled_like(arguments: dict[str, Any], claim: Claim) -> set[str]:
    """ "Order W2002" is of one sort with `order_id: "W1001"`."""
    sorts = {
        (key.lower()[:-2].rstrip("_"), len(value.lstrip("#")), value.lstrip("#")[:1].isalpha())
        for key, value in arguments.items()
        if key.lower().endswith("id") and isinstance(value, str)
    }
    pairs = pairwise(claim.about)
    return {word for label, word in pairs if (label, len(word), word[0].isalpha()) in sorts}


def confirming(ledger: Ledger) -> list[ToolUse]:
    """The latest tool calls, newest first, but for those whose result is only somebody's word."""
    specs = ledger.specs
    return [
        use
        for use in ledger.recent()
        if (spec := specs.get(use.name)) is None or spec.confirms is not False
    ]


def things_of(kind: ToolKind) -> set[str]:
    return {THINGS[word] for word in kind.words if word in THINGS}


def declared_writes(ledger: Ledger) -> Iterator[ToolKind]:
    for name, spec in ledger.specs.items():
        if (kind := kind_of(name, None, spec)).writes:
            yield kind


def topic_of(use: ToolUse) -> str:
    """Shared by the warning about a write and the claim that ignores it."""
    return f"write:{use.name}"


def fields(value: Any) -> Iterator[tuple[str, str]]:
    """The first leaves of a result or of arguments, each under its key, in lower case."""
    queue = [("", opened(value))]
    for key, item in queue:
        room = _LEAVES - len(queue)
        if isinstance(item, dict):
            queue.extend(pair for pair, _ in zip(item.items(), range(room), strict=False))
        elif isinstance(item, list):
            queue.extend((key, each) for each in item[: max(room, 0)])
        elif isinstance(item, str) and key == "text" and (inner := opened(item)) is not item:
            queue.append((key, inner))
        elif item is not None:
            yield key.lower(), str(item)[:300].lower()
