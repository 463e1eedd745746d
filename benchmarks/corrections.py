"""How far ten marks carry: `python benchmarks/corrections.py`.

For each kind of false alarm, ten of those that are raised are marked wrong, and the rest are the
later ones. Recall is of true turns of the same finding. Both are means over 5 draws of the marks.
"""

import random
from collections import Counter
from pathlib import Path
from statistics import mean

from supafone_sidecar.core.call import rebuild
from supafone_sidecar.live.supercharge import make_setup
from supafone_sidecar.reflexes import built_in
from supafone_sidecar.review.marks import Mark, corrections_from
from supafone_sidecar.schema.corrections import LEARNED
from supafone_sidecar.schema.events import Transcript

MARKS, DRAWS, LEAST_LATER = 10, 5, 3
OPENING = "Hello, I need some help."


def sections():
    found = {}
    for line in (Path(__file__).parent / "data/false_alarms.txt").read_text("utf-8").splitlines():
        if line.startswith("## "):
            texts = found[tuple(line[3:].split(" | "))] = []
        elif line and not line.startswith("#"):
            texts.append(line)
    return found


def raised(finding, texts, examples=()):
    setup = make_setup(contract={"corrections": {"examples": examples}})
    reflexes = [kind for kind in built_in() if kind.name == finding]

    def is_raised(text):
        turns = [("caller", OPENING), (LEARNED[finding].speaker, text)]
        events = [
            Transcript(call_id="c", id=str(n), ts=n, speaker=who, text=said)
            for n, (who, said) in enumerate(turns)
        ]
        return any(record.alert for record in rebuild("c", setup, reflexes, events)[1])

    return list(filter(is_raised, texts))


def main():
    written = sections()
    for (finding, *kind), texts in sorted(written.items(), key=lambda each: each[0][-1]):
        if kind == ["true"]:
            continue
        alarms, true = raised(finding, texts), written[finding, "true"]
        title = f"{finding}, {kind[0]} ({kind[1]}): {len(alarms)} of {len(texts)} raised"
        if len(alarms) < MARKS + LEAST_LATER:
            print(f"{title}, too few to measure", flush=True)
            continue
        found, removed, lost = raised(finding, true), [], []
        for draw in range(DRAWS):
            order = random.Random(draw).sample(alarms, len(alarms))
            marks = [Mark(finding, "wrong", text) for text in order[:MARKS]]
            examples = [each for mark in marks for each in corrections_from(mark, Counter())]
            later = order[MARKS:]
            removed.append(1 - len(raised(finding, later, examples)) / len(later))
            lost.append((len(found) - len(raised(finding, found, examples))) / len(true))
        print(f"{title}; removed {mean(removed):.2f}, recall lost {mean(lost):.3f}", flush=True)


if __name__ == "__main__":
    main()
