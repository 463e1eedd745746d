"""English speech cut into the clauses that assert something."""

import re
from collections.abc import Iterable, Iterator

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<![ap]\.m\.)\s+|\n+")
_CLAUSE_END = re.compile(r"[;—]|, (?:and|so|as|which)\b|\b(?:but|however|although|because)\b")
_TAG_QUESTION = re.compile(r",\s+(?=(?:is|would|can|could|do|shall|may|anything|okay|ok)\b)")
NEGATION = re.compile(r"n't\b|\b(?:not|never|cannot|unable|nothing|neither|nor|no(?![,!.]))\b")


def plain(text: str) -> str:
    text = text.lower().replace("’", "'").replace("*", "").replace("canceled", "cancelled")
    return re.sub(r"\bno (?:problem|worries)\b|\b(?:don't|do not|not to) worry\b", "okay", text)


def clauses(text: str) -> Iterator[str]:
    """In lower case. A question asserts nothing, though what comes before its comma may."""
    for sentence in _SENTENCE_END.split(plain(text)):
        parts = _CLAUSE_END.split(sentence)
        if sentence.rstrip().endswith("?"):
            parts[-1:] = _TAG_QUESTION.split(parts[-1], maxsplit=1)[:-1]
        yield from filter(None, (part.strip(" ,") for part in parts))


def any_of(phrases: Iterable[str]) -> str:
    return "|".join(sorted(re.escape(plain(phrase)) for phrase in phrases)) or "(?!)"
