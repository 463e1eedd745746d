"""Whether a tool call is the one that a claim or a promise is about."""

from collections.abc import Iterator
from typing import Any

from supafone_sidecar.core.ledger import Ledger, ToolUse
from supafone_sidecar.core.tool_kind import ToolKind, kind_of
from supafone_sidecar.core.tool_outcome import opened
from supafone_sidecar.core.tool_words import Action
from supafone_sidecar.reflexes.claims.lexicon import THINGS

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


def fit(action: Action, kind: ToolKind) -> int:
    """How well a write of this kind answers to a deed."""
    if not action or not kind.action:
        return LOOSELY
    if action == kind.action:
        return EXACTLY
    return LOOSELY if kind.action in _BROUGHT_ABOUT_BY[action] else NO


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
