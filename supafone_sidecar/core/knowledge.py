"""What the agent was given during the call: evidence for what it may say, never for an action."""

from typing import Any, NamedTuple

from supafone_sidecar.schema.events import Knowledge

MAX_KEPT = 64


class Known(NamedTuple):
    event_id: str
    text: str
    data: Any
    source: str | None


def remember(known: list[Known], event: Knowledge, event_id: str) -> None:
    """Newest last. Retrieval repeats itself, so a repeat moves up and evicts nothing."""
    if not event.text and event.data is None:
        return
    fresh = Known(event_id, event.text or "", event.data, event.source)
    known[:] = [each for each in known if each[1:] != fresh[1:]][1 - MAX_KEPT :]
    known.append(fresh)
