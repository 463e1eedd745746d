"""Find an operator's phrase in speech, whatever its case, punctuation and contractions."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

_CONTRACTIONS = (
    ("can't", "can not"),
    ("cannot", "can not"),
    ("won't", "will not"),
    ("n't", " not"),
    ("'ll", " will"),
    ("'re", " are"),
    ("'ve", " have"),
    ("'m", " am"),
    *((f"{word}'s", f"{word} is") for word in ("it", "that", "what", "there")),
)
_SEPARATORS = re.compile(r"[\W_]+")
_PIECE = re.compile(r"[^\W_]+|[*%$€£]")
_BETWEEN = r"[^\w.!?]{0,4}"
_ANY_WORDS = r"(?:[\w'$%]{1,30}[^\w.!?]{1,4}){0,3}"
# Scripts from here up mostly put no spaces between words.
_UNSPACED = "\u0e00"


def name_key(name: str) -> str:
    """`verifyIdentity`, `verify_identity` and `Verify identity` are one stage, or one tool."""
    return _SEPARATORS.sub("", name).casefold()


def plain(text: str) -> str:
    text = text.casefold().replace("’", "'")
    if "'" in text or "cannot" in text:
        for short, full in _CONTRACTIONS:
            text = text.replace(short, full)
    return text


@dataclass(frozen=True)
class Phrase:
    written: str
    pieces: tuple[str, ...]
    anchor: str
    """Its longest word. Most turns lack it, and so never meet the pattern."""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        parts = [
            _ANY_WORDS if piece == "*" else re.escape(piece) + _BETWEEN
            for piece in self.pieces[:-1]
        ]
        first, last = self.pieces[0][0], self.pieces[-1][-1]
        opens = r"(?<!\w)" if first.isalnum() and first < _UNSPACED else ""
        closes = r"(?!\w)" if last.isalnum() and last < _UNSPACED else ""
        # A full stop ends a match, unless the phrase itself has one ("Dr. Lee", "example.com").
        body = "".join(parts).replace(".!?", "!?" if "." in self.written[:-1] else ".!?")
        return re.compile(opens + body + re.escape(self.pieces[-1]) + closes)


@lru_cache(maxsize=4096)
def phrase(written: str) -> Phrase:
    """`*` stands for up to three words."""
    text = re.sub(r"\*[\s*]*", "* ", plain(written)).strip("* ")
    pieces = tuple(_PIECE.findall(text)) or (written.strip(),)
    return Phrase(written, pieces, max(pieces, key=lambda piece: len(piece.strip("*"))))
