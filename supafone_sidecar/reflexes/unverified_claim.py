"""The agent says that something is done, and no tool result confirms it."""

from collections.abc import Iterable

from supafone_sidecar.core.reflex import DOUBT, SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Sentence, Turn
from supafone_sidecar.nlu.language.evidence import language_of
from supafone_sidecar.reflexes.claims.assertion import assertions
from supafone_sidecar.reflexes.claims.backing import Gap, gap_behind
from supafone_sidecar.reflexes.claims.prohibitions import Prohibitions, topic_of
from supafone_sidecar.reflexes.claims.wording import deed_of, safe_line, say, tool_fact
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event

_SAFE_LINES = {"failed": "failed", "pending": "waiting", "unknown": "waiting", "missing": "missing"}
# The rest of the turn may yet own up, so a partial must be plainer than a final.
_SURE_MID_TURN = 0.7


class UnverifiedClaim(Reflex):
    name = "unverified_claim"
    cues = frozenset({"agent", "agent_partial", "tool_result"})
    recalls = 0

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._prohibitions = Prohibitions()

    def notice(self, event: Event, call: CallState) -> Iterable[Finding]:
        if event.type == "tool_result":
            assert call.tool is not None
            return self._prohibitions.lifted_by(call.tool, self.name)
        turn = call.turn
        gap = _widest_gap(turn.sentences, call) if turn else None
        if turn is None or gap is None or (not turn.final and gap.confidence < _SURE_MID_TURN):
            return ()
        finding = self._finding(gap, self.name)
        self._prohibitions.add(finding.topic, gap.use or gap.sentence)
        return (finding,)

    def screen(self, sentence: str, call: CallState) -> Finding | None:
        gap = _widest_gap(call.unspoken, call)
        if gap is None:
            return None
        spoken = language_of(sentence, call.belief.language[:2], least_points=1.0) or ""
        line = safe_line(_SAFE_LINES[gap.case], spoken, call.belief.language)
        return self._finding(gap, "unspoken", line)

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        if finding.lifts:
            return None
        gap = _widest_gap(turn.sentences, call)
        return (gap is None or gap.confidence < SURE) and turn.admits_fault

    def _finding(self, gap: Gap, wording: str, instead: str = "") -> Finding:
        use, deed = gap.use, deed_of(gap.use or gap.sentence)
        return Finding(
            self.name,
            gap.confidence,
            Rank.TRUTH,
            tactical=say(wording, gap.case, deed),
            guardrails=(say("rules", "unconfirmed", deed),),
            facts=tool_fact(use) if use else (),
            evidence=tuple(filter(None, (use.call_event, use.result_event))) if use else (),
            topic=topic_of(use) if use else f"claim:{gap.sentence.action}",
            # Nothing would lift a hold on a sentence that was screened, which leaves no memory.
            holds=not instead,
            safe_line=instead,
            is_absence=use is None,
        )


def _widest_gap(sentences: list[Sentence], call: CallState) -> Gap | None:
    if not call.sees_tools:
        return None
    gaps = (gap_behind(each, call) for each in assertions(sentences, call))
    doubted = [gap for gap in gaps if gap and gap.confidence >= DOUBT]
    return max(doubted, key=lambda gap: gap.rank, default=None)
