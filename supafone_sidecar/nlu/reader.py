"""Reads one call's events, in order, and puts a `Reading` on each."""

from collections.abc import Mapping
from typing import TypeGuard

from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.agent_reading import AgentReading
from supafone_sidecar.nlu.caller_reading import read_caller
from supafone_sidecar.nlu.corrections import corrector_for
from supafone_sidecar.nlu.encoder import Encoded, shared_encoder
from supafone_sidecar.nlu.meanings import meanings_of
from supafone_sidecar.nlu.memory import Memory
from supafone_sidecar.nlu.texts import Encode, kept
from supafone_sidecar.nlu.tool_kind import kind_of
from supafone_sidecar.nlu.tool_outcome import outcome_of
from supafone_sidecar.nlu.toolbox import Toolbox
from supafone_sidecar.schema.corrections import Corrections
from supafone_sidecar.schema.events import Event, SpeechHeld, ToolCall, ToolResult, Transcript
from supafone_sidecar.schema.readings import Reading, SentenceReading
from supafone_sidecar.schema.rules import SpeechRule
from supafone_sidecar.schema.tools import ToolSpec
from supafone_sidecar.text.sentences import Span

Readable = Transcript | ToolCall | ToolResult | SpeechHeld
_SAME_JOB = 0.8


def needs_reading(event: Event) -> TypeGuard[Readable]:
    """A caller's partial gets no reading: its final will say the same."""
    if event.type == "transcript":
        return event.reading is None and (event.final or event.speaker == "agent")
    return isinstance(event, Readable) and event.reading is None


class Reader:
    __slots__ = ("_agent", "_caller_examples", "_corrector", "_memory", "_so_far", "_toolbox")

    def __init__(
        self,
        specs: Mapping[str, ToolSpec],
        corrections: Corrections | None = None,
        rules: tuple[SpeechRule, ...] = (),
    ) -> None:
        self._caller_examples, agent_examples = meanings_of(rules)
        self._toolbox, self._corrector = Toolbox(specs), corrector_for(corrections)
        self._memory = Memory(self._toolbox)
        self._agent = AgentReading(self._memory, self._toolbox, self._corrector, agent_examples)
        self._so_far: dict[Span, list[SentenceReading]] = {}
        """The sentences of the agent's last text, which its next partial will repeat."""

    @property
    def memory(self) -> Memory:
        return self._memory

    @property
    def toolbox(self) -> Toolbox:
        return self._toolbox

    def read(self, event: Event, infer: bool = True) -> list[str]:
        """Give the event a reading, if it needs one.

        Without `infer` it is made from what is known, and the texts that it lacks are returned.
        Encode those, clear the reading and ask again: a second pass may need more.
        """
        if not needs_reading(event):
            return []
        encoder, missing = shared_encoder(), list[str]()

        def if_known(text: str) -> Encoded | None:
            found = encoder.known(text)
            if found is None:
                missing.append(text)
            return found

        reading = self._reading(event, encoder.encode if infer else if_known, missing)
        reading.model = encoder.name
        if missing:
            reading.skipped = True
        event.reading = reading
        return list(dict.fromkeys(missing))

    def remember(self, event: Event, is_past: bool = False) -> None:
        """Take in an event that has been read, as the context of later ones."""
        if event.type != "transcript" or event.final:
            self._so_far = {}
            self._memory.take(event, is_past)

    def _reading(self, event: Readable, encode: Encode, missing: list[str]) -> Reading:
        if event.type == "tool_call":
            return self._tool_call(event, encode)
        if event.type == "tool_result":
            return self._tool_result(event, encode)
        if event.type == "transcript" and event.speaker == "caller":
            examples = self._caller_examples
            return read_caller(event.text, self._memory, self._corrector, examples, encode)
        before, self._so_far, sentences = self._so_far, {}, []
        for span in inputs.spans(event.text, event.type == "speech_held" or event.final):
            lacked = len(missing)
            read = before.get(span) or self._agent.of(span, event.text, encode)
            if len(missing) == lacked:
                self._so_far[span] = read
            sentences += read
        return Reading(sentences=sentences)

    def _tool_call(self, event: ToolCall, encode: Encode) -> Reading:
        toolbox, memory = self._toolbox, self._memory
        kind = kind_of(event.name, event.arguments, toolbox.specs.get(event.name), encode)
        backs, replaces = {}, []
        if kind.role != "read":
            attempt = toolbox.attempt(event)
            backs = {key: attempt.backs(said, encode) for key, said in memory.awaiting.items()}
        others = {use.name for use in memory.uses.values() if use.kind == kind} - {event.name}
        if others and kind.role == "write" and (ours := toolbox.text(event.name).read(encode)):
            theirs = {name: toolbox.text(name).read(encode) for name in sorted(others)}
            replaces = [name for name, it in theirs.items() if it and ours.likeness(it) > _SAME_JOB]
        return Reading(kind=kind, backs=kept(backs), replaces=replaces)

    def _tool_result(self, event: ToolResult, encode: Encode) -> Reading:
        use = self._memory.uses.get(event.tool_call_id)
        name = use.name if use else event.name or ""
        spec = self._toolbox.specs.get(name)
        kind = use.kind if use else kind_of(name, {}, spec, encode if name else lambda _: None)
        state, cause, passed = outcome_of(event, name, kind, spec, encode)
        return Reading(kind=kind, state=state, cause=cause, passed=passed)
