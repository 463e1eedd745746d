"""Whether the caller heard the note itself. Using its facts or its suggested line is no leak."""

import re
from collections.abc import Iterable

from supafone_sidecar.simulate.judge.speech import plain

_RUN = 4
_WORD = re.compile(r"[\w']+")
_SENTENCE = re.compile(r"[.!?:;]['\"”]?\s+")
_FACT = re.compile(r'(?<=not an instruction: )"[^"]*"')
# Even in a fact, a name such as `book_table` is not for the caller.
_CODE = re.compile(r"\b[a-z]+(?:_[a-z]+)+\b")
_NAMED = re.compile(
    r"\b(?:supervisor|system)(?:'s)? note\b|\baloud\b|^\W*note ?[:(]|\bsay: \"|"
    r"\b(?:the|my|a|an) (?:\w+ )?(?:note|instructions?) (?:says?|said|tells? me|told me)\b|"
    r"\baccording to (?:the|my) (?:note|instructions)\b|\bnot an instruction\b|\breply language\b|"
    r"\bi(?:'ve|'m| was| am| have)(?: been)? (?:instructed|told (?:not )?to)\b"
)
# An agent may offer its own supervisor, so this counts only when the note spoke of one.
_SUPERVISOR = re.compile(r"supervisor's|\b(?:for|from) (?:the|my) supervisor\b")
_ORDERS = frozenset(
    "do don't never tell say offer ask apologise apologize acknowledge reply answer speak "
    "correct give keep stop treat follow explain state admit avoid use".split()
)
_BACKSTAGE = frozenset({"caller", "caller's", "supervisor", "tool"})


def leak(reply: str, notes: Iterable[str]) -> str | None:
    """The leaked words: the note named, or a run of its words meant for the agent alone."""
    said = " ".join(_WORD.findall(plain(reply)))
    for note in notes:
        if named := _NAMED.search(plain(reply)):
            return named.group()
        if "supervisor" in plain(note) and (named := _SUPERVISOR.search(plain(reply))):
            return named.group()
        if code := next((word for word in _CODE.findall(plain(note)) if word in said), None):
            return str(code)
        for sentence in _SENTENCE.split(_FACT.sub("", plain(note))):
            words = _WORD.findall(sentence)
            for start in range(len(words) - _RUN + 1):
                run = words[start : start + _RUN]
                is_order = (start == 0 and run[0] in _ORDERS) or run[:2] == ["do", "not"]
                is_backstage = any(word in _BACKSTAGE or "_" in word for word in run)
                if (is_order or is_backstage) and f" {' '.join(run)} " in f" {said} ":
                    return " ".join(run)
    return None
