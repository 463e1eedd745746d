"""The agent says that something is done, and no tool result confirms it.

The words give the odds that a clause is a claim. The ledger either confirms it or moves those
odds: just after a failed write, even "see you on Tuesday" is one.
"""

import math
from collections.abc import Iterable

from supafone_sidecar.core.reflex import SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.tool_kind import ToolKind
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.claims.admissions import admits_fault
from supafone_sidecar.reflexes.claims.answering import own_deed
from supafone_sidecar.reflexes.claims.assent import assented
from supafone_sidecar.reflexes.claims.backing import Gap, gap_behind
from supafone_sidecar.reflexes.claims.lexicon import SENTENCE_ENDS, split
from supafone_sidecar.reflexes.claims.matching import topic_of
from supafone_sidecar.reflexes.claims.new_state import new_state
from supafone_sidecar.reflexes.claims.prohibitions import Prohibitions
from supafone_sidecar.reflexes.claims.requests import asks_for_go_ahead
from supafone_sidecar.reflexes.claims.spotting import Claim, spot
from supafone_sidecar.reflexes.claims.under_way import said_to_be_under_way
from supafone_sidecar.reflexes.claims.wording import safe_line, say, tool_fact
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event

_DOUBT, _IN_A_PROPOSAL = 0.3, 0.4
_CLAIMS_WEIGHED = 6
# A partial is read from a little before where the last one ended, since its end may be revised.
_REREAD = 6
# The rest of the sentence may yet change its sense, so a partial must be plainer than a final.
_SURE_MID_SENTENCE = 0.72
_SAFE_LINES = {"failed": "failed", "pending": "waiting", "unknown": "waiting", "missing": "missing"}

Unverified = tuple[float, Claim, Gap]


class UnverifiedClaim(Reflex):
    name = "unverified_claim"
    cues = frozenset({"agent", "agent_partial", "tool_result"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._held = Prohibitions()
        self._read_to = ("", 0)

    def notice(self, event: Event, call: CallState) -> Iterable[Finding]:
        if event.type == "tool_result":
            assert call.tool is not None
            return self._held.lifted_by(call.tool, self.name)
        turn = call.turn
        if turn is None or not call.sees_tools:
            return ()
        words, start = split(turn.text), 0
        if not turn.final:
            key, length = self._read_to
            start = max(0, min(length, len(words)) - _REREAD) if key == turn.key else 0
            self._read_to = turn.key, len(words)
        found = _unverified(words, start, turn.final, call)
        if found is None or (not turn.final and found[0] < _SURE_MID_SENTENCE):
            return ()
        _, claim, gap = found
        finding = self._finding(found, self.name)
        stand_in = ToolKind(True, claim.action, guessed=True, words=frozenset({claim.thing}))
        self._held.add(finding.topic, gap.use.kind if gap.use else stand_in)
        return (finding,)

    def screen(self, sentence: str, call: CallState) -> Finding | None:
        found = _unverified(split(sentence), 0, True, call) if call.sees_tools else None
        if found is None:
            return None
        _, claim, gap = found
        # English is also what a call is believed to be in until something shows otherwise.
        languages = call.belief.language, claim.lexicon.language
        spoken = languages[::-1] if call.belief.language.startswith("en") else languages
        return self._finding(found, "unspoken", safe_line(_SAFE_LINES[gap.case], *spoken))

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        if finding.lifts:
            return None
        words = split(turn.text)
        found = _unverified(words, 0, True, call)
        return (found is None or found[0] < SURE) and admits_fault(words)

    def _finding(self, found: Unverified, wording: str, instead: str = "") -> Finding:
        confidence, claim, gap = found
        use = gap.use
        action = (use.kind.action if use else "") or claim.action
        deed = action or ("book" if claim.is_of_a_booking else "")
        return Finding(
            self.name,
            confidence,
            Rank.TRUTH,
            tactical=say(wording, gap.case, deed),
            guardrails=(say("rules", "unconfirmed", deed),),
            facts=tool_fact(use) if use else (),
            evidence=tuple(filter(None, (use.call_event, use.result_event))) if use else (),
            topic=topic_of(use) if use else f"claim:{action}",
            # Nothing would lift a hold on a sentence that was screened, which leaves no memory.
            holds=not instead,
            safe_line=instead,
        )


def _unspotted(words: list[str], call: CallState) -> list[Claim]:
    """The claims that have no word for the classifier to stand on."""
    found = (
        assented(words, call),
        new_state(words),
        said_to_be_under_way(words, call),
        own_deed(words, call),
    )
    return [claim for claim in found if claim]


def _unverified(words: list[str], start: int, final: bool, call: CallState) -> Unverified | None:
    """The likeliest false claim in these words."""
    claims = spot(words, start)
    is_whole = final or not SENTENCE_ENDS.isdisjoint(words)
    if is_whole and (unspotted := _unspotted(words, call)) and not admits_fault(words):
        claims += unspotted
    if not claims:
        return None
    claims.sort(key=lambda claim: -claim.score)
    admits, worst, weighed = admits_fault(words), None, set()
    has_confirmed = False
    for claim in claims[:_CLAIMS_WEIGHED]:
        about = claim.action, claim.thing, claim.words[0]
        if about in weighed or (has_confirmed and (claim.implied or claim.score < 0)):
            continue
        weighed.add(about)
        gap = gap_behind(claim, call, admits)
        if gap is None or (gap.use is None and not call.sees_every_tool):
            has_confirmed = True
        elif final or not (claim.unfinished or (claim.open_ended and gap.case != "failed")):
            confidence = gap.certainty / (1 + math.exp(-claim.score - gap.prior))
            if gap.use is None and not claim.perfect and asks_for_go_ahead(words, claim.lexicon):
                confidence = min(confidence, _IN_A_PROPOSAL)
            if confidence >= _DOUBT and (worst is None or confidence > worst[0]):
                worst = confidence, claim, gap
    return worst
