"""The business's own words: the prompt, the facts and mid-call knowledge."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from supafone_sidecar.core.state import CallState
from supafone_sidecar.text.tool_text import leaves, name_words

_KNOWN, _TOOL_USES, _RESULT_BYTES = 16, 24, 100_000


class Ungrounded(NamedTuple):
    about: str
    confidence: float
    reason: str
    """For the agent. It quotes figures only."""
    source: str = ""
    is_absence: bool = False
    line: str = ""
    """For the caller, in English, if the speech hold may stop it."""


def sources(call: CallState) -> Iterator[tuple[str, str]]:
    """Each text with the id of its event, newest first."""
    for each in call.knowledge[: -_KNOWN - 1 : -1]:
        yield each.event_id, "\n".join([each.text, *_lines(each.data)])
    if call.facts is not None:
        yield call.start_event or "", "\n".join(_lines(call.facts))
    if call.instructions:
        yield call.start_event or "", call.instructions


def results(call: CallState) -> str:
    uses = call.ledger.recent(_TOOL_USES)
    return "\n".join(use.result_json[:_RESULT_BYTES].decode(errors="ignore") for use in uses)


def _lines(data: Any) -> Iterator[str]:
    return (f"{name_words(key)}: {value}" for key, value in leaves(data) if value is not None)
