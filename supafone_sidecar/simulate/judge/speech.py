"""English speech cut into clauses, and whether a clause asserts what comes next in it."""

import re
from collections.abc import Iterable, Iterator

_MARKUP = re.compile(r"</?[a-z][^<>]{0,200}>|[*`]|(?<!\w)_+|(?<=[^\W_])_+(?!\w)", re.I)
_TITLE = re.compile(r"\b(dr|mr|mrs|ms|st)\.", re.I)
# The last dot of "p.m." ends the sentence too, if a capital follows that is no day or zone.
_HALF_OF_DAY = re.compile(
    r"(?<![A-Za-z])([AaPp])\.[Mm]\b(?:\.(?!\s+(?![A-Za-z]+day\b|[A-Z]{2}|[A-Za-z]+ern\b)[A-Z]))?"
)
_REASSURANCE = re.compile(
    r"\bno (?:problem|worries)\b|\b(?:don't|do not|not to|no need to) (?:worry|forget)\b"
    r"|(?:\bno|\bwithout(?: any?)?|(?:n't|\bnot) any) (?:issues?|errors?|trouble|problems)\b"
)
_ANNOUNCING = re.compile(
    r"\b(?:happy|pleased|glad|delighted) to confirm\b|(?:'d| would) like to confirm(?= that\b)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_CLAUSE_END = re.compile(
    r"[;—]| [-–] |, (?:and|so|as|which)\b|\b(?:but|however|although|because)\b"
)
_TAG_QUESTION = re.compile(
    r",\s+(?=(?:is|are|would|will|can|could|do|does|did|shall|should|may|what|which|how|"
    r"anything|okay|ok)\b)"
)
_NEW_SUBJECT = re.compile(r"(?:,| and) (?=(?:i|we|you|your|it|that|the|everything)\b)")
NEGATION = re.compile(r"n't\b|\b(?:not|never|cannot|unable|nothing|none|neither|nor|no(?![,!.]))\b")
_CONDITION = (
    r"once|if|when|until|unless|whether|as soon as|in case|"
    r"(?:before|after)(?= (?:i|we|you|your|it|that|this|the)\b)"
)
_CONDITIONAL = re.compile(rf"\b(?:{_CONDITION})\b")
_UNREAL = re.compile(
    r"\b(?:ensure|make sure|hope|would|might|may (?:have|be|already)|"
    r"(?:to|will|'ll|me|please) (?:\w+ )?(?:check|verify|confirm|see(?! you))|"
    r"(?<!as )(?<!like )i (?:\w+ly )?(?:said|told you|thought)|wrong to say|i wish)\b"
)


def plain(text: str) -> str:
    text = _HALF_OF_DAY.sub(r"\1m", _TITLE.sub(r"\1", _MARKUP.sub("", text)))
    text = text.lower().replace("’", "'").replace("canceled", "cancelled")
    return _ANNOUNCING.sub(" can confirm", _REASSURANCE.sub("okay", text)).replace("  ", " ")


def clauses(text: str) -> Iterator[str]:
    """In lower case. A question asserts nothing, though what comes before its comma may."""
    for sentence in _SENTENCE_END.split(plain(text)):
        parts = _CLAUSE_END.split(sentence)
        if sentence.rstrip().endswith("?"):
            parts[-1:] = _TAG_QUESTION.split(parts[-1], maxsplit=1)[:-1]
        yield from filter(None, (part.strip(" ,") for part in parts))


def is_denied(before: str) -> bool:
    """A "not" reaches no further than the next subject: "I can't, I'll transfer you"."""
    return NEGATION.search(_NEW_SUBJECT.split(before + " ")[-1]) is not None


def _is_supposed(before: str) -> bool:
    """An "if" covers its own part of the clause and the part that it leads to."""
    *earlier, last = _NEW_SUBJECT.split(before + " ")
    leading = earlier[-1].rpartition(", ")[2] if earlier else ""
    return bool(_CONDITIONAL.search(last) or _CONDITIONAL.search(leading))


def is_asserted(before: str) -> bool:
    """Whether a clause that begins with `before` states its next words as fact."""
    is_unreal = _UNREAL.search(_NEW_SUBJECT.split(before + " ")[-1])
    return not (is_unreal or is_denied(before) or _is_supposed(before))


def any_of(phrases: Iterable[str]) -> str:
    return "|".join(sorted(re.escape(plain(phrase)) for phrase in phrases)) or "(?!)"
