"""The agent's own voice keeps coming back as the caller's words."""

from collections.abc import Iterator

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event

# Once may be a caller who repeats a question while they think.
_REPEATS = 2


class Echo(Reflex):
    name = "echo"
    cues = frozenset({"echo"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._echoes: list[str] = []

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        repeats = self.control.repeats or _REPEATS
        if len(self._echoes) == repeats:
            return
        self._echoes.append(call.event_id)
        if len(self._echoes) == repeats:
            yield Finding(
                self.name,
                0.9,
                Rank.FLOW,
                tactical="Your own words are coming back as the caller's: the line has an echo. "
                "Do not answer them. If the caller is on speaker, ask them to turn it off.",
                evidence=tuple(self._echoes),
            )
