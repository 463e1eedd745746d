"""A prompt or a document as short passages, and those of them that bear on some words."""

import math
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from supafone_sidecar.text.cut import cut
from supafone_sidecar.text.sentences import sentences
from supafone_sidecar.text.words import content_stems

_MOST_CHARS, _PASSAGE_CHARS, _HEADING_WORDS = 60_000, 400, 6


class Passage(NamedTuple):
    text: str
    heading: str
    """The short line that it stands under, if any."""
    stems: frozenset[str]


@lru_cache(maxsize=64)
def passages(text: str) -> tuple[Passage, ...]:
    """Cached, as every call of an agent has the same prompt."""
    found, heading = [], ""
    for line in text[:_MOST_CHARS].splitlines():
        said = [cut(each.text, _PASSAGE_CHARS) for each in sentences(line)]
        is_marked = line.lstrip().startswith("#") or line.rstrip(" *").endswith(":")
        if len(said) == 1 and is_marked and len(said[0].split()) <= _HEADING_WORDS:
            heading = said[0]
            continue
        found += [Passage(it, heading, frozenset(content_stems(f"{heading} {it}"))) for it in said]
    return tuple(found)


def relevant(text: str, about: list[str], most_chars: int) -> str:
    """The opening, then whatever shares the rarest words with `about`, which is newest first."""
    if len(text) <= most_chars:
        return text
    parts = passages(text)
    counts = Counter(stem for part in parts for stem in part.stems)
    weights = {
        stem: math.log(1 + len(parts) / counts[stem]) / math.sqrt(age)
        for age, said in reversed(list(enumerate(about, 1)))
        for stem in content_stems(said) & counts.keys()
    }
    scores = [sum(weights.get(stem, 0) for stem in sorted(part.stems)) for part in parts]
    kept, room = [], most_chars
    for at in sorted(range(len(parts)), key=lambda at: (at > 1, -scores[at])):
        if (size := len(parts[at].heading) + len(parts[at].text) + 2) <= room:
            kept.append(at)
            room -= size
    shown, heading = [], ""
    for part in (parts[at] for at in sorted(kept)):
        shown += [part.heading, part.text] if part.heading != heading else [part.text]
        heading = part.heading
    return " ".join(shown)
