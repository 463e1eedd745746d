"""One linear model over words and their senses, with a head for each question about a turn."""

import struct
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from itertools import pairwise
from typing import Any, Self

import orjson

_SENSES = {
    word: sense.upper()
    for sense, words in tomllib.loads(
        (files(__package__) / "senses.toml").read_text("utf-8")
    ).items()
    for word in words.split()
}
_SENSE_REACH = 5
WEIGHT_UNIT = 0.01
"""Weights are stored as whole numbers of these, so scores are the same on every machine."""
_LANE_BITS = 32


def features(words: list[str]) -> set[str]:
    """Words, neighbouring pairs, senses, and senses that come near each other."""
    found = {*words, *map(" ".join, pairwise(["^", *words, "$"]))}
    senses = [(place, _SENSES[word]) for place, word in enumerate(words) if word in _SENSES]
    for number, (place, sense) in enumerate(senses, 1):
        found.add(sense)
        for later, other in senses[number : number + _SENSE_REACH]:
            if later - place <= _SENSE_REACH:
                found.add(f"{sense}>{other}")
    return found


class Model:
    """A feature's weights for all heads sit side by side in one integer, so one sum scores all."""

    def __init__(self, heads: Mapping[str, Any]) -> None:
        self._heads = tuple(heads)
        self._unpack = struct.Struct(f"<{len(heads)}I").unpack
        self._packed: dict[str, int] = {}
        self._start = 0
        for lane, head in enumerate(heads.values()):
            shift = lane * _LANE_BITS
            # Each lane starts half full, so a negative sum never borrows from its neighbour.
            self._start += (head["bias"] + (1 << _LANE_BITS - 1)) << shift
            for feature, weight in head["weights"].items():
                self._packed[feature] = self._packed.get(feature, 0) + (weight << shift)

    @classmethod
    def shipped(cls) -> Self:
        return cls(orjson.loads((files(__package__) / "weights.json").read_bytes())["heads"])

    def log_odds(self, words: list[str]) -> dict[str, float]:
        total = sum(filter(None, map(self._packed.get, features(words))), self._start)
        lanes = self._unpack(total.to_bytes(len(self._heads) * _LANE_BITS // 8, "little"))
        middle = 1 << _LANE_BITS - 1
        return {
            head: (lane - middle) * WEIGHT_UNIT
            for head, lane in zip(self._heads, lanes, strict=True)
        }
