"""What the agent said: whether it did as a steer asked, and what it last asked the caller."""

from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.callers.languages import code_of
from supafone_sidecar.reflexes.callers.phrasebook import Phrasebook
from supafone_sidecar.reflexes.callers.words import in_passages, split

_REPLIES = Phrasebook("agent_reply")
_COVERED = frozenset({"en", "es", "fr", "de", "pt"})
_READ_CHARS = 1500


def says(kind: str, text: str) -> bool:
    return any(
        hit.kind == kind and not hit.guarded
        for passage in in_passages(split(text[:_READ_CHARS]))
        for hit in _REPLIES.hits(passage).get("agent_reply", ())
    )


def answers(kind: str, turn: Turn, call: CallState) -> bool | None:
    """`None` in a language that the phrases do not cover, where silence proves nothing."""
    if says(kind, turn.text):
        return True
    return False if code_of(call.belief.language) in _COVERED else None


def agent_just(kind: str, call: CallState) -> bool:
    last = next(call.turns.recent("agent", window=4), None)
    return last is not None and says(kind, last.text)
