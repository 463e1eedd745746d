"""The agent is not speaking the caller's language.

The caller's language is weighed over turns, so one misheard turn changes nothing. A request changes
it at once. The agent's is read from its own words, so a call held in Spanish raises nothing.
"""

from collections.abc import Iterator
from dataclasses import replace

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.callers.hearing import hear
from supafone_sidecar.reflexes.callers.languages import (
    NAMES,
    asked_in_own_script,
    code_of,
    family,
    last_named,
)
from supafone_sidecar.reflexes.callers.listener import Listener, language_of
from supafone_sidecar.reflexes.callers.phrasebook import Hit
from supafone_sidecar.reflexes.callers.replies import agent_just
from supafone_sidecar.reflexes.callers.wording import worded
from supafone_sidecar.schema.belief import BeliefRevision
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event

# An agent that has been told this often cannot switch, and more steers would only crowd it.
_TIMES_TOLD = 3
_REQUESTED, _CANNOT, _SUSPECTED = 0.95, 0.8, 0.45


class LanguageMismatch(Reflex):
    name = "language_mismatch"
    cues = frozenset({"call_start", "caller", "agent"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._caller = Listener()
        self._agent = "en"
        self._told = 0
        self._lost = False
        """The caller cannot follow the agent, so a bare name of a language is a request."""

    def notice(self, event: Event, call: CallState) -> Iterator[Finding | BeliefRevision]:
        if event.type == "call_start":
            if event.language:
                self._agent = code_of(event.language)
                self._caller = Listener(self._agent)
        elif call.turn and call.turn.speaker == "caller":
            yield from self._hear_caller(call.turn, call)
        elif call.turn:
            matched = self._matches(self._agent)
            self._agent = language_of(call.turn.text, self._agent) or self._agent
            if matched and not self._matches(self._agent) and self._caller.evidence:
                yield from self._mismatch(call)

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        # These two ask for plainer speech or a question, not for a switch.
        if call.setup.contract.language_mode == "fixed" or finding.topic == "language_unknown":
            return None
        spoken = language_of(turn.text, self._caller.language)
        return None if spoken is None else self._matches(spoken)

    def _hear_caller(self, turn: Turn, call: CallState) -> Iterator[Finding | BeliefRevision]:
        heard, caller = hear(turn.text), self._caller
        hits = [hit for hit in heard.hits.get(self.name, ()) if not hit.guarded]
        before = caller.language
        if request := asked_in_own_script(turn.text) or (hits and _request(hits, call, self._lost)):
            caller.choose(request, _REQUESTED, turn)
            speaks_it, self._told, self._lost = True, 0, False
        else:
            speaks_it = caller.weigh(turn, heard.words, lambda: agent_just("asks_name", call))
        if caller.language != before:
            self._told = 0
        if speaks_it and code_of(call.belief.language) != caller.language:
            yield BeliefRevision(language=self._tag(call))
        if speaks_it and not self._matches(self._agent):
            yield from self._mismatch(call)
        elif any(hit.kind == "cannot" and last_named(hit.words) == self._agent for hit in hits):
            self._lost = True
            asked = worded(self.name, "unknown", _CANNOT, Rank.FLOW, language=NAMES[self._agent])
            yield replace(asked, topic="language_unknown")
        elif caller.suspected and family(caller.suspected) != family(self._agent):
            yield self._finding("detected", caller.suspected, _SUSPECTED, (), call)

    def _matches(self, language: str) -> bool:
        return family(language) == family(self._caller.language)

    def _tag(self, call: CallState) -> str:
        """Back in the declared language, its region is known again."""
        declared, code = call.declared_language, self._caller.language
        return declared if declared and code_of(declared) == code else code

    def _mismatch(self, call: CallState) -> Iterator[Finding]:
        caller = self._caller
        if self._told < _TIMES_TOLD:
            self._told += 1
            kind = "requested" if caller.is_chosen else "detected"
            yield self._finding(kind, caller.language, caller.confidence, caller.evidence, call)

    def _finding(
        self, kind: str, code: str, confidence: float, evidence: tuple[str, ...], call: CallState
    ) -> Finding:
        contract = call.setup.contract
        if contract.language_mode == "fixed" and code_of(contract.fixed_language or "") != code:
            kind = "fixed"
        language = NAMES.get(code, code)
        return worded(self.name, kind, confidence, Rank.FLOW, evidence=evidence, language=language)


def _request(hits: list[Hit], call: CallState, is_lost: bool) -> str | None:
    refused = {last_named(hit.words) for hit in hits if hit.kind == "cannot"}
    for hit in hits:
        code = last_named(hit.words)
        if code not in refused:
            is_in_english = NAMES[code].lower() in hit.words
            is_plain = hit.kind == "request" or is_lost or not is_in_english
            if is_plain or agent_just("asks_language", call):
                return code
    return None
