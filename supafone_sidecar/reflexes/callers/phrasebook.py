"""Cues, and the guards that take them back: a negation, a past tense, a figure of speech."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, Literal, NamedTuple

from supafone_sidecar.reflexes.callers.common_words import english_shares
from supafone_sidecar.reflexes.callers.languages import CODES
from supafone_sidecar.reflexes.callers.pattern import Choice, Pattern
from supafone_sidecar.reflexes.callers.words import Passage, fold


@dataclass(frozen=True, slots=True)
class Guard:
    patterns: list[Pattern]
    where: Literal["before", "after", "anywhere", "missing"]
    """`before` and `after` the cue, in its clause. `missing`: it holds when nothing matches."""
    within: int = 0
    """How many words may lie between it and the cue."""
    leaves: float = 0.0
    """The most confidence that a guarded cue keeps."""
    unless: "Guard | None" = None

    def holds(self, start: int, end: int, passage: Passage, present: set[str]) -> bool:
        found = any(
            self._reaches(span, start, end, passage)
            for pattern in self.patterns
            if pattern.may_match(present)
            for span in pattern.spans(passage)
        )
        if found == (self.where == "missing"):
            return False
        return not (self.unless and self.unless.holds(start, end, passage, present))

    def _reaches(self, span: tuple[int, int], start: int, end: int, passage: Passage) -> bool:
        if self.where not in ("before", "after"):
            return True
        left, right = (span[1], start) if self.where == "before" else (end, span[0])
        is_near = 0 <= right - left <= self.within
        return is_near and passage.clause_starts.isdisjoint(range(left, right + 1))


@dataclass(frozen=True, slots=True)
class Cue:
    topic: str
    kind: str
    confidence: float
    guards: list[Guard]


class Hit(NamedTuple):
    confidence: float
    kind: str
    words: tuple[str, ...] = ()
    guarded: bool = False


class Phrasebook:
    """The files `phrases/<topic>.toml`, indexed by each pattern's rarest words."""

    def __init__(self, *topics: str) -> None:
        self.entries: list[tuple[Pattern, Cue]] = []
        self._index: dict[str, list[int]] = {}
        shares = english_shares()
        shared = _read("shared")["words"] | {"language": " ".join(CODES)}
        for topic in topics:
            book = _read(topic)
            choices = _Choices(shared | book.get("words", {}), shares)
            guards = _guards(book.get("guards", {}), choices)
            for given in book["cues"]:
                own = [guards[name] for name in given.get("guards", ())]
                cue = Cue(topic, given["kind"], given.get("confidence", 1.0), own)
                for pattern in _patterns(given, choices):
                    for word in pattern.needs[0]:
                        self._index.setdefault(word, []).append(len(self.entries))
                    self.entries.append((pattern, cue))

    def hits(self, passage: Passage) -> dict[str, list[Hit]]:
        """By topic, in the order of the files. A hit that a guard took back is still listed."""
        present, index = set(passage.words), self._index
        found: dict[str, list[Hit]] = {}
        for number in sorted({n for word in present if word in index for n in index[word]}):
            pattern, cue = self.entries[number]
            if pattern.may_match(present):
                for start, end in pattern.spans(passage):
                    hit = _weigh(cue, start, end, passage, present)
                    found.setdefault(cue.topic, []).append(hit)
                    if not hit.guarded:
                        break
        return found


def _weigh(cue: Cue, start: int, end: int, passage: Passage, present: set[str]) -> Hit:
    confidence = cue.confidence
    for guard in cue.guards:
        if guard.leaves < confidence and guard.holds(start, end, passage, present):
            confidence = guard.leaves
    return Hit(confidence, cue.kind, tuple(passage.words[start:end]), confidence < cue.confidence)


class _Choices(dict[str, Choice]):
    def __init__(self, lists: Mapping[str, str], shares: Mapping[str, float]) -> None:
        self._lists, self._shares = lists, shares

    def __missing__(self, item: str) -> Choice:
        self[item] = Choice(self._phrases(item.split("|")), self._shares)
        return self[item]

    def _phrases(self, options: Iterable[str]) -> Iterable[str]:
        for option in options:
            if option[0] == "@":
                yield from self._phrases(fold(self._lists[option[1:]], "_").split())
            else:
                yield option


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "phrases" / f"{name}.toml").read_text("utf-8"))


def _patterns(given: Mapping[str, Any], choices: _Choices) -> list[Pattern]:
    lines = fold(given["phrases"], "_").splitlines()
    return [Pattern(line, choices) for line in lines if line.strip()]


def _guards(listed: Mapping[str, Any], choices: _Choices) -> dict[str, Guard]:
    guards: dict[str, Guard] = {}
    for name, given in listed.items():
        guards[name] = Guard(
            _patterns(given, choices),
            given["where"],
            given.get("within", 0),
            given.get("leaves", 0.0),
            guards[given["unless"]] if "unless" in given else None,
        )
    return guards
