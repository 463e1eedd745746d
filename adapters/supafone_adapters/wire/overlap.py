"""Two feeds of one speaker's words with no ids in common: what has the other feed told already?"""

import re
from collections import deque
from difflib import SequenceMatcher

from supafone_sidecar.text.words import PIECE

_ALIKE = 0.75
# A feed that nobody subscribed to never takes its share, so the backlog has to be bounded.
_KEPT = 400


def _words(text: str) -> list[re.Match[str]]:
    """Digits are left out where there is anything else: stored turns have theirs masked."""
    found = list(PIECE.finditer(text))
    return [word for word in found if not word[0].isdigit()] or found


def plain_words(text: str) -> list[str]:
    return [word[0].lower() for word in _words(text)]


def _alike(one: list[str], other: list[str]) -> bool:
    return one == other or SequenceMatcher(None, one, other, autojunk=False).ratio() >= _ALIKE


class Backlog:
    """What one feed has told and the other has yet to repeat."""

    def __init__(self) -> None:
        self._pieces: deque[list[str]] = deque(maxlen=_KEPT)

    def add(self, text: str) -> None:
        if words := plain_words(text):
            self._pieces.append(words)

    def take_part(self, text: str) -> bool:
        """Whether `text` is a stretch of one of the latest pieces. If so it is used up."""
        words = plain_words(text)
        for piece in list(self._pieces)[-4:] if words else ():
            for start in (n for n, word in enumerate(piece) if n == 0 or word == words[0]):
                if _alike(words, piece[start : start + len(words)]):
                    del piece[start : start + len(words)]
                    if not piece:
                        self._pieces.remove(piece)
                    return True
        return False

    def take_start(self, text: str) -> str:
        """Use up the pieces that `text` begins with, and return the rest of it."""
        found = _words(text)
        words, used = [word[0].lower() for word in found], 0
        for piece in list(self._pieces):
            if used < len(words) and _alike(piece, words[used : used + len(piece)]):
                self._pieces.remove(piece)
                used += len(piece)
        if used == 0:
            return text
        # The feeds word things a little differently, so one stray word is not news.
        return text[found[used].start() :] if len(words) - used > 1 else ""
