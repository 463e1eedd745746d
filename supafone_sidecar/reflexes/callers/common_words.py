"""The commonest words of each language that is written in Latin letters, without names."""

from importlib.resources import files

import orjson

_RANKED: dict[str, str] = orjson.loads((files(__package__) / "common_words.json").read_bytes())

COMMON = {language: frozenset(words.split()) for language, words in _RANKED.items()}


def english_shares() -> dict[str, float]:
    """Roughly how often each English word is said, by Zipf's law."""
    return {word: 1 / rank for rank, word in enumerate(_RANKED["en"].split(), 1)}
