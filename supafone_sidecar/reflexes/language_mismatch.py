"""The agent is not speaking the caller's language.

The caller's language is weighed over turns, so one misheard turn changes nothing. A request changes
it at once. The agent's is read from its own words, so a call held in Spanish raises nothing.
"""

from collections.abc import Iterator
from dataclasses import replace

from supafone_sidecar.core.reflex import SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.nlu.language.evidence import language_of
from supafone_sidecar.nlu.language.names import NAMES, asked_in_own_script, code_of, family, named
from supafone_sidecar.nlu.language.words import split
from supafone_sidecar.reflexes.callers.speaker import SpeakerLanguage
from supafone_sidecar.reflexes.callers.wording import worded
from supafone_sidecar.schema.belief import BeliefRevision
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event

# An agent that has been told this often cannot switch, and more steers would only crowd it.
_TIMES_TOLD = 3
_REQUESTED, _CANNOT, _SUSPECTED = 0.95, 0.8, 0.45
_READ_CHARS, _BARE_NAME_WORDS, _SHORT_WORDS = 600, 3, 4


class LanguageMismatch(Reflex):
    name = "language_mismatch"
    cues = frozenset({"call_start", "caller", "agent"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._caller = SpeakerLanguage()
        self._agent = "en"
        self._told = 0
        self._lost = False
        """The caller cannot follow the agent, so a bare name of a language is a request."""

    def notice(self, event: Event, call: CallState) -> Iterator[Finding | BeliefRevision]:
        if event.type == "call_start":
            if event.language:
                self._agent = code_of(event.language)
                self._caller = SpeakerLanguage(self._agent)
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
        words, caller = split(turn.text[:_READ_CHARS]), self._caller
        before, names = caller.language, named(words)
        is_about_language = turn.label("language") >= SURE or self._picks_one(words, names, call)
        others = [code for code in names if family(code) != family(self._agent)]
        request = others[-1] if others and is_about_language else asked_in_own_script(turn.text)
        if not request and names and is_about_language and not self._matches(self._agent):
            request = self._agent if language_of(turn.text, before) != before else None
        if request:
            caller.choose(request, _REQUESTED, turn)
            speaks_it, self._told, self._lost = True, 0, False
        else:
            # A few words in answer to a question are often a name or a place.
            asked = call.turns.last("agent")
            is_answer = asked is not None and any(it.asks_for_something for it in asked.sentences)
            speaks_it = caller.weigh(turn, words, is_answer and len(words) <= _SHORT_WORDS)
        if caller.language != before:
            self._told = 0
        if speaks_it and code_of(call.belief.language) != caller.language:
            yield BeliefRevision(language=self._tag(call))
        if speaks_it and not self._matches(self._agent):
            yield from self._mismatch(call)
        elif names and not request and turn.label("language") >= SURE > turn.label("request"):
            self._lost = True
            lost = worded(self.name, "unknown", _CANNOT, Rank.FLOW, language=NAMES[self._agent])
            yield replace(lost, topic="language_unknown")
        elif caller.suspected and family(caller.suspected) != family(self._agent):
            yield self._finding("detected", caller.suspected, _SUSPECTED, (), call)

    def _picks_one(self, words: list[str], names: list[str], call: CallState) -> bool:
        """A bare name may as well answer "which cuisine?", so the talk must be of languages."""
        if not names or len(words) > _BARE_NAME_WORDS:
            return False
        asked = call.turns.last("agent")
        offered = named(split(asked.text[-_READ_CHARS:])) if asked else []
        return self._lost or self._agent in offered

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
