"""Reads one call's events, in order, and puts a `Reading` on each.

A first pass reads each sentence alone. Only for the few that may be claims or promises does a
second pass read the call's tool calls, to see which would make them true. The reader remembers just
enough of the call for that.
"""

import zlib
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.corrections import corrector_for
from supafone_sidecar.nlu.encoder import Encoded, shared_encoder
from supafone_sidecar.nlu.meanings import meanings_of
from supafone_sidecar.nlu.tool_kind import Encode, kind_of
from supafone_sidecar.nlu.tool_outcome import outcome_of
from supafone_sidecar.schema.corrections import Corrections
from supafone_sidecar.schema.events import Event, SpeechHeld, ToolCall, ToolResult, Transcript
from supafone_sidecar.schema.readings import FACTS, Reading, SentenceReading, ToolKind
from supafone_sidecar.schema.rules import SpeechRule
from supafone_sidecar.schema.tools import ToolSpec
from supafone_sidecar.text.sentences import Span, clauses, sentences

Readable = Transcript | ToolCall | ToolResult | SpeechHeld
_NEEDS_EVIDENCE = ("done", "status", "promise", "lookup", "followup")
_WORTH_KEEPING, _WORTH_A_SECOND_PASS, _ALIKE, _SAME_JOB = 0.02, 0.2, 0.6, 0.8
_MAY_BE_A_SLOT, _IS_A_CALENDAR, _PLAIN_ACTION = 0.3, 0.6, 0.7
_FINDS_A_RECORD = "Let me look up your account."
_FINDS_SLOTS = ("Let me check which times are available.", "Let me see what openings we have.")
_PLAINLY_A_CLAIM = 0.9
_MOST_SENTENCES, _CALLER_SENTENCES, _TURN_CHARS = 40, 12, 6000
_WRITES_KEPT, _OTHERS_KEPT, _SAID_KEPT, _MOST_DECLARED = 16, 6, 8, 40


@dataclass(slots=True)
class _Use:
    name: str
    kind: ToolKind
    attempt: str
    returned: str = ""
    """Only a success's result is evidence of what was done."""

    @property
    def text(self) -> str:
        return self.attempt + self.returned


class Reader:
    __slots__ = (
        "_agent_examples",
        "_asked",
        "_awaiting",
        "_caller_examples",
        "_corrector",
        "_facts",
        "_heard",
        "_known",
        "_specs",
        "_uses",
    )

    def __init__(
        self,
        specs: Mapping[str, ToolSpec],
        corrections: Corrections | None = None,
        rules: tuple[SpeechRule, ...] = (),
    ) -> None:
        self._caller_examples, self._agent_examples = meanings_of(rules)
        self._specs, self._corrector = specs, corrector_for(corrections)
        self._uses: dict[str, _Use] = {}
        self._facts = ""
        self._awaiting: dict[str, str] = {}
        """Claims and promises that a later tool call may make true, by key."""
        self._asked: dict[str, str] = {}
        self._heard: deque[tuple[str, list[str]]] = deque(maxlen=4)
        self._known: dict[str, Encoded] = {}
        """What the texts above were read as, since busy calls push them out of the encoder's."""

    def read(self, event: Event, infer: bool = True) -> list[str]:
        """Give the event a reading, unless it has one.

        Without `infer` it is made from what is known, and the texts that it lacks are returned.
        Encode those, clear the reading and ask again: a second pass may need more.
        """
        missing: list[str] = []
        if isinstance(event, Readable) and event.reading is None:
            reading = self._reading(event, self._encoding(None if infer else missing))
            reading.model = shared_encoder().name
            if missing:
                reading.skipped = True
            event.reading = reading
        return list(dict.fromkeys(missing))

    def remember(self, event: Event, is_past: bool = False) -> None:
        """Take in an event that has been read, as the context of later ones."""
        if event.type == "call_start" and event.facts is not None:
            self._facts = inputs.tool_use("get_customer_record", None, {}, event.facts)
        elif isinstance(event, ToolCall | ToolResult) and event.reading:
            self._remember_tool(event, event.reading)
        elif isinstance(event, Transcript) and event.final and event.reading:
            self._remember_turn(event, event.reading)
        else:
            return
        if is_past:  # A resumed call has had nothing encoded here.
            return
        kept = [self._facts, *self._awaiting.values(), *self._asked.values()]
        kept += [use.text for use in self._uses.values()]
        kept += [text for _, passages in self._heard for text in passages]
        known = ((text, self._known.get(text) or shared_encoder().known(text)) for text in kept)
        self._known = {text: encoded for text, encoded in known if encoded}

    def _encoding(self, missing: list[str] | None) -> Encode:
        encoder = shared_encoder()

        def encode(text: str) -> Encoded | None:
            if found := self._known.get(text) or encoder.known(text):
                return found
            if missing is None:
                return encoder.encode(text)
            missing.append(text)
            return None

        return encode

    def _reading(self, event: Readable, encode: Encode) -> Reading:
        if isinstance(event, ToolCall):
            return self._tool_call(event, encode)
        if isinstance(event, ToolResult):
            return self._tool_result(event, encode)
        if isinstance(event, Transcript) and event.speaker == "caller":
            return self._caller(event.text, encode) if event.final else Reading()
        spans = _spans(event.text, isinstance(event, SpeechHeld) or event.final)
        claims = (part for span in spans for part in _each_claim(span, event.text, encode))
        read = (self._sentence(span, encode) for span in claims)
        return Reading(sentences=[sentence for sentence in read if sentence])

    def _caller(self, text: str, encode: Encode) -> Reading:
        texts = _passages(text)
        passages = [read for read in map(encode, texts) if read]
        heads = [self._corrector.heard("caller", passage) for passage in passages]
        labels = {name: max(head[name] for head in heads) for name in (heads[0] if heads else ())}
        if len(heads) > 1:
            # A yes holds only if nothing in the turn takes it back.
            labels["yes"] = min(head["yes"] for head in heads)
        repeats = {
            event_id: passages[0].likeness(before)
            for event_id, earlier in self._heard
            if passages and earlier and (before := encode(earlier[0]))
        }
        actions = passages[-1].head("action") if labels.get("request", 0) >= 0.5 else {}
        wants = next(iter(_kept(actions, _PLAIN_ACTION)), "any")
        # Also a sentence at a time, since the rest of a turn blurs the meaning of one.
        spans = _spans(text, True)[-_CALLER_SENTENCES:] if self._caller_examples else []
        parts = [*texts, *(inputs.speech(span.text) for span in spans)] if spans else []
        like = self._caller_examples.of(parts, encode)
        return Reading(like=like, labels=_kept(labels), repeats=_kept(repeats, _ALIKE), wants=wants)

    def _sentence(self, span: Span, encode: Encode) -> SentenceReading | None:
        text = inputs.speech(span.text)
        said = encode(text)
        if said is None:
            return None
        acts = self._corrector.heard("agent", said)
        # Asking to hear it again is the same from either speaker.
        acts["repeat"] = said.head("caller")["repeat"]
        found: dict[str, Any] = {"key": _key(span.text), "span": span[:2], "acts": _kept(acts)}
        if like := self._agent_examples.of([text], encode):
            found["like"] = like
        if acts["ask"] >= 0.5:
            asked = {key: encode(question) for key, question in self._asked.items()}
            alike = {key: said.likeness(each) for key, each in asked.items() if each}
            found["repeats"] = _kept(alike, _ALIKE)
        if acts["goodbye"] >= 0.5:
            found["needs"] = self._hangup(encode)
        elif acts["slots"] >= _MAY_BE_A_SLOT:
            found["needs"] = self._calendar(encode)
        actions = said.head("action")
        if max(acts[act] for act in (*_NEEDS_EVIDENCE, "offer")) >= _WORTH_A_SECOND_PASS:
            found["action"] = max(actions, key=actions.__getitem__)
        if max(acts[act] for act in _NEEDS_EVIDENCE) < _WORTH_A_SECOND_PASS:
            return SentenceReading(**found)
        # What is only read back needs no look-up beside it, just the writes that it may be about.
        is_claim = acts["done"] >= _WORTH_A_SECOND_PASS
        texts = {
            at: use.text for at, use in self._uses.items() if is_claim or use.kind.role != "read"
        }
        if is_claim and self._facts:
            texts[FACTS] = self._facts
        is_about_a_deed = is_claim or acts["promise"] >= _WORTH_A_SECOND_PASS
        writes = self._writes(encode) if is_about_a_deed else {}
        taught = self._corrector.backing(said)
        backed = {at: 1.0 for at, use in self._uses.items() if use.name in taught}
        return SentenceReading(
            **found,
            tools=_kept({at: _backs(use, text, encode) for at, use in texts.items()} | backed),
            fits=_kept({name: _backs(tool, text, encode) for name, tool in writes.items()}, 0),
        )

    def _writes(self, encode: Encode) -> dict[str, str]:
        """Every write that the agent is known to have, called or not."""
        called = [use.name for use in self._uses.values() if use.kind.role == "write"]
        names = [name for name, kind in self._declared(encode).items() if kind.role == "write"]
        return {name: self._tool(name) for name in (*called, *names)}

    def _declared(self, encode: Encode) -> dict[str, ToolKind]:
        declared = islice(self._specs.items(), _MOST_DECLARED)
        return {name: kind_of(name, {}, spec, encode) for name, spec in declared}

    def _hangup(self, encode: Encode) -> str:
        kinds = self._declared(encode).items()
        return next((name for name, kind in kinds if kind.action == "hangup"), "")

    def _calendar(self, encode: Encode) -> str:
        """The look-up that finds free slots: the latest such called, or else one declared."""
        called = [(use.name, use.kind) for use in reversed(self._uses.values())]
        for name, kind in (*called, *self._declared(encode).items()):
            if kind.role == "read":
                tool = self._tool(name)
                fits = sum(_backs(tool, said, encode) for said in _FINDS_SLOTS) / len(_FINDS_SLOTS)
                if fits >= _IS_A_CALENDAR and fits > _backs(tool, _FINDS_A_RECORD, encode):
                    return name
        return ""

    def _tool_call(self, event: ToolCall, encode: Encode) -> Reading:
        kind = kind_of(event.name, event.arguments, self._specs.get(event.name), encode)
        backs, replaces = {}, []
        if kind.role != "read":
            attempt = self._attempt(event)
            backs = {key: _backs(attempt, said, encode) for key, said in self._awaiting.items()}
        others = {use.name for use in self._uses.values() if use.kind == kind} - {event.name}
        if others and kind.role == "write" and (ours := encode(self._tool(event.name))):
            theirs = {name: encode(self._tool(name)) for name in sorted(others)}
            replaces = [name for name, it in theirs.items() if it and ours.likeness(it) > _SAME_JOB]
        return Reading(kind=kind, backs=_kept(backs), replaces=replaces)

    def _tool_result(self, event: ToolResult, encode: Encode) -> Reading:
        use = self._uses.get(event.tool_call_id)
        name = use.name if use else event.name or ""
        spec = self._specs.get(name)
        kind = use.kind if use else kind_of(name, {}, spec, encode if name else lambda _: None)
        state, cause, passed = outcome_of(event, name, kind, spec, encode)
        return Reading(kind=kind, state=state, cause=cause, passed=passed)

    def _tool(self, name: str) -> str:
        spec = self._specs.get(name)
        return inputs.tool(name, spec.description if spec else None)

    def _attempt(self, event: ToolCall | ToolResult) -> str:
        spec = self._specs.get(event.name or "")
        arguments = event.arguments if isinstance(event, ToolCall) else {}
        return inputs.tool_use(event.name or "", spec.description if spec else None, arguments)

    def _remember_tool(self, event: ToolCall | ToolResult, reading: Reading) -> None:
        use = self._uses.pop(event.tool_call_id, None)
        if use is None or (isinstance(event, ToolCall) and use.name != event.name):
            use = _Use(event.name or "", reading.kind or ToolKind(), self._attempt(event))
        if isinstance(event, ToolResult) and reading.state == "succeeded":
            use.returned = inputs.evidence(event.result)
        self._uses[event.tool_call_id] = use
        is_write = use.kind.role != "read"
        alike = [at for at, it in self._uses.items() if (it.kind.role != "read") == is_write]
        for at in alike[: -(_WRITES_KEPT if is_write else _OTHERS_KEPT)]:
            del self._uses[at]

    def _remember_turn(self, event: Transcript, reading: Reading) -> None:
        if event.speaker == "caller":
            self._heard.append((event.id or "", _passages(event.text)[:2]))
            return
        for sentence in reading.sentences:
            text, acts = inputs.speech(event.text[slice(*sentence.span)]), sentence.acts
            if max(acts.get(act, 0) for act in ("done", "promise", "followup")) >= 0.3:
                _keep(self._awaiting, sentence.key, text)
            if acts.get("ask", 0) >= 0.5:
                _keep(self._asked, sentence.key, text)


def _each_claim(span: Span, text: str, encode: Encode) -> list[Span]:
    """ "I've moved it and I've refunded you" is two claims, and each needs its own tool."""

    def is_claim(part: Span, least: float = _PLAINLY_A_CLAIM) -> bool:
        read = encode(inputs.speech(part.text))
        return read is not None and read.head("act")["done"] >= least

    parts = clauses(text, span)
    return (
        parts
        if len(parts) > 1 and is_claim(span, _WORTH_A_SECOND_PASS) and all(map(is_claim, parts))
        else [span]
    )


def _backs(use: str, sentence: str, encode: Encode) -> float:
    tool, said = encode(use), encode(sentence)
    if tool is None or said is None:
        return 0.0
    return shared_encoder().backs(tool, said, inputs.shared_words(use, sentence))


def _spans(text: str, is_whole: bool) -> list[Span]:
    """Of a very long turn, the start and the end."""
    half = _TURN_CHARS // 2
    if len(text) <= _TURN_CHARS:
        found = sentences(text, is_whole)
    else:
        skipped = len(text) - half
        tail = sentences(text[skipped:], is_whole)[1:]
        found = sentences(text[:half], False)
        found += [Span(start + skipped, end + skipped, said) for start, end, said in tail]
    if len(found) > _MOST_SENTENCES:
        del found[_MOST_SENTENCES // 2 : -_MOST_SENTENCES // 2]
    return found


def _passages(text: str) -> list[str]:
    half = _TURN_CHARS // 2
    return inputs.passages(text if len(text) <= _TURN_CHARS else f"{text[:half]}\n{text[-half:]}")


def _key(sentence: str) -> str:
    return f"{zlib.crc32(sentence.encode()):08x}"


def _kept(scores: dict[str, float], least: float = _WORTH_KEEPING) -> dict[str, float]:
    return {name: round(score, 3) for name, score in scores.items() if score >= least}


def _keep(latest: dict[str, str], key: str, text: str) -> None:
    latest.pop(key, None)
    latest[key] = text
    if len(latest) > _SAID_KEPT:
        del latest[next(iter(latest))]
