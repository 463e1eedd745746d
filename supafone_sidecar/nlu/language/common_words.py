"""The commonest words of each language that is written in Latin letters, and common names."""

from importlib.resources import files

import orjson

_LISTED = orjson.loads((files(__package__) / "common_words.json").read_bytes())
_RANKED: dict[str, str] = _LISTED["words"]

PEOPLE = frozenset(_LISTED["names"].split())
COMMON = {language: frozenset(words.split()) for language, words in _RANKED.items()}
DEVANAGARI = frozenset(_LISTED["devanagari"].split())
