"""One spelling for what a person types and what a recogniser writes."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

_PASSAGE_WORDS, _OVERLAP = 64, 12
_TOKEN = re.compile(r"[^\W_]+|[.!?;,:\n]")
_ELISION = re.compile(r"(?<![^\W_])([cdjlmnst]|qu)'(?=[aeiouhy])")
_ENDS_SENTENCE, _ENDS_CLAUSE = frozenset(".!?;\n"), frozenset(",:")
_FILLERS = frozenset("uh uhh uhm um umm erm euh ahm hmm".split())
_RESPELT = {"cannot": "cant", "u": "you", "ur": "your", "pls": "please", "plz": "please"}
_WITH_NOT = {
    **{verb: verb + "nt" for verb in "do does did is are was were has have had".split()},
    "can": "cant",
    "will": "wont",
    "could": "couldnt",
    "would": "wouldnt",
    "should": "shouldnt",
}
_JOINED = {
    "not": _WITH_NOT,
    "am": {"i": "im"},
    "are": {"you": "youre", "they": "theyre"},
    "is": {who: who + "s" for who in "he she it that there what someone somebody".split()},
}
_SPECIAL = frozenset({*_ENDS_SENTENCE, *_ENDS_CLAUSE, *_FILLERS, *_RESPELT, *_JOINED})


def _plain_letters() -> dict[int, str]:
    # Latin letters only: in other scripts a combining mark is part of the word.
    table = {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0xC0, 0x250)}
    table |= {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0x1E00, 0x1F00)}
    table |= {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    table |= dict.fromkeys([*range(0x300, 0x370), *range(0x200B, 0x2010), 0xAD, 0x2060, 0xFEFF], "")
    return table | str.maketrans({"ß": "ss", "œ": "oe", "ı": "i", **dict.fromkeys("’‘`´ʼ", "'")})


_PLAIN = _plain_letters()


class Passage(NamedTuple):
    """A run of words. The sets hold the position of each word that follows punctuation."""

    words: list[str]
    sentence_starts: set[int]
    clause_starts: set[int]


def fold(text: str, joiner: str = " ") -> str:
    """Lower case, with no accents and no apostrophes. `joiner` parts an elision such as j'ai."""
    text = text.lower()
    if not text.isascii():
        text = text.translate(_PLAIN)
    if "'" in text:
        text = _ELISION.sub(lambda found: found[1] + joiner, text).replace("'", "")
    return text


def split(text: str) -> Passage:
    words: list[str] = []
    sentences: set[int] = set()
    clauses: set[int] = set()
    for token in _TOKEN.findall(fold(text)):
        if token not in _SPECIAL:
            words.append(token)
        elif token in _ENDS_SENTENCE:
            sentences.add(len(words))
            clauses.add(len(words))
        elif token in _ENDS_CLAUSE:
            clauses.add(len(words))
        elif token in _JOINED:
            if words and len(words) not in clauses and words[-1] in _JOINED[token]:
                words[-1] = _JOINED[token][words[-1]]
            else:
                words.append(token)
        elif token in _RESPELT:
            words.append(_RESPELT[token])
    return Passage(words, sentences, clauses)


def in_passages(whole: Passage) -> Iterator[Passage]:
    """A long turn as overlapping short ones, so that cost is linear and length is no evidence."""
    if len(whole.words) <= _PASSAGE_WORDS:
        yield whole
        return
    for start in range(0, len(whole.words) - _OVERLAP, _PASSAGE_WORDS - _OVERLAP):
        inside = range(start, start + _PASSAGE_WORDS)
        yield Passage(
            whole.words[start : inside.stop],
            {position - start for position in whole.sentence_starts.intersection(inside)},
            {position - start for position in whole.clause_starts.intersection(inside)},
        )
