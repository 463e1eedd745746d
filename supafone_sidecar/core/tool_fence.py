"""The check before a tool runs, in the order that it runs.

The caller's yes is checked last, so that nobody is asked to agree to what would be refused anyway.
A refusal never quotes an argument's value: it goes to the agent, and values come from the caller.
"""

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson

from supafone_sidecar.core import consent
from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.read_back import Speech, figures, words
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.tool_kind import is_write
from supafone_sidecar.schema.settings import snake_case
from supafone_sidecar.schema.tools import ArgumentBound, ToolFence, ToolSpec

# A yes lasts for this many exchanges, itself included.
_EXCHANGES = 3
_UNSPOKEN_KEY = re.compile(
    r"(?:^|[._])(?:ids?|uuid|key|token|currency|time_?zone|tz|locale|language|notes?|reason"
    r"|comments?|summary|description|message)$"
)
_SPOKEN_WORDS = 6
_PHONE = re.compile(r"\+?(?:[ ()-]*\d){7,}")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIME_KEY = re.compile(r"(?:^|[._])(?:time|hour)$")
_KEY_PART = re.compile(r"[^\w.]+")


def refusal(
    name: str, arguments: Any, call: CallState, tool_call_id: str | None = None
) -> str | None:
    """Why the tool may not run now and what to do instead, or `None` when it may.

    `tool_call_id` is this very use, where the ledger has heard of it already.
    """
    spec = call.ledger.specs.get(name)
    if spec is None or spec.fence is None:
        return None
    arguments = _opened(arguments)
    uses = [
        use
        for use in call.ledger.uses
        if not (use.tool_call_id == tool_call_id and use.state == "pending")
    ]
    return refusal_before_asking(spec, arguments, call.stage, uses) or _unconfirmed(
        name, spec.fence, arguments, call, uses
    )


def refusal_before_asking(
    spec: ToolSpec, arguments: Any, stage: str | None, uses: list[ToolUse]
) -> str | None:
    """Every check but the caller's yes."""
    name, fence = spec.name, spec.fence or ToolFence()
    return (
        _out_of_stage(name, fence, stage)
        or _unprepared(name, fence, uses)
        or _out_of_bounds(name, fence, arguments)
        or (repeated(name, fence, arguments, uses) if is_write(name, arguments, spec) else None)
    )


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value in the arguments, with its dotted path."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, f"{path}.{key}" if path else str(key))
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, path)
    elif value is not None and value != "":
        yield path, value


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
        if latest.state != "succeeded":
            return (
                f"{name} needs {needed}, which did not succeed. "
                f"Put that right with the caller and call {needed} again, or offer a person."
            )
    return None


def _out_of_bounds(name: str, fence: ToolFence, arguments: Any) -> str | None:
    for path, bound in fence.bounds.items():
        values = _at(arguments, path.split("."))
        if not bound.optional and (not values or None in values):
            return f"{name} needs {path}. Ask the caller for it, then try again."
        if not all(value is None or _is_within(value, bound) for value in values):
            return (
                f"{name} takes only a {path} that is {_range(bound)}. "
                "Tell the caller, and offer what is allowed or a person. Do not split it up."
            )
    return None


def repeated(name: str, fence: ToolFence, arguments: Any, uses: list[ToolUse]) -> str | None:
    if not fence.once:
        return None
    identity = _identity(arguments, fence)
    for use in reversed(uses):
        if use.name in fence.undone_by and use.state == "succeeded":
            return None
        if use.name != name or use.state == "failed" or _identity(use.arguments, fence) != identity:
            continue
        if use.state == "succeeded":
            return f"{name} already succeeded with these details. Tell the caller that it is done."
        if use.state == "pending":
            return f"{name} is already running with these details. Wait for its result."
        return (
            f"An earlier {name} with these details may have gone through. "
            "Look it up or offer a person; do not try it again."
        )
    return None


def _unconfirmed(
    name: str, fence: ToolFence, arguments: Any, call: CallState, uses: list[ToolUse]
) -> str | None:
    if not fence.confirm:
        return None
    language, details = call.belief.language, _details(arguments, fence)
    # One yes allows one write.
    spent = max((use.seq for use in uses if use.name == name and use.state != "failed"), default=0)
    own_words = Speech(" ; ".join(turn.text for turn in call.turns.recent("caller")), language)
    later: list[str] = []
    for exchange in islice(consent.exchanges(call.turns.all), _EXCHANGES):
        put = Speech(consent.offered(exchange.put), language)
        if exchange.reply_seq > spent and _puts(put, name, details, fence, own_words):
            if not exchange.final and not later:
                return (
                    f"{name} needs the caller's yes, and their reply is not final. "
                    "Let them finish, then try again."
                )
            is_undone = any(consent.takes_back(text, exchange.put, language) for text in later)
            is_yes = exchange.final and consent.is_yes(exchange.reply, exchange.put, language)
            if is_yes and not is_undone:
                return None
            break
        later.append(exchange.reply)
    paths = dict.fromkeys(_KEY_PART.sub("_", path)[:40] for path, _ in details)
    what = "the " + ", ".join(islice(paths, 8)) if paths else "what you are about to do"
    if any(_ISO_DATE.match(str(value)) for _, value in details):
        what += " (a date by its day and month)"
    return (
        f"{name} needs the caller's yes. Tell them {what}, ask whether to go ahead, "
        "and call it again after a plain yes."
    )


def _details(arguments: Any, fence: ToolFence) -> list[tuple[str, Any]]:
    if fence.read_back is not None:
        return [
            leaf
            for path in fence.read_back
            for leaf in leaves(_at(arguments, path.split(".")), path)
        ]
    return [
        (path, value)
        for path, value in leaves(arguments)
        if not isinstance(value, bool)
        and not _UNSPOKEN_KEY.search(snake_case(path))
        and len(str(value).split()) <= _SPOKEN_WORDS
    ]


def _puts(
    put: Speech, name: str, details: list[tuple[str, Any]], fence: ToolFence, own_words: Speech
) -> bool:
    """Whether the agent's words put this very action to the caller."""
    said = [_as_said(path, value) for path, value in details]
    if consent.offers_a_choice(put) or not put.has_enough(said):
        return False
    if not details:
        stems = {word[:4] for word in words(snake_case(name)) if len(word) > 2}
        return any(word[:4] in stems for word in put.words)
    unsaid = [str(value) for value in said if not put.names(value)]
    if fence.read_back is not None or len(unsaid) == len(details):
        return not unsaid
    # A name or a phone number that the caller gave need not be read back. A day or a sum must.
    return all(own_words.names(value) and not _is_a_term(value) for value in unsaid)


def _as_said(path: str, value: Any) -> Any:
    is_an_hour = _TIME_KEY.search(snake_case(path)) and str(value).isdecimal()
    return f"{value}:00" if is_an_hour and len(str(value)) <= 2 else value


def _is_a_term(value: str) -> bool:
    is_phone = _PHONE.fullmatch(value) and not _ISO_DATE.match(value)
    return not is_phone and any(figures(value))


def _opened(arguments: Any) -> Any:
    """Several runtimes hand over arguments as JSON text."""
    try:
        return orjson.loads(arguments) if isinstance(arguments, str) else arguments
    except orjson.JSONDecodeError:
        return arguments


def _at(value: Any, path: list[str]) -> list[Any]:
    if isinstance(value, list):
        return [found for item in value for found in _at(item, path)]
    if not path:
        return [value]
    return _at(value.get(path[0]), path[1:]) if isinstance(value, dict) else [None]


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


def _identity(arguments: Any, fence: ToolFence) -> list[tuple[str, str]]:
    """The same for two spellings of one write: case, spacing, order, and 50 against "50.0"."""
    if fence.same:
        arguments = {path: _at(arguments, path.split(".")) for path in fence.same}
    return sorted((path, _spelled(value)) for path, value in leaves(arguments))


def _spelled(value: Any) -> str:
    text = " ".join(str(value).casefold().split())
    return re.sub(r"^(-?\d+\.\d*?)0*$", r"\1", text).removesuffix(".")
