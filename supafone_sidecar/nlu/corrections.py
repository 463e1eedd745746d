"""Applies corrections to what the encoder hears, by meaning.

A false alarm is close in meaning to the real thing, so mere closeness to a marked text would
silence both. Each group of marks is therefore set against texts that must stay as they are:
`anchors.json`, and the marks with another verdict. A ridge regression finds the direction in which
the group differs from those, and a text that lies far enough along it is corrected.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import orjson
from numpy.typing import NDArray

from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.encoder import Encoded, shared_encoder
from supafone_sidecar.schema.corrections import LEARNED, Correction, Corrections

Matrix = NDArray[np.float32]

_RIDGE = 0.3
# How far along the direction, where the marks are near 1 and the anchors near 0. Silencing a claim
# and raising a finding both cost more when wrong. `benchmarks/corrections.py` measures these.
_FAR_ENOUGH = {("wrong", "caller"): 0.3, ("wrong", "agent"): 0.45}
_FAR_ENOUGH_TO_RAISE = 0.5
# Marks that are much alike allow a stricter limit: this share of what most of them reach.
_MOST_MARKS, _OF_THEIR_REACH = 0.8, 0.85
_SAME_MEANING = 0.95
_RAISED = 0.9


@dataclass(slots=True, frozen=True)
class _Lesson:
    example: Correction
    """One of its marks. All have this finding, verdict and tool."""
    marked: Matrix
    opposed: Matrix
    direction: Matrix
    far_enough: float

    def covers(self, read: Encoded) -> bool:
        meaning = read.meaning.astype(np.float32)
        ours, theirs = ((each @ meaning).max(initial=0.0) for each in (self.marked, self.opposed))
        if max(ours, theirs) >= _SAME_MEANING:
            return bool(ours > theirs)
        return bool(self.direction @ meaning >= self.far_enough)


class Corrector:
    def __init__(self, examples: Iterable[Correction] = ()) -> None:
        groups: dict[tuple[str, str, str | None], list[Correction]] = defaultdict(list)
        for each in examples:
            groups[each.finding, each.verdict, each.tool].append(each)
        self._lessons: dict[str, list[_Lesson]] = {"caller": [], "agent": []}
        # What was missed comes last, so that it wins where two lessons cover one text.
        for finding, verdict, tool in sorted(groups, key=lambda key: key[1] == "missed"):
            opposed = [
                each
                for key, group in groups.items()
                if key[0] == finding and (key[1] == "wrong") != (verdict == "wrong")
                for each in group
            ]
            if verdict != "right":
                lesson = _lesson(groups[finding, verdict, tool], opposed)
                self._lessons[LEARNED[finding].speaker].append(lesson)

    def heard(self, speaker: str, read: Encoded) -> dict[str, float]:
        """A caller's labels or an agent's acts, corrected."""
        scores = read.head("caller" if speaker == "caller" else "act")
        for lesson in self._lessons[speaker]:
            labels = LEARNED[lesson.example.finding].labels
            if lesson.example.tool or not lesson.covers(read):
                continue
            if lesson.example.verdict == "wrong":
                scores |= dict.fromkeys(labels, 0.0)
            else:
                scores[labels[0]] = max(scores[labels[0]], _RAISED)
        return scores

    def backing(self, read: Encoded) -> set[str | None]:
        """The tools whose success makes such a sentence true. A failure still contradicts it."""
        taught = (each for each in self._lessons["agent"] if each.example.tool)
        return {lesson.example.tool for lesson in taught if lesson.covers(read)}


@lru_cache(maxsize=64)
def corrector_for(corrections: Corrections | None) -> Corrector:
    """The first call takes about a second for each finding, so make it at start-up."""
    return Corrector(corrections.examples if corrections else ())


def _lesson(group: list[Correction], opposed: list[Correction]) -> _Lesson:
    example, learned = group[0], LEARNED[group[0].finding]
    marked, others = (_meanings(each.text for each in some) for some in (group, opposed))
    anchors = _anchors(learned.labels[0] if example.verdict == "wrong" else learned.speaker)
    others = others.reshape(-1, marked.shape[1])
    rows = np.vstack([marked, others, anchors])
    inverse = np.linalg.inv(rows @ rows.T + _RIDGE * np.eye(len(rows), dtype=np.float32))
    weights = inverse[:, : len(marked)].sum(axis=1)
    # How far each mark would lie, had it been left out of the fit.
    reach = 1 - (weights / inverse.diagonal())[: len(marked)]
    far_enough = max(
        _FAR_ENOUGH.get((example.verdict, learned.speaker), _FAR_ENOUGH_TO_RAISE),
        _OF_THEIR_REACH * float(np.quantile(reach, 1 - _MOST_MARKS)),
    )
    return _Lesson(example, marked, others, (weights @ rows).astype(np.float32), far_enough)


@cache
def _anchors(name: str) -> Matrix:
    """Usual examples of a label, or of a speaker's ordinary talk."""
    return _meanings(orjson.loads(Path(__file__).with_name("anchors.json").read_bytes())[name])


def _meanings(texts: Iterable[str]) -> Matrix:
    encode = shared_encoder().encode
    return np.array([encode(inputs.speech(text)).meaning for text in texts], dtype=np.float32)
