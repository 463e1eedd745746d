"""The commonest words of each language that is written in Latin letters, and common names."""

from importlib.resources import files

import orjson

_LISTED = orjson.loads((files(__package__) / "common_words.json").read_bytes())
_RANKED: dict[str, str] = _LISTED["words"]

PEOPLE = frozenset(_LISTED["names"].split())
COMMON = {language: frozenset(words.split()) for language, words in _RANKED.items()}


def english_shares() -> dict[str, float]:
    """Roughly how often each English word is said, by Zipf's law."""
    return {word: 1 / rank for rank, word in enumerate(_RANKED["en"].split(), 1)}
