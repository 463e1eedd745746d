"""Score the shipped reflexes on the model-labelled examples, the held-back ones apart.

    python training/callers/measure.py [--errors]

Each example is played as written and as a recogniser would give it. `--errors` lists mistakes on
the fitted examples only, so that the held-back ones stay unread.
"""

import argparse
import re
from collections import defaultdict

from examples import FINDINGS, examples
from supafone_sidecar.core.call import Call
from supafone_sidecar.core.reflex import SURE
from supafone_sidecar.reflexes import built_in
from supafone_sidecar.schema.events import Transcript
from supafone_sidecar.schema.setup import Setup

BANDS = ((0.3, 0.5), (0.5, 0.7), (0.7, 0.85), (0.85, 1.01))


def as_recognised(text: str) -> str:
    return " ".join(re.sub(r"[^\w' ]", " ", text.lower()).split())


def confidence(finding: str, text: str) -> float:
    call = Call("c", Setup(), [kind for kind in built_in() if kind.name == finding])
    records = call.apply(Transcript(call_id="c", id="e1", speaker="caller", text=text)).records
    return max((record.candidate.confidence for record in records if record.candidate), default=0)


def figures(scored: list[tuple[bool, float]]) -> str:
    positives = [score for is_positive, score in scored if is_positive]
    negatives = [score for is_positive, score in scored if not is_positive]
    return (
        f"hit {sum(score >= SURE for score in positives)}/{len(positives)} "
        f"(+{sum(0 < score < SURE for score in positives)} doubts), "
        f"false {sum(score >= SURE for score in negatives)}/{len(negatives)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the model-labelled examples.")
    parser.add_argument("--errors", action="store_true")
    lists_errors = parser.parse_args().errors
    held_back = []
    for finding in FINDINGS:
        scored = defaultdict(list)
        for example in examples(finding):
            part = "held back" if example.is_held_back else "fitted"
            for form, text in (("written", example.text), ("heard", as_recognised(example.text))):
                score = confidence(finding, text)
                scored[part, form].append((example.is_positive, score))
                if lists_errors and part == "fitted" and (score >= SURE) != example.is_positive:
                    print(f"  {example.mark} {score:.2f} {text}")
        for (part, form), pairs in sorted(scored.items()):
            print(f"{finding:17} {part:9} {form:7} {figures(pairs)}")
        held_back += scored["held back", "written"]
    for low, high in BANDS:
        band = [is_positive for is_positive, score in held_back if low <= score < high]
        print(
            f"held back, confidence {low} to {min(high, 1)}: {sum(band)} of {len(band)} are right"
        )


if __name__ == "__main__":
    main()
