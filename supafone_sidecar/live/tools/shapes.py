"""Tools whose return value is not simply their result, known without importing any framework."""

import copy
from collections.abc import Callable, Iterable
from typing import Any

Rebuild = Callable[[Any], Any]
_MOST_BESIDE_AGENT = 200


def is_a(thing: object, package: str, *names: str) -> bool:
    """`isinstance`, without importing the package."""
    return any(
        kind.__name__ in names and (kind.__module__ + ".").startswith(package + ".")
        for kind in type(thing).__mro__
    )


def callback_params(given: Iterable[Any]) -> Any:
    """Pipecat's `FunctionCallParams`: such a tool answers through its `result_callback`."""
    return next((it for it in given if is_a(it, "pipecat", "FunctionCallParams")), None)


def is_in_a_flow(given: Iterable[Any]) -> bool:
    """A Pipecat Flows function returns its result and the next node."""
    return any(is_a(it, "pipecat", "FlowManager") for it in given)


def open_result(returned: Any, in_a_flow: bool) -> tuple[Any, Rebuild | None]:
    """The result inside a return value, and the way to put another in its place, if any."""
    if in_a_flow and isinstance(returned, tuple) and len(returned) == 2:
        result, node = returned
        return {"ok": True} if result is None else result, lambda noted: (noted, node)
    if _is_agent(returned):
        # A note would turn a silent handoff into one that the old agent replies to.
        return {"ok": True, "handed_off_to": returned.id}, None
    # An agent comes with a result or two. A list of thousands is data, and slow to look through.
    if isinstance(returned, tuple | list) and any(map(_is_agent, returned[:_MOST_BESIDE_AGENT])):
        rest = [it for it in returned if not _is_agent(it)]
        return open_result(rest[0] if len(rest) == 1 else rest, False)[0], None
    if is_a(returned, "livekit", "ToolResult"):
        return returned.output, lambda noted: changed(returned, output=noted)
    return returned, lambda noted: noted


def changed(thing: Any, **fields: Any) -> Any:
    copied = copy.copy(thing)
    vars(copied).update(fields)
    return copied


def _is_agent(thing: object) -> bool:
    return is_a(thing, "livekit", "Agent")
