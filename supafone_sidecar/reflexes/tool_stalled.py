"""A write has not answered in time, or has answered without confirming: "queued", or nothing."""

import math
from collections.abc import Iterable
from typing import get_args

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.reflex import Cue, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.claims.prohibitions import Prohibitions, topic_of
from supafone_sidecar.reflexes.claims.wording import deed_of, say, tool_fact
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event

_SECONDS = 5.0
_WATCHED = 32
# Many tools return nothing when all is well, so an empty result is only a doubt.
_STALLED, _EMPTY = 0.9, 0.4


class ToolStalled(Reflex):
    name = "tool_stalled"
    # A recording has no ticks, so any event may be the first to show that time has passed.
    cues = frozenset(get_args(Cue))

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._seconds = control.seconds or _SECONDS
        self._running: list[ToolUse] = []
        self._prohibitions = Prohibitions()
        self._resumed: dict[str, float] = {}
        """For a tool that waited on the conversation, when it went on. Never, while it waits."""

    def notice(self, event: Event, call: CallState) -> Iterable[Finding]:
        found: list[Finding] = []
        use = call.tool
        if event.type == "tool_call" and use and use.writes and call.sees_tools:
            self._running = [*self._running[1 - _WATCHED :], use]
        elif event.type == "tool_result" and use and use.writes:
            found += self._prohibitions.lifted_by(use, self.name)
            if use.state == "unknown" and use.cause != "unread":
                found.append(self._finding(use, _EMPTY if use.cause == "empty" else _STALLED))
        elif event.type == "stage":
            self._resumed = {key: min(at, call.now) for key, at in self._resumed.items()}
            self._resumed |= dict.fromkeys(event.awaited_by, math.inf)
        if self._running:
            running = [each for each in self._running if each.state == "pending"]
            self._running = [each for each in running if call.now < self._due(each)]
            found += (self._finding(e, _STALLED) for e in running if call.now >= self._due(e))
        return found

    def deadline(self, call: CallState) -> float | None:
        return min(filter(math.isfinite, map(self._due, self._running)), default=None)

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        return (not finding.lifts and turn.admits_fault) or None

    def _due(self, use: ToolUse) -> float:
        return max(use.called_at, self._resumed.get(use.tool_call_id, 0.0)) + self._seconds

    def _finding(self, use: ToolUse, confidence: float) -> Finding:
        self._prohibitions.add(topic_of(use), use)
        case = "timeout" if use.cause == "timeout" else use.state
        return Finding(
            self.name,
            confidence,
            Rank.TRUTH,
            tactical=say(self.name, case, deed_of(use)),
            guardrails=(say("rules", "unconfirmed", deed_of(use)),),
            facts=tool_fact(use),
            evidence=(use.call_event,),
            key=f"{use.call_event}:{use.state}",
            topic=topic_of(use),
            holds=True,
        )
