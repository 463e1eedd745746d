"""The exact text that the encoder is given for each thing, in training and in a call alike."""

import re
from typing import Any, NamedTuple

from supafone_sidecar.text.sentences import Span, plain, sentences
from supafone_sidecar.text.tool_text import leaves, name_words
from supafone_sidecar.text.words import content_stems

PASSAGE_CHARS = 320
_DESCRIPTION_CHARS, _ARGUMENT_CHARS, _RESULT_CHARS, _VALUE_CHARS = 140, 70, 220, 200
_EVIDENCE_CHARS, _MOST_PASSAGES, _MOST_SENTENCES, _TURN_CHARS = 130, 8, 40, 6000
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
    half = _TURN_CHARS // 2
    for sentence in sentences(
        turn if len(turn) <= _TURN_CHARS else f"{turn[:half]}\n{turn[-half:]}"
    ):
        if found and len(found[-1]) + len(sentence.text) < PASSAGE_CHARS:
            found[-1] += " " + sentence.text
        else:
            found.append(sentence.text)
    if len(found) > _MOST_PASSAGES:
        del found[_MOST_PASSAGES // 2 : -_MOST_PASSAGES // 2]
    return [speech(passage) for passage in found]


def spans(text: str, is_whole: bool) -> list[Span]:
    """A turn's sentences. Of a very long one, the start and the end."""
    half = _TURN_CHARS // 2
    if len(text) <= _TURN_CHARS:
        found = sentences(text, is_whole)
    else:
        skipped = len(text) - half
        tail = sentences(text[skipped:], is_whole)[1:]
        found = sentences(text[:half], False)
        found += [Span(start + skipped, end + skipped, said) for start, end, said in tail]
    if len(found) > _MOST_SENTENCES:
        del found[_MOST_SENTENCES // 2 : -_MOST_SENTENCES // 2]
    return found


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


class ToolStems(NamedTuple):
    named: set[str]
    others: set[str]

    def shared_with(self, said: set[str]) -> tuple[float, float]:
        """How much of the name, and of the rest of the text, a sentence repeats, from 0 to 1.

        The two are encoded apart, so nothing else can see that they use the very same words.
        """
        in_name, elsewhere = len(self.named & said), len(self.others & said)
        return in_name / max(len(self.named), 1), min(elsewhere, 3) / 3


def tool_stems(use: str) -> ToolStems:
    name, *rest = _AFTER_NAME.split(use.removeprefix("tool "), maxsplit=1)
    named = content_stems(name)
    return ToolStems(named, content_stems("".join(rest)) - named)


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
