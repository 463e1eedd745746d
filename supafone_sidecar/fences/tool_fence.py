"""The check before a tool runs, in the order that it runs.

The caller's yes is checked last, so that nobody is asked to agree to what would be refused anyway.
A refusal never quotes an argument's text: it goes to the agent, and values come from the caller.
"""

import math
import re
from itertools import islice
from typing import Any

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.write_check import fault_in
from supafone_sidecar.fences import consent
from supafone_sidecar.fences.arguments import is_spoken, leaves, values_at
from supafone_sidecar.fences.confirmation import ISO_DATE, Action
from supafone_sidecar.fences.once import repeated
from supafone_sidecar.nlu.tool_kind import might_write
from supafone_sidecar.schema.settings import snake_case
from supafone_sidecar.schema.tools import ArgumentBound, ToolFence, ToolSpec
from supafone_sidecar.text.tool_text import opened

# A yes lasts for this many exchanges, itself included.
_EXCHANGES = 3
_MOST_DETAILS = 1000
_BOOLEANS = {"true": True, "false": False}
_KEY_PART = re.compile(r"[^\w.]+")


def refusal(
    name: str, arguments: Any, call: CallState, tool_call_id: str | None = None, masked: Any = None
) -> str | None:
    """Why the tool may not run now and what to do instead, or `None` when it may.

    `tool_call_id` is this very use, where the ledger has heard of it already. `masked` is the
    arguments masked as the transcript and the ledger are.
    """
    spec = call.ledger.specs.get(name)
    if spec is None or spec.fence is None:
        return None
    arguments = opened(arguments)
    masked = arguments if masked is None else masked
    uses = [
        use
        for use in call.ledger.uses
        if not (use.tool_call_id == tool_call_id and use.state == "pending")
    ]
    return (
        refusal_before_asking(spec, arguments, call.stage, uses, masked)
        or _not_as_said(name, spec.fence, masked, call)
        or _unconfirmed(name, spec.fence, masked, call, uses)
    )


def refusal_before_asking(
    spec: ToolSpec, arguments: Any, stage: str | None, uses: list[ToolUse], masked: Any = None
) -> str | None:
    """Every check that needs nothing from the caller."""
    name, fence = spec.name, spec.fence or ToolFence()
    return (
        _out_of_stage(name, fence, stage)
        or _unprepared(name, fence, uses)
        or _out_of_bounds(name, fence, arguments)
        or (
            repeated(name, fence, arguments, uses, masked)
            if might_write(name, arguments, spec)
            else None
        )
    )


def _out_of_stage(name: str, fence: ToolFence, stage: str | None) -> str | None:
    if not fence.stages or snake_case(stage or "") in map(snake_case, fence.stages):
        return None
    stages = " or ".join(fence.stages)
    return f"{name} is only for the {stages} stage. Finish the current step with the caller first."


def _unprepared(name: str, fence: ToolFence, uses: list[ToolUse]) -> str | None:
    for needed in fence.requires:
        latest = next((use for use in reversed(uses) if use.name == needed), None)
        if latest is None:
            return f"{name} needs {needed} to succeed first. Call {needed}, then try again."
        if latest.state == "pending":
            return f"{name} needs {needed}, which is still running. Wait for its result."
        if latest.state != "succeeded" or not latest.passed:
            return (
                f"{name} needs {needed}, which did not succeed. "
                f"Put that right with the caller and call {needed} again, or offer a person."
            )
    return None


def _out_of_bounds(name: str, fence: ToolFence, arguments: Any) -> str | None:
    for path, bound in fence.bounds.items():
        values = values_at(arguments, path.split("."))
        if not bound.optional and (not values or None in values):
            return f"{name} needs {path}. Ask the caller for it, then try again."
        if not all(value is None or _is_within(value, bound) for value in values):
            return (
                f"{name} takes only a {path} that is {_range(bound)}. "
                "Tell the caller, and offer what is allowed or a person. Do not split it up."
            )
    return None


def _not_as_said(name: str, fence: ToolFence, arguments: Any, call: CallState) -> str | None:
    if not fence.as_said or (fault := fault_in(arguments, call)) is None:
        return None
    return (
        f"{name} was not run: {fault.reason}. Mend the {fault.kind} and call it again. "
        "If you are sure of it, read it to the caller and get their yes first."
    )


def _unconfirmed(
    name: str, fence: ToolFence, arguments: Any, call: CallState, uses: list[ToolUse]
) -> str | None:
    if not fence.confirm:
        return None
    details, language = details_of(arguments, fence), call.belief.language
    if len(details) > _MOST_DETAILS:
        return f"{name} has too many details for the caller to agree to. Offer a person."
    action = Action(name, details, fence.read_back is not None, call)
    exchanges = list(consent.exchanges(call.turns.all))
    for at, exchange in enumerate(exchanges[:_EXCHANGES]):
        if _is_spent(exchange, action, call, uses) or not action.is_put(
            exchange, exchanges[at + 1 :]
        ):
            continue
        if not exchange.final and not at:
            return (
                f"{name} needs the caller's yes, and their reply is not final. "
                "Let them finish, then try again."
            )
        is_undone = any(consent.withdraws(it, exchange.put, language) for it in exchanges[:at])
        is_yes = exchange.final and consent.is_yes(exchange.reply, exchange.put, language)
        if is_yes and not is_undone:
            return None
        break
    details = [(path, value) for path, value in details if not isinstance(value, bool)]
    paths = dict.fromkeys(_KEY_PART.sub("_", path)[:40] for path, _ in details)
    what = "the " + ", ".join(islice(paths, 8)) if paths else "what you are about to do"
    if any(ISO_DATE.match(str(value)) for _, value in details):
        what += " (a date by its day and month)"
    return (
        f"{name} needs the caller's yes. Tell them {what} and no other figures, "
        "ask whether to go ahead, and call it again after a plain yes."
    )


def _is_spent(
    exchange: consent.Exchange, action: Action, call: CallState, uses: list[ToolUse]
) -> bool:
    """One yes allows one write, and another tool's only where the question named its action."""
    for use in uses:
        if use.seq < exchange.reply_seq or use.state == "failed":
            continue
        spec = call.ledger.specs.get(use.name)
        took_a_yes = spec and spec.fence and spec.fence.confirm
        if use.name == action.name or (took_a_yes and not action.is_named(exchange.put)):
            return True
    return False


def details_of(arguments: Any, fence: ToolFence) -> list[tuple[str, Any]]:
    """The arguments that the caller agrees to."""
    if fence.read_back is None:
        found = [(path, value) for path, value in leaves(arguments) if is_spoken(path)]
    else:
        found = [
            it
            for path in fence.read_back
            for it in leaves(values_at(arguments, path.split(".")), path)
        ]
    # Some runtimes give every argument as text.
    return [(path, _BOOLEANS.get(str(value).lower(), value)) for path, value in found]


def _is_within(value: Any, bound: ArgumentBound) -> bool:
    if bound.one_of and not any(
        value == choice and isinstance(value, bool) == isinstance(choice, bool)
        for choice in bound.one_of
    ):
        return False
    if bound.minimum is None and bound.maximum is None:
        return True
    number = _as_number(value)
    low = -math.inf if bound.minimum is None else bound.minimum
    high = math.inf if bound.maximum is None else bound.maximum
    return number is not None and low <= number <= high


def _as_number(value: Any) -> float | None:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def _range(bound: ArgumentBound) -> str:
    limits = [
        f"{words} {limit:.15g}"
        for words, limit in (("at least", bound.minimum), ("at most", bound.maximum))
        if limit is not None
    ]
    if bound.one_of:
        limits.append("one of " + ", ".join(map(str, bound.one_of)))
    return " and ".join(limits)
