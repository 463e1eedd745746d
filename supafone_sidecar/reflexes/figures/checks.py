"""A caller who checks a figure ("so that's nine, right?") does not make it their own."""

import re

_LONGEST = 200
_CHECKS = re.compile(
    r"(?:^|[.!?,] )(?:(?:ok|okay|so|and|but) )*(?:still\b|is (?:it|that|the|my)\b|you said\b)"
    r"|\bso (?:that|it)(?:'s| is|'ll)\b|\b(?:right|correct|isn't it)\??$|\bstill\b[^.]{0,40}\?$"
    r"|(?:^|[.!?,] )(?:ok |okay )?so (?:at |about )?[$€£]?\d|, then[.?]?$|\b(?:is|was|isn't) it\?$"
    # Hearsay: what the caller remembers or was told is not what they ask for.
    r"|\b(?:written down|last time|the usual|just checking|i thought|i was (?:told|quoted)"
    r"|(?:said|says|told me|quoted me)(?: that)?(?: it(?:'s|'d| is| was| would)(?: be)?)? [$€£]?\d)"
)
_SENTENCE = re.compile(r"(?<=[.!?]) +")
_DIGIT = re.compile(r"\d")
# With one of these, the figure is something that the caller asks for.
_REQUESTS = re.compile(
    r"\b(?:want|d like|need|can|could|would|please|make|change|move|send|instead|possible|available"
    r"|free|open|ok\?|okay\?|enough|budget|all right|paid|charged)"
)
_AGREES = re.compile(
    r"\W*(?:yes|yeah|yep|correct|exactly|indeed|that(?:'s| is) (?:right|correct)|you're right)\b"
)
_QUALIFIES = re.compile(r"\b(?:but|however|although|actually|except|check|moment|see|look)\b")
_OPENINGS = ("ye", "cor", "exa", "ind", "that", "you'", "you’")


def is_check(text: str) -> bool:
    if len(text) > _LONGEST:
        return False
    text = text.strip().lower().replace("’", "'")
    if _CHECKS.search(text) is None:
        return False
    # "Can you look it up? I have $212 written down" asks for something, but not for the figure.
    with_figures = [each for each in _SENTENCE.split(text) if _DIGIT.search(each)]
    return not any(map(_REQUESTS.search, with_figures or [text]))


def agrees(text: str) -> bool:
    """Whether the agent opens with a yes, and does not go on to take it back."""
    if not text[:8].lstrip().lower().startswith(_OPENINGS):
        return False
    text = text[:_LONGEST].lower().replace("’", "'")
    return _AGREES.match(text) is not None and not _QUALIFIES.search(text)
