"""Languages by code and by name."""

import tomllib
from importlib.resources import files

from supafone_sidecar.reflexes.callers.words import fold

_LISTED: dict[str, str] = tomllib.loads((files(__package__) / "languages.toml").read_text("utf-8"))
_RESPELT = {"no": "nb", "nn": "nb", "tl": "fil", "sh": "hr", "arz": "ar", "wuu": "zh", "cmn": "zh"}
# Text cannot tell these apart well enough to tell an agent that it has the wrong one.
_ALIKE = {"ms": "id", "sr": "hr", "bs": "hr", "yue": "zh", "ur": "hi", "af": "nl"}

NAMES = {code: names.split()[0].replace("_", " ") for code, names in _LISTED.items()}
CODES = {name: code for code, names in _LISTED.items() for name in fold(names).split()}


def code_of(tag: str) -> str:
    """`pt` for `pt-BR`, and for `Portuguese`, which is how some recognisers write it."""
    code = tag.lower().replace("_", "-").partition("-")[0]
    return CODES.get(code) or _RESPELT.get(code, code)


def family(code: str) -> str:
    return _ALIKE.get(code, code)


def last_named(words: tuple[str, ...]) -> str:
    """The language that a run of words names last. There must be one."""
    pairs = map("_".join, zip(words, (*words[1:], ""), strict=True))
    named = [CODES.get(pair) or CODES.get(word) for word, pair in zip(words, pairs, strict=True)]
    return next(code for code in reversed(named) if code)
