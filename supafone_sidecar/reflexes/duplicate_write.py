"""The same write is sent again although the first succeeded, or may yet."""

from collections.abc import Iterator
from typing import Any

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.reflex import SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.claims.wording import deed_of, say, tool_fact
from supafone_sidecar.schema.events import Event

# These differ from one attempt to the next without making it another deed.
_PER_ATTEMPT = frozenset("requestid idempotencykey nonce traceid correlationid".split())
_TWICE_HARMS = ("book", "pay", "refund")
_HARMFUL, _NEEDLESS, _PERHAPS_MEANT = 0.9, 0.6, 0.35


class DuplicateWrite(Reflex):
    name = "duplicate_write"
    cues = frozenset({"tool_call"})
    recalls = 0

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        use = call.tool
        assert use is not None
        first = _first_attempt(use, call) if use.writes and call.sees_tools else None
        if first is None:
            return
        action, is_done = use.kind.action, first.state == "succeeded"
        # A second toggle undoes the first.
        is_unclear = use.kind.guessed or "toggle" in use.name.lower()
        if is_unclear or _is_asked_for(first, call):
            confidence = _PERHAPS_MEANT
        else:
            confidence = _HARMFUL if action in _TWICE_HARMS else _NEEDLESS
        yield Finding(
            self.name,
            confidence,
            Rank.TRUTH,
            tactical=say(self.name, "succeeded" if is_done else "pending", deed_of(use)),
            guardrails=(say("rules", "no_repeat", deed_of(use)),),
            facts=tool_fact(first),
            evidence=tuple(filter(None, (first.call_event, first.result_event))),
            topic=f"twice:{use.name}",
        )

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        return turn.admits_fault or turn.act("empathy") >= SURE or None


def _first_attempt(use: ToolUse, call: CallState) -> ToolUse | None:
    """An equal write that stands: the last such, if it did not fail and nothing undid it."""
    wanted = None
    for earlier in call.ledger.recent():
        if earlier is use or not earlier.writes:
            continue
        if earlier.name == use.name:
            wanted = _comparable(use.arguments) if wanted is None else wanted
            if _comparable(earlier.arguments) == wanted:
                return None if earlier.state in ("failed", "cancelled") else earlier
        if earlier.state == "succeeded" and _reverses(earlier, use):
            return None
    return None


def _reverses(between: ToolUse, use: ToolUse) -> bool:
    if between.name == use.name:
        return use.kind.action in ("change", "any") or between.kind.action != use.kind.action
    if use.kind.action == "cancel":
        return between.kind.action in ("book", "change", "pay", "record", "any")
    return between.kind.action in ("cancel", "refund", "change")


def _comparable(value: Any) -> Any:
    """Equal for arguments that differ only in order, case, spacing or 2 against "2"."""
    if isinstance(value, dict):
        return {
            key: _comparable(item)
            for key, item in value.items()
            if item not in (None, "") and key.lower().replace("_", "") not in _PER_ATTEMPT
        }
    if isinstance(value, list):
        return [_comparable(item) for item in value]
    return " ".join(str(value).lower().split()).removesuffix(".0")


def _is_asked_for(first: ToolUse, call: CallState) -> bool:
    """Whether the caller has asked for something more since the first was done."""
    asked = (turn for turn in call.turns.recent("caller", 8) if turn.seq > first.seq)
    return first.state == "succeeded" and any(
        turn.label("request") >= SURE > turn.label("asks_done") for turn in asked
    )
