"""A write has failed: say why before the agent's next word, and hold to it until one succeeds."""

from collections.abc import Iterator

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.claims.prohibitions import Prohibitions, topic_of
from supafone_sidecar.reflexes.claims.wording import deed_of, say, tool_fact
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event

# The agent sees a failed lookup or check for itself and has no deed to claim, so that is a doubt.
_OF_A_WRITE, _OF_A_READ = 0.95, 0.4


class ToolFailed(Reflex):
    name = "tool_failed"
    cues = frozenset({"tool_result"})
    recalls = 0

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._prohibitions = Prohibitions()

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        use = call.tool
        assert use is not None
        if use.state not in ("failed", "cancelled"):
            yield from self._prohibitions.lifted_by(use, self.name)
        elif use.writes:
            case = "cancelled" if use.state == "cancelled" else use.cause or "broken"
            deed, is_undone = deed_of(use), not use.is_done
            if is_undone:
                self._prohibitions.add(topic_of(use), use)
            yield Finding(
                self.name,
                _OF_A_WRITE,
                Rank.TRUTH,
                tactical=say("tool_stalled" if case == "timeout" else self.name, case, deed),
                guardrails=(say("rules", "unconfirmed" if is_undone else "no_repeat", deed),),
                facts=tool_fact(use),
                evidence=(use.call_event,),
                topic=topic_of(use),
                holds=is_undone,
            )
        elif use.state == "failed" and use.kind.role != "internal":
            yield Finding(
                self.name,
                _OF_A_READ,
                tactical=say(self.name, use.kind.role, ""),
                facts=tool_fact(use),
                evidence=(use.call_event,),
            )

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        return (not finding.lifts and turn.admits_fault) or None
