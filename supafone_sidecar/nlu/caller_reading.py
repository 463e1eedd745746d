"""Reads a caller's final turn."""

from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.corrections import Corrector
from supafone_sidecar.nlu.meanings import Meanings
from supafone_sidecar.nlu.memory import Memory
from supafone_sidecar.nlu.texts import ALIKE, Encode, kept
from supafone_sidecar.schema.readings import Reading

_PLAIN_ACTION, _SENTENCES_MATCHED = 0.7, 12


def read_caller(
    text: str, memory: Memory, corrector: Corrector, examples: Meanings, encode: Encode
) -> Reading:
    texts = inputs.passages(text)
    passages = [read for read in map(encode, texts) if read]
    heads = [corrector.heard("caller", passage) for passage in passages]
    labels = heads[0] if heads else {}
    if len(heads) > 1:
        labels = {name: max(head[name] for head in heads) for name in labels}
        # A yes holds only if nothing in the turn takes it back.
        labels["yes"] = min(head["yes"] for head in heads)
    repeats = {
        event_id: passages[0].likeness(before)
        for event_id, earlier in memory.heard
        if passages and (before := earlier.read(encode))
    }
    actions = passages[-1].head("action") if labels.get("request", 0) >= 0.5 else {}
    # Also a sentence at a time, since the rest of a turn blurs the meaning of one.
    spans = inputs.spans(text, True)[-_SENTENCES_MATCHED:] if examples else []
    parts = [*texts, *(inputs.speech(span.text) for span in spans)] if spans else []
    return Reading(
        like=examples.of(parts, encode),
        labels=kept(labels),
        repeats=kept(repeats, ALIKE),
        wants=next(iter(kept(actions, _PLAIN_ACTION)), "any"),
    )
