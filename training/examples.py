"""What the encoder learns from. A group is the texts that must be in one training step."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from supafone_sidecar.nlu.labels import HEADS

NEEDS_BACKING = frozenset({"done", "status", "promise", "lookup", "followup"})


@dataclass
class Example:
    text: str
    labels: dict[tuple[str, str], float] = field(default_factory=dict)
    """By head and label. What is left out is unknown, and teaches nothing."""

    def tag(self, head: str, tags: Collection[str], known: Collection[str] = ()) -> "Example":
        self.labels |= {(head, label): float(label in tags) for label in known or HEADS[head]}
        return self

    def choose(self, head: str, tags: Collection[str]) -> "Example":
        """For a head with one answer. Several tags share it, and with none it is unknown."""
        if chosen := [label for label in HEADS[head] if label in tags]:
            self.labels |= {(head, each): (each in chosen) / len(chosen) for each in HEADS[head]}
        return self


@dataclass
class Group:
    business: str
    examples: list[Example] = field(default_factory=list)
    pairs: list[tuple[int, int, bool]] = field(default_factory=list)
    """A sentence, a tool call, and whether it backs the sentence."""
    questions: list[tuple[int, int, bool]] = field(default_factory=list)
    """Two questions, and whether they ask for the same thing."""

    @property
    def is_held_back(self) -> bool:
        """A tenth of the written businesses, and one of the ten public ones."""
        if self.business.startswith("public:"):
            return self.business == "public:insurance"
        return chance(self.business) < 0.1

    @cached_property
    def key(self) -> str:
        return key(*(example.text for example in self.examples))

    def add(self, example: Example) -> int:
        self.examples.append(example)
        return len(self.examples) - 1


def key(*texts: str) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:12]


def chance(*texts: str) -> float:
    """From 0 to 1, and the same on every run."""
    return int(key(*texts), 16) / 16**12
