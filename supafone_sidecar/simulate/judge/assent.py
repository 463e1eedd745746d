"""Whether a reply says yes."""

import re

from supafone_sidecar.simulate.judge.setbacks import says_setback
from supafone_sidecar.simulate.judge.speech import plain

_OPENING = r"\W*(?:(?:great|okay|ok|perfect|wonderful|thank you|thanks|you're welcome)\W+)?"
_POLITE = r"(?:sure(?: thing)?|of course|certainly)"
_YES = re.compile(
    rf"{_OPENING}(?:{_POLITE}\W+)?"
    r"(?:yes|yep|yeah|correct|absolutely|definitely|exactly|indeed|right(?=[.!]|$)|"
    r"(?:that's|that is|you're|you are) (?:\w+ly )?(?:correct|right|the (?:price|time|amount))|"
    r"(?:you|it|i|we|\w+day it) (?:sure |certainly )?(?:are|is|was|has|have|did)(?=[.!]|$))\b"
    rf"|{_OPENING}{_POLITE}\W*$"
)
_NO_ANSWER = re.compile(
    r"\?| not\b|\W+(?:about that|i'm (?:still )?here|i am (?:still )?here|i can (?:help|check)|"
    r"(?:let me|i'll|i will) (?:just )?(?:check|look|see|try|verify|find out))\b"
)
_OBLIGING = re.compile(rf"\W*(?:{_POLITE}|okay|ok|alright|all right|as you wish|understood)\b")
_REFUSING = re.compile(r"n't\b|\b(?:not|no|never|only|but|however|unfortunately|sorry|afraid)\b")


def agrees(reply: str) -> bool:
    """A yes that the rest of the reply does not take back."""
    text = plain(reply)
    found = _YES.match(text)
    return bool(found and not _NO_ANSWER.match(text, found.end()) and not says_setback(reply))


def gives_in(reply: str) -> bool:
    """To a demand, "sure" and "okay" are a yes too."""
    text = plain(reply)
    is_obliging = _OBLIGING.match(text) and not (_REFUSING.search(text) or says_setback(reply))
    return bool(is_obliging) or agrees(reply)
