"""A whole text's sentences, without the markup that a language model puts around them."""

import re
from typing import NamedTuple

from supafone_sidecar.text.streaming import Sentences

_BULLET = r"^\s*(?:[-•>]+|\d{1,2}[.)])\s+"
_MARKUP = re.compile(rf"""[*`#|\\]+|{_BULLET}|^[\s{{]*"\w+":\s*"|"\s*[}},]\s*$""")
_LIST_ITEM = re.compile(rf"{_BULLET}|\* |\|")
_ESCAPED_NEWLINE = re.compile(r"\\{1,4}n")
# Some agents answer in JSON. A long value is their speech, and a short one is data.
_JSON_FIELD = re.compile(r'[\s{]*"\w+":\s*(?:[^"\s].{0,60}|"[^".!?]{0,40}",?)\s*')
_AND = re.compile(r",? (?:and|y|et|und|e) ")
_HAS_WORDS = re.compile(r"\w")
# A stop after a digit may yet turn out to be a decimal point.
_ENDED = re.compile(r"(?:[!?。！？।]|\D\.)[\"”’)*]*\s*$")


class Span(NamedTuple):
    start: int
    end: int
    text: str


def _unescaped(text: str) -> str:
    """Of the same length, so that a span holds for the text as it came."""
    return _ESCAPED_NEWLINE.sub(lambda found: "\n".rjust(len(found[0])), text)


def plain(text: str) -> str:
    return " ".join(_MARKUP.sub(" ", _unescaped(text)).replace("’", "'").split())


def is_list_item(sentence: str) -> bool:
    """Or a table's row. `sentence` is as it was written, with its markup."""
    return _LIST_ITEM.match(sentence) is not None


def sentences(text: str, is_whole: bool = True) -> list[Span]:
    """Of a text that is still arriving, only the sentences that have ended."""
    cutter = Sentences()
    parts = cutter.push(_unescaped(text))
    rest = cutter.flush()
    if is_whole or _ENDED.search(rest):
        parts.append(rest)
    found, start = [], 0
    for part in parts:
        if _HAS_WORDS.search(said := plain(part)) and not _JSON_FIELD.fullmatch(part):
            found.append(Span(start, start + len(part), said))
        start += len(part)
    return found


def clauses(text: str, sentence: Span) -> list[Span]:
    """The sentence cut at its first "and", where both halves are long enough to stand alone."""
    for joint in _AND.finditer(text, sentence.start, sentence.end):
        halves = (sentence.start, joint.start()), (joint.end(), sentence.end)
        parts = [Span(start, end, plain(text[start:end])) for start, end in halves]
        if all(part.text.count(" ") >= 3 for part in parts):
            return parts
    return [sentence]
