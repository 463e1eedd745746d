"""Languages by code and by name."""

import re
import tomllib
from importlib.resources import files

from supafone_sidecar.nlu.language.words import fold

_LISTED: dict[str, str] = tomllib.loads((files(__package__) / "names.toml").read_text("utf-8"))
_RESPELT = {"no": "nb", "nn": "nb", "tl": "fil", "sh": "hr", "arz": "ar", "wuu": "zh", "cmn": "zh"}
# Text cannot tell these apart well enough to tell an agent that it has the wrong one.
_ALIKE = {"ms": "id", "sr": "hr", "bs": "hr", "yue": "zh", "ur": "hi", "af": "nl"}

# Requests in scripts with no spaces, or with endings, which word patterns cannot take apart.
_ASKED = re.compile(
    r"(?P<zh>(?<![不没])(?<!不会)(?<!不會)[说說讲講用](?:中文|普通[话話]|[汉漢国國][语語]))"
    r"|(?P<ja>日本語[でをはが]?(?:お願い|おねがい|話して|話せ(?:ます|る)|大丈夫))"
    r"|(?P<ko>한국[어말](?:로|를)? ?(?:해|말|부탁|할 수 있|가능))"
    r"|(?P<ru>(?:говорите|можно|давайте|пожалуйста) (?:по.русски|на русском))"
    r"|(?P<ar>(?:تتكلم|تتحدث|تحدث|تكلم) (?:معي )?(?:ب?ال)?عربي)"
    r"|(?P<hi>(?:हिंदी|हिन्दी) में (?:बात|बोल))",
    re.I,
)

NAMES = {code: names.split()[0].replace("_", " ") for code, names in _LISTED.items()}
CODES = {name: code for code, names in _LISTED.items() for name in fold(names).split()}


def code_of(tag: str) -> str:
    """`pt` for `pt-BR`, and for `Portuguese`, which is how some recognisers write it."""
    code = tag.lower().replace("_", "-").partition("-")[0]
    return CODES.get(code) or _RESPELT.get(code, code)


def family(code: str) -> str:
    return _ALIKE.get(code, code)


def asked_in_own_script(text: str) -> str | None:
    found = None if text.isascii() else _ASKED.search(text)
    return found.lastgroup if found else None


def named(words: list[str]) -> list[str]:
    """The languages that these words name, in order."""
    pairs = map("_".join, zip(words, (*words[1:], ""), strict=False))
    found = (CODES.get(pair) or CODES.get(word) for word, pair in zip(words, pairs, strict=False))
    return [code for code in found if code]
