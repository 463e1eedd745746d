"""A write has failed: say so before the agent's next word, and hold to it until one succeeds."""

from collections.abc import Iterator

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.claims.admissions import admits_fault
from supafone_sidecar.reflexes.claims.lexicon import split
from supafone_sidecar.reflexes.claims.matching import topic_of
from supafone_sidecar.reflexes.claims.prohibitions import Prohibitions
from supafone_sidecar.reflexes.claims.wording import say, tool_fact
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event

# The agent sees a failed lookup for itself and has nothing to claim, so that is only a doubt.
_OF_A_WRITE, _OF_A_READ = 0.95, 0.4


class ToolFailed(Reflex):
    name = "tool_failed"
    cues = frozenset({"tool_result"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._held = Prohibitions()

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        use = call.tool
        assert use is not None
        if use.state not in ("failed", "cancelled"):
            yield from self._held.lifted_by(use, self.name)
        elif use.writes:
            self._held.add(topic_of(use), use.kind)
            case = "write" if use.state == "failed" else "cancelled"
            yield Finding(
                self.name,
                _OF_A_WRITE,
                Rank.TRUTH,
                tactical=say(self.name, case, use.kind.action),
                guardrails=(say("rules", "unconfirmed", use.kind.action),),
                facts=tool_fact(use),
                evidence=(use.call_event,),
                topic=topic_of(use),
                holds=True,
            )
        elif use.state == "failed":
            yield Finding(
                self.name,
                _OF_A_READ,
                tactical=say(self.name, "read", ""),
                facts=tool_fact(use),
                evidence=(use.call_event,),
            )

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        return (not finding.lifts and admits_fault(split(turn.text))) or None
