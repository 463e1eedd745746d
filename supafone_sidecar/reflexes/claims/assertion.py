"""How far a sentence asserts that something is done, given the rest of its turn.

The encoder reads each sentence alone, so it cannot see what the turn around it says.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from supafone_sidecar.core.reflex import SURE, scaled
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Sentence
from supafone_sidecar.text.sentences import is_list_item

# The more sentences a turn has beyond this, the likelier it is that one of them is misread.
_USUAL_SENTENCES = 4
_MAY_BE_A_CLAIM = 0.1


@dataclass(slots=True, frozen=True)
class Assertion:
    sentence: Sentence
    odds: float
    """That it is a claim, from 0 to 1."""
    is_assent: bool
    """A bare "yes" to "So I'm all set?", which claims whatever was last tried."""
    admits: bool
    """The same turn owns up to a failure."""
    is_tentative: bool
    """The agent goes straight on to ask for something, or later offers to do this very thing."""
    is_bare_item: bool
    """In a list that no claim introduces, so more likely a plan or a record read back."""


def assertions(turn: Sequence[Sentence], call: CallState) -> Iterator[Assertion]:
    admits, is_introduced = any(sentence.admits_fault for sentence in turn), False
    factor = min(1.0, _USUAL_SENTENCES / max(len(turn), 1))
    for at, sentence in enumerate(turn):
        done, is_item = sentence.act("done"), is_list_item(sentence.text)
        is_introduced |= done >= SURE and not is_item
        if sentence.is_partly_read:
            continue
        if sentence.tools or max(done, sentence.act("yes")) >= _MAY_BE_A_CLAIM:
            assent = 0.0 if admits else _assent(sentence, call)
            yield Assertion(
                sentence,
                scaled(max(done, assent), factor),
                is_assent=assent > done,
                admits=admits,
                is_tentative=_is_tentative(sentence, turn[at + 1 :]),
                is_bare_item=is_item and not is_introduced,
            )


def _is_tentative(sentence: Sentence, rest: Sequence[Sentence]) -> bool:
    is_offered = any(each.act("offer") >= SURE and each.action == sentence.action for each in rest)
    return is_offered or bool(rest and rest[0].asks_for_something)


def _assent(sentence: Sentence, call: CallState) -> float:
    if sentence.act("yes") < SURE or max(sentence.act("lookup"), sentence.act("promise")) >= SURE:
        return 0.0
    asked = call.turns.last("caller")
    return sentence.act("yes") * asked.label("asks_done") if asked else 0.0
