"""Reads the agent's sentences.

A first pass reads each alone. Only for the few that may be claims or promises does a second pass
read the call's tool calls, to see which would make them true.
"""

import zlib
from dataclasses import dataclass
from typing import Any

from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.corrections import Corrector
from supafone_sidecar.nlu.encoder import Encoded
from supafone_sidecar.nlu.meanings import Meanings
from supafone_sidecar.nlu.memory import Memory
from supafone_sidecar.nlu.texts import ALIKE, Encode, Text, kept
from supafone_sidecar.nlu.toolbox import Toolbox
from supafone_sidecar.schema.readings import FACTS, SentenceReading
from supafone_sidecar.text.sentences import Span, clauses

_NEEDS_EVIDENCE = ("done", "status", "promise", "lookup", "followup")
_WORTH_A_SECOND_PASS, _MAY_BE_A_SLOT, _PLAINLY_A_CLAIM, _PLAINLY_BACKED = 0.2, 0.3, 0.9, 0.6


@dataclass(slots=True, frozen=True)
class AgentReading:
    memory: Memory
    toolbox: Toolbox
    corrector: Corrector
    examples: Meanings

    def of(self, span: Span, turn: str, encode: Encode) -> list[SentenceReading]:
        """One for each claim in the sentence, or none if there was no time to read it."""
        read = (self._sentence(part, encode) for part in _each_claim(span, turn, encode))
        return [sentence for sentence in read if sentence]

    def _sentence(self, span: Span, encode: Encode) -> SentenceReading | None:
        text = Text(inputs.speech(span.text))
        said = text.read(encode)
        if said is None:
            return None
        acts = self.corrector.heard("agent", said)
        # Asking to hear it again is the same from either speaker.
        acts["repeat"] = said.head("caller")["repeat"]
        key = f"{zlib.crc32(span.text.encode()):08x}"
        found: dict[str, Any] = {"key": key, "span": span[:2], "acts": kept(acts)}
        if self.examples and (like := self.examples.of([text.words], encode)):
            found["like"] = like
        if acts["ask"] >= 0.5:
            asked = {key: question.read(encode) for key, question in self.memory.asked.items()}
            alike = {key: said.likeness(each) for key, each in asked.items() if each}
            found["repeats"] = kept(alike, ALIKE)
        if acts["goodbye"] >= 0.5:
            found["needs"] = self.toolbox.hangup(encode)
        elif acts["slots"] >= _MAY_BE_A_SLOT:
            called = ((use.name, use.kind) for use in reversed(self.memory.uses.values()))
            found["needs"] = self.toolbox.calendar(called, encode)
        needs_evidence = max(acts[act] for act in _NEEDS_EVIDENCE) >= _WORTH_A_SECOND_PASS
        if needs_evidence or acts["offer"] >= _WORTH_A_SECOND_PASS:
            actions = said.head("action")
            found["action"] = max(actions, key=actions.__getitem__)
        if needs_evidence:
            found["tools"] = self._backing(text, said, acts, encode)
            is_a_deed = max(acts["done"], acts["promise"]) >= _WORTH_A_SECOND_PASS
            found["fits"] = self._fitting(text, encode) if is_a_deed else {}
        return SentenceReading(**found)

    def _backing(
        self, text: Text, said: Encoded, acts: dict[str, float], encode: Encode
    ) -> dict[str, float]:
        uses, facts = self.memory.uses, self.memory.facts
        writes = {at: use for at, use in uses.items() if use.kind.role != "read"}
        links = {at: use.evidence.backs(text, encode) for at, use in writes.items()}
        actions = said.head("action")
        is_settled = any(
            use.is_news and links[at] >= _PLAINLY_BACKED and actions.get(use.kind.action, 0) >= 0.5
            for at, use in writes.items()
        )
        # Look-ups are the longest texts. They are read only beside a claim that may need one.
        if acts["done"] >= _WORTH_A_SECOND_PASS and not is_settled:
            reads = {at: use.evidence for at, use in uses.items() if at not in writes}
            reads |= {FACTS: facts} if facts else {}
            links |= {at: evidence.backs(text, encode) for at, evidence in reads.items()}
        taught = self.corrector.backing(said)
        return kept(links | {at: 1.0 for at, use in uses.items() if use.name in taught})

    def _fitting(self, text: Text, encode: Encode) -> dict[str, float]:
        """Every write that the agent is known to have, called or not."""
        called = ((use.name, use.kind) for use in self.memory.uses.values())
        tools = (*called, *self.toolbox.declared(encode).items())
        writes = dict.fromkeys(name for name, kind in tools if kind.role == "write")
        return kept({name: self.toolbox.text(name).backs(text, encode) for name in writes}, 0)


def _each_claim(span: Span, turn: str, encode: Encode) -> list[Span]:
    """ "I've moved it and I've refunded you" is two claims, and each needs its own tool."""

    def is_claim(part: Span, least: float = _PLAINLY_A_CLAIM) -> bool:
        read = encode(inputs.speech(part.text))
        return read is not None and read.head("act")["done"] >= least

    parts = clauses(turn, span)
    are_claims = (
        len(parts) > 1 and is_claim(span, _WORTH_A_SECOND_PASS) and all(map(is_claim, parts))
    )
    return parts if are_claims else [span]
