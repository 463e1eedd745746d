"""Whether the caller said yes. The encoder decides, and code can only refuse what it heard.

The encoder reads a reply alone, so it cannot know that "yes, the big one" changes the question.
Code compares the two. Asking twice costs seconds; a write on "yes, but Friday" cannot be undone.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.encoder import shared_encoder
from supafone_sidecar.text.figures.read_back import Speech
from supafone_sidecar.text.sentences import sentences
from supafone_sidecar.text.words import is_grammar, stem, stems, words

Labels = Mapping[str, float]

_YES, _YES_BESIDE_A_QUESTION, _NO, _ASKS_FOR_MORE = 0.7, 0.9, 0.15, 0.5
_MOST_CHARS = 1000
_ARTICLES = frozenset(
    "the a an el la los las un una le les une der die das den ein eine o os".split()
)
_CONDITIONS = frozenset(
    """but if when unless once except provided pero cuando salvo mais quand sauf aber wenn falls mas
    quando""".split()
)
_OPEN_QUESTION = re.compile(r"\b(?:what|how|where|which)\b(?! (?:about|if)\b)")

_HESITATION = re.compile(r"u+[hm]+|e+r+m*|h+m+|m+|[aäeo]+h+m*|eu+h+|huh")
_MM_HMM = re.compile(r"\bm+[- ]h+m+\b", re.I)
_FALSE_STARTS = _ARTICLES | frozenset(
    """well so like and i i'm mean just it it's that you know we my to este pues y alors ben et
    also na und então""".split()
)


@dataclass(frozen=True, slots=True)
class Reply:
    """The caller's turns between two of the agent's."""

    text: str
    turns: tuple[Labels | None, ...]
    """What the encoder heard in each. `None`: it is unfinished, or was not read."""

    @property
    def objects(self) -> bool:
        """Whether it declines, corrects or asks to wait, or may do."""
        return any(labels is None or labels.get("no", 0) >= _NO for labels in self.turns)

    @property
    def asks_for_more(self) -> bool:
        heard = filter(None, self.turns)
        return any(
            it.get("request", 0) >= _ASKS_FOR_MORE and it.get("yes", 0) < _YES for it in heard
        )

    @property
    def yes(self) -> float:
        return max((labels.get("yes", 0) for labels in self.turns if labels), default=0.0)


def heard_in(text: str, labels: Labels) -> Labels:
    """The encoder takes "um" and "well, I" for a yes. Whoever has only begun has not agreed."""
    is_begun = all(word in _FALSE_STARTS or _HESITATION.fullmatch(word) for word in words(text))
    return {**labels, "yes": 0.0} if is_begun and not _MM_HMM.search(text) else labels


def read_reply(text: str) -> Reply:
    """For a reply from outside a call, with one turn a line. It runs the encoder, so it blocks."""
    if len(text) > _MOST_CHARS:
        return Reply(text, (None,))
    passages = (passage for line in text.splitlines() for passage in inputs.passages(line))
    encode = shared_encoder().encode
    return Reply(text, tuple(heard_in(it, encode(it).head("caller")) for it in passages))


def is_yes(reply: Reply, question: str, language: str = "en") -> bool:
    """`question` holds only what was offered, and nothing that the agent ruled out."""
    if reply.objects or reply.asks_for_more or len(reply.text) > _MOST_CHARS:
        return False
    stated, said = _without_open_questions(reply.text), sentences(reply.text)
    asks = "?" in reply.text or stated != words(reply.text)
    if not stated or reply.yes < (_YES_BESIDE_A_QUESTION if asks else _YES):
        return False
    # "Yes?" only shows that they are listening, and "I'm fine" is as often a polite no.
    is_all_questions = all(it.text.endswith("?") and "," not in it.text for it in said)
    if is_all_questions or (stated[0] == "i'm" and "with" not in stated):
        return False
    asked = Speech(question, language)
    if not asked.names_figures_of(Speech(_without_pronoun(reply.text), language)):
        return False
    days = Speech(reply.text, language).days_ahead
    return days <= asked.days_ahead and not _adds_a_term(stated, stems(question))


def _without_open_questions(text: str) -> list[str]:
    """ "What's the address?" asks for a fact. "Can I have the suite?" may ask for a change."""
    parts = (_OPEN_QUESTION.split(sentence.text.lower())[0] for sentence in sentences(text))
    return words(" ".join(parts))


def _without_pronoun(text: str) -> str:
    return re.sub(r"(?i)\b(the|that|this) ((?:\w+ )?)one\b", r"\1 \2", text)


def _adds_a_term(said: list[str], asked: Iterable[str]) -> bool:
    """A condition, or a thing that the question did not name."""
    things = {
        stem(word) for lead, word in pairwise(said) if lead in _ARTICLES and not is_grammar(word)
    }
    return not _CONDITIONS.isdisjoint(said) or not things.issubset(asked)
