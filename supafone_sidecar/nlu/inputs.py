"""The exact text that the encoder is given for each thing, in training and in a call alike."""

import re
from typing import Any

from supafone_sidecar.text.sentences import plain, sentences
from supafone_sidecar.text.tool_text import leaves, name_words
from supafone_sidecar.text.words import content_stems

PASSAGE_CHARS = 320
_DESCRIPTION_CHARS, _ARGUMENT_CHARS, _RESULT_CHARS, _VALUE_CHARS = 140, 70, 220, 200
_EVIDENCE_CHARS, _MOST_PASSAGES = 130, 8
# Which id it is means nothing to the encoder, and an id takes many tokens. Code compares them.
_ID = re.compile(r"(?<![\w-])(?=[\w-]{0,40}\d)[\w-]{4,40}(?::\d\d)*")
SPEAKS_OF_OUTCOME = re.compile(r"err|stat(?:us|e)$|estado|mess|msg|mensaje|reason|result|outcome")
_AFTER_NAME = re.compile(r"[:(]")
_TAG = re.compile(r"<[^<>]{0,200}>")


def speech(text: str) -> str:
    # Some recognisers write in capitals, which the tokenizer cuts into single letters.
    return _ID.sub("12", plain(text.capitalize() if text.isupper() else text))


def passages(turn: str) -> list[str]:
    """A caller's turn. A long one is cut between sentences, and its start and end are read."""
    found: list[str] = []
    for sentence in sentences(turn):
        if found and len(found[-1]) + len(sentence.text) < PASSAGE_CHARS:
            found[-1] += " " + sentence.text
        else:
            found.append(sentence.text)
    if len(found) > _MOST_PASSAGES:
        del found[_MOST_PASSAGES // 2 : -_MOST_PASSAGES // 2]
    return [speech(passage) for passage in found]


def tool(name: str, description: str | None) -> str:
    first = sentences((description or "")[: 4 * _DESCRIPTION_CHARS])[:1]
    about = f": {first[0].text[:_DESCRIPTION_CHARS]}" if first else ""
    return f"tool {name_words(name)}{about}"


def result(name: str, returned: Any) -> str:
    return f"{name_words(name)} => {_fields(returned, _RESULT_CHARS)}"


def tool_use(name: str, description: str | None, arguments: Any, returned: Any = None) -> str:
    """A tool call as evidence for what the agent says. Without `returned`, an attempt."""
    return f"{tool(name, description)} ({_fields(arguments, _ARGUMENT_CHARS)}){evidence(returned)}"


def evidence(returned: Any) -> str:
    return "" if returned is None else f" => {_fields(returned, _EVIDENCE_CHARS)}"


def shared_words(use: str, sentence: str) -> tuple[float, float]:
    """How much of a tool's name, and of the rest of its text, a sentence repeats, from 0 to 1.

    The two are encoded apart, so nothing else can see that they use the very same words.
    """
    name, *rest = _AFTER_NAME.split(use.removeprefix("tool "), maxsplit=1)
    said, named = content_stems(sentence), content_stems(name)
    others = content_stems("".join(rest)) - named
    return len(named & said) / max(len(named), 1), min(len(others & said), 3) / 3


def _fields(value: Any, most_chars: int) -> str:
    """Statuses and messages come first and ids last, since the end is cut off."""
    ranked: dict[str, int] = {}
    for key, item in leaves(value):
        if not item and "err" in key[:60].lower():
            # `"error": null` says that all is well, in a word that sways the encoder.
            continue
        said = str(item)[: 10 * _VALUE_CHARS] if item not in (None, "", [], {}) else "none"
        said = _ID.sub("12", _TAG.sub(" ", said).replace("_", " "))[:_VALUE_CHARS]
        said = said.lower() if isinstance(item, bool) else " ".join(said.split())
        is_outcome = isinstance(item, bool) or SPEAKS_OF_OUTCOME.search(key[:60].lower())
        rank = 0 if is_outcome else 1 if any(map(str.isalpha, said[-3:])) else 2
        ranked.setdefault(f"{name_words(key[:60])}: {said}" if key else said, rank)
    return ". ".join(sorted(ranked, key=ranked.__getitem__))[:most_chars]
