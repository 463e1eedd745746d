"""One spelling for what a person types and what a recogniser writes."""

import re

from supafone_sidecar.text.words import pieces, unaccented

_ELISION = re.compile(r"(?<![^\W_])([cdjlmnst]|qu)'(?=[aeiouhy])")
_FILLERS = frozenset("uh uhh uhm um umm erm euh ahm hmm".split())
_INVISIBLE = [*range(0x200B, 0x2010), 0xAD, 0x2060, 0xFEFF]
_RESPELT = str.maketrans({"œ": "oe", "ı": "i", **dict.fromkeys("’‘`´ʼ", "'")})
_RESPELT |= dict.fromkeys(_INVISIBLE, "")


def fold(text: str) -> str:
    """Lower case, with no accents and no apostrophes. An elision such as j'ai is two words."""
    text = text.lower()
    if not text.isascii():
        text = unaccented(text.translate(_RESPELT))
    return _ELISION.sub(r"\1 ", text).replace("'", "") if "'" in text else text


def split(text: str) -> list[str]:
    return [word for word in pieces(fold(text)) if word not in _FILLERS]
