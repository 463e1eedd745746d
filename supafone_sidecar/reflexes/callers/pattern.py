"""The patterns in `phrases/*.toml`, matched word by word.

    talk|speak ~2 to|with a? @person $

Items follow one another. `a|b_c` is "a" or "b c"; `@name` is a list from the file's `[words]`;
`?` makes an item optional; `~2` allows two other words, though never a negation or a full stop;
`^` and `$` are the start and end of a clause.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from supafone_sidecar.reflexes.callers.words import Passage

_NEGATIONS = frozenset(
    "not no never dont doesnt didnt isnt arent wasnt wont without nunca sin pas jamais sans "
    "nicht nie kein keine keinen ohne nao sem".split()
)


class Choice:
    """The phrases that can stand at one place in a pattern."""

    __slots__ = ("by_first_word", "keys", "share")

    def __init__(self, phrases: Iterable[str], shares: Mapping[str, float]) -> None:
        self.by_first_word: dict[str, list[list[str]]] = {}
        keys = set()
        for phrase in phrases:
            words = phrase.split("_")
            self.by_first_word.setdefault(words[0], []).append(words)
            keys.add(min(words, key=lambda w: shares.get(w, 0)) if len(words) > 1 else phrase)
        self.keys = frozenset(keys)
        """The rarest word of each phrase. A text with none of them cannot match."""
        self.share = sum(shares.get(key, 0.0) for key in keys)


class _Item(NamedTuple):
    phrases: dict[str, list[list[str]]]
    gap_before: int
    optional: bool


class Pattern:
    __slots__ = ("_from_clause_start", "_items", "_to_clause_end", "needs", "source")

    def __init__(self, source: str, choices: Mapping[str, Choice]) -> None:
        parts = source.split()
        self.source = source
        self._from_clause_start, self._to_clause_end = parts[0] == "^", parts[-1] == "$"
        self._items: list[_Item] = []
        required, gap = [], 0
        for part in parts[self._from_clause_start : len(parts) - self._to_clause_end]:
            if part[0] == "~":
                gap = int(part[1:])
                continue
            choice, optional = choices[part.removesuffix("?")], part[-1] == "?"
            self._items.append(_Item(choice.by_first_word, gap, optional))
            gap = 0
            if not optional:
                required.append(choice)
        if self._items[0].optional:
            raise ValueError(f"a pattern cannot begin with an optional item: {source}")
        self.needs = [choice.keys for choice in sorted(required, key=lambda choice: choice.share)]
        """For each required item, rarest first, the words of which a match holds one."""

    def phrases(self) -> Iterator[list[str]]:
        return (each for item in self._items for alike in item.phrases.values() for each in alike)

    def may_match(self, present: set[str]) -> bool:
        return not any(map(present.isdisjoint, self.needs))

    def spans(self, passage: Passage) -> Iterator[tuple[int, int]]:
        """Each way that it matches, as its first word and the one past its last."""
        first = self._items[0].phrases
        for start, word in enumerate(passage.words):
            if word in first and not (
                self._from_clause_start and start and start not in passage.clause_starts
            ):
                for end in self._ends(self._items, start, start, passage):
                    yield start, end

    def _ends(self, items: Sequence[_Item], start: int, at: int, passage: Passage) -> Iterator[int]:
        words = passage.words
        if not items:
            if not self._to_clause_end or at == len(words) or at in passage.clause_starts:
                yield at
            return
        phrases, gap, optional = items[0]
        for place in range(at, min(at + gap + 1, len(words))):
            if place > start and place in passage.sentence_starts:
                break
            for phrase in phrases.get(words[place], ()):
                if words[place : place + len(phrase)] == phrase:
                    yield from self._ends(items[1:], start, place + len(phrase), passage)
            if words[place] in _NEGATIONS:
                break
        if optional:
            yield from self._ends(items[1:], start, at, passage)
