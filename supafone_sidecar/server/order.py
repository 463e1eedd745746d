"""Once an event is refused for now, its call's later events must not overtake it."""

from time import monotonic
from typing import Any

from supafone_sidecar.schema.errors import OverloadError
from supafone_sidecar.schema.limits import MAX_LIVE_CALLS
from supafone_sidecar.server.frames import Frame

# Longer than our clients wait before resending. A client that never resends gets on after it.
_HELD_SECONDS = 6.0
_FOR_NOW = ("overloaded", "rate_limited")


class Order:
    """One for each socket or request."""

    def __init__(self) -> None:
        self.refused: dict[str, tuple[Frame, float]] = {}

    def note(self, error: Frame, given: Any = None) -> None:
        # Clients may drop a partial or a tick rather than send it again.
        is_droppable = isinstance(given, dict) and (
            given.get("final") is False or given.get("type") == "tick"
        )
        if error["code"] in _FOR_NOW and "id" in error and "call_id" in error and not is_droppable:
            self.refused.setdefault(error["call_id"], (error, monotonic() + _HELD_SECONDS))
            if len(self.refused) > MAX_LIVE_CALLS:
                del self.refused[next(iter(self.refused))]

    def check(self, given: Any) -> None:
        call_id = str(given.get("call_id")) if isinstance(given, dict) else ""
        if call_id not in self.refused:
            return
        first, until = self.refused[call_id]
        if str(given.get("id")) == first["id"] or monotonic() > until:
            del self.refused[call_id]
            return
        behind = OverloadError(f"send the call's event {first['id']!r} again first")
        behind.code = first["code"]
        raise behind
