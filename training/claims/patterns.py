"""Turns made from the written patterns in `patterns/<language>.txt`.

`{a|b}` is a choice, `<name>` is a choice from the line `@name = a|b`, and `*` marks the word at
which a claim stands. Every other anchor is no claim. A line that starts with `~` is small talk,
put before and after so that the model learns where a clause ends without punctuation.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

_SLOT = re.compile(r"<(\w+)>")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_LOOSE = re.compile(r" +(?=[.,?!]|'\w)")


def marked_turns(language: str, per_pattern: int, rng: random.Random) -> Iterator[str]:
    path = Path(__file__).with_name("patterns") / f"{language}.txt"
    lines = [line for line in path.read_text("utf-8").splitlines() if line and line[0] != "#"]
    slots = dict(line[1:].split(" = ", 1) for line in lines if line[0] == "@")
    small_talk = [line[2:] for line in lines if line[0] == "~"]
    patterns = [line for line in lines if line[0] not in "@~"]

    def fill(pattern: str) -> str:
        while _SLOT.search(pattern):
            pattern = _SLOT.sub(lambda slot: "{" + slots[slot[1]] + "}", pattern)
        while _CHOICE.search(pattern):
            pattern = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), pattern)
        return _LOOSE.sub("", " ".join(pattern.split()))

    def neighbour() -> str:
        return fill(rng.choice(rng.choices([[""], small_talk, patterns], [5, 4, 1])[0]))

    for pattern in patterns:
        for _ in range(per_pattern):
            yield " ".join([neighbour(), fill(pattern), neighbour()]).strip()
