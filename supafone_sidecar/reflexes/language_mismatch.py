"""The agent is not speaking the caller's language.

Each side's language is weighed over turns (`callers/listener.py`), so one misheard turn changes
nothing. A request changes it at once.
"""

from collections.abc import Iterator

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.callers.hearing import Heard, hear
from supafone_sidecar.reflexes.callers.languages import NAMES, code_of, family, last_named
from supafone_sidecar.reflexes.callers.listener import Listener, language_of
from supafone_sidecar.reflexes.callers.replies import agent_just
from supafone_sidecar.reflexes.callers.wording import worded
from supafone_sidecar.schema.belief import BeliefRevision
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event

# An agent that has been told this often cannot switch, and more steers would only crowd it.
_TIMES_TOLD = 3


class LanguageMismatch(Reflex):
    name = "language_mismatch"
    cues = frozenset({"caller", "agent"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._caller, self._agent = Listener(), Listener()
        self._declared: str | None = None
        self._told = 0

    def notice(self, event: Event, call: CallState) -> Iterator[Finding | BeliefRevision]:
        turn = call.turn
        assert turn is not None
        if call.declared_language != self._declared:
            self._declared = call.declared_language
            declared = code_of(self._declared or "en")
            self._caller, self._agent = Listener(declared), Listener(declared)
        if turn.speaker == "agent":
            return self._hear_agent(turn, call)
        return self._hear_caller(turn, call)

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        spoken = language_of(turn.text, self._caller.language)
        if spoken is None or call.setup.contract.language_mode == "fixed" or self._agent_matches():
            return True if spoken and family(spoken) == family(self._caller.language) else None
        return family(spoken) == family(self._caller.language)

    def _hear_agent(self, turn: Turn, call: CallState) -> Iterator[Finding]:
        matched = self._agent_matches()
        self._agent.follow(turn)
        if matched and not self._agent_matches() and self._caller.evidence:
            yield from self._mismatch(call, self._caller.confidence)

    def _hear_caller(self, turn: Turn, call: CallState) -> Iterator[Finding | BeliefRevision]:
        heard, caller = hear(turn.text), self._caller
        before = caller.language
        if self.name in heard.hits and (request := _request(heard, call)):
            caller.choose(*request, turn)
            speaks_it = True
        else:
            speaks_it = caller.weigh(turn, heard.words, lambda: agent_just("asks_name", call))
        if caller.language != before:
            self._told = 0
        if speaks_it and family(code_of(call.belief.language)) != family(caller.language):
            yield BeliefRevision(language=caller.language)
        if speaks_it and not self._agent_matches():
            yield from self._mismatch(call, caller.confidence)
        elif self.name in heard.hits and (trouble := self._trouble(heard)):
            yield trouble
        elif caller.suspected and family(caller.suspected) != family(self._agent.language):
            yield self._finding("detected", caller.suspected, _SUSPECTED, (), call)

    def _agent_matches(self) -> bool:
        return family(self._agent.language) == family(self._caller.language)

    def _mismatch(self, call: CallState, confidence: float) -> Iterator[Finding]:
        caller = self._caller
        is_asked_now = caller.is_chosen and call.event_id in caller.evidence
        if self._told < _TIMES_TOLD or is_asked_now:
            self._told += 1
            kind = "requested" if caller.is_chosen else "detected"
            yield self._finding(kind, caller.language, confidence, caller.evidence, call)

    def _trouble(self, heard: Heard) -> Finding | None:
        """The caller says that they do not speak the agent's language, and names no other."""
        spoken = self._agent.language
        for hit in heard.hits[self.name]:
            if hit.kind == "cannot" and not hit.guarded and last_named(hit.words) == spoken:
                return worded(
                    self.name, "unknown", hit.confidence, Rank.FLOW, language=NAMES[spoken]
                )
        return None

    def _finding(
        self, kind: str, code: str, confidence: float, evidence: tuple[str, ...], call: CallState
    ) -> Finding:
        contract = call.setup.contract
        if contract.language_mode == "fixed" and code_of(contract.fixed_language or "") != code:
            kind = "fixed"
        language = NAMES.get(code, code)
        return worded(self.name, kind, confidence, Rank.FLOW, evidence=evidence, language=language)


_SUSPECTED = 0.4


def _request(heard: Heard, call: CallState) -> tuple[str, float] | None:
    hits = [hit for hit in heard.hits["language_mismatch"] if not hit.guarded]
    refused = {last_named(hit.words) for hit in hits if hit.kind == "cannot"}
    for hit in hits:
        code = last_named(hit.words)
        if hit.kind == "cannot" or code in refused:
            continue
        is_own_name = NAMES[code].lower() not in hit.words
        if hit.kind == "request" or is_own_name or agent_just("asks_language", call):
            return code, hit.confidence
    return None
