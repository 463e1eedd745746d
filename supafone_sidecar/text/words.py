"""The one tokeniser and the one stemmer."""

import re
import unicodedata
from functools import lru_cache

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(
    rf"\d+(?:[.,]\d+)+|[^\W_{_UNSPACED}]+(?:'[^\W\d_]+)?|[{_UNSPACED}%]",
)
_ENDING = re.compile(r"'s$|(?<=\w{3})(?:ations?|ments?|ings?|ie[sd]|e[sd]|(?<!s)s|e|y)$")
_DOUBLED = re.compile(r"(.)\1$")
_STEM_CHARS = 5


def words(text: str) -> list[str]:
    """In lower case. "1,250.00", "qx71", "it's" and "%" are one word each."""
    return WORD.findall(text.lower().replace("’", "'"))


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """The same for most forms of a word. Cutting it short serves all five languages."""
    return _DOUBLED.sub(r"\1", _ENDING.sub("", unaccented(word)))[:_STEM_CHARS]


def stems(text: str) -> set[str]:
    """Of the words that are not figures."""
    return {stem(word[:40]) for word in words(text) if word[0].isalpha()}
