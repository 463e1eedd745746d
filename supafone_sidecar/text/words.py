"""The one tokeniser and the one stemmer.

Each has a finer grade, for where figures are matched: `pieces` cuts "qx71" in two, and `singular`
keeps "credits" and "credited" apart.
"""

import re
import unicodedata
from functools import lru_cache

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(
    rf"\d+(?:[.,]\d+)+|[^\W_{_UNSPACED}]+(?:'[^\W\d_]+)?|[{_UNSPACED}%]",
)
PIECE = re.compile(r"\d+|[^\W\d_]+")
_ENDING = re.compile(r"'s$|(?<=\w{3})(?:ations?|ments?|ings?|ie[sd]|e[sd]|(?<!s)s|e|y)$")
_DOUBLED = re.compile(r"(.)\1$")
_STEM_CHARS = 5
_GRAMMAR = frozenset(
    """a about after again all also am an and any anything are as at be been before being but by
    can could did do does doing each for from get give go going got had has have he hello help her
    here hey hi him his how i if in into is it its just know let like make may me might more much my
    need no not now of off ok okay on one only or our out please really she should so some something
    tell than thank thanks that the their them then there these they thing things this those to too
    up us very want was we were what when where which who why will with would yes you your
    el la los las un una su sus tu mi de del y que en con por para es sí
    le les une des du votre ton et est ce cela ça pour oui
    der die das ein eine ihr ihre dein und ist für ja
    o os um uma seu sua e é em sim""".split()
)


def words(text: str) -> list[str]:
    """In lower case. "1,250.00", "qx71", "it's" and "%" are one word each."""
    return WORD.findall(text.lower().replace("’", "'"))


def pieces(text: str) -> list[str]:
    """Each run of digits, and each run of letters, as written."""
    return PIECE.findall(text)


def letter_runs(text: str) -> list[str]:
    return [piece for piece in pieces(text) if not piece.isdecimal()]


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def singular(word: str) -> str:
    return word.rstrip("s")


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """The same for most forms of a word. Cutting it short serves all five languages."""
    return _DOUBLED.sub(r"\1", _ENDING.sub("", unaccented(word)))[:_STEM_CHARS]


def stems(text: str) -> set[str]:
    """Of the words that are not figures."""
    return {stem(word[:40]) for word in words(text) if word[0].isalpha()}


def content_stems(text: str) -> set[str]:
    """Of the words that are neither figures nor grammar."""
    return {stem(word[:40]) for word in words(text) if word[0].isalpha() and not is_grammar(word)}


def is_grammar(word: str) -> bool:
    return word.partition("'")[0] in _GRAMMAR or word.endswith("n't")
