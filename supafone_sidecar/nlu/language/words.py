"""One spelling for what a person types and what a recogniser writes."""

import re
import unicodedata

_WORD = re.compile(r"[^\W_]+")
_ELISION = re.compile(r"(?<![^\W_])([cdjlmnst]|qu)'(?=[aeiouhy])")
_FILLERS = frozenset("uh uhh uhm um umm erm euh ahm hmm".split())


def _plain_letters() -> dict[int, str]:
    # Latin letters only: in other scripts a combining mark is part of the word.
    table = {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0xC0, 0x250)}
    table |= {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0x1E00, 0x1F00)}
    table |= {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    table |= dict.fromkeys([*range(0x300, 0x370), *range(0x200B, 0x2010), 0xAD, 0x2060, 0xFEFF], "")
    return table | str.maketrans({"ß": "ss", "œ": "oe", "ı": "i", **dict.fromkeys("’‘`´ʼ", "'")})


_PLAIN = _plain_letters()


def fold(text: str, joiner: str = " ") -> str:
    """Lower case, with no accents and no apostrophes. `joiner` parts an elision such as j'ai."""
    text = text.lower()
    if not text.isascii():
        text = text.translate(_PLAIN)
    if "'" in text:
        text = _ELISION.sub(lambda found: found[1] + joiner, text).replace("'", "")
    return text


def split(text: str) -> list[str]:
    return [word for word in _WORD.findall(fold(text)) if word not in _FILLERS]
