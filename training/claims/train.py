"""Train the claim classifier and write its weights into the package.

    python -m training.claims.train path/to/train-agent-turns.jsonl.gz

Needs scikit-learn. The public turns are labelled whole (NOTIFY_SUCCESS), so which anchor makes the
claim is inferred: fit, keep the anchors that the fit believes, and fit again.
"""

import argparse
import gzip
import json
import math
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from supafone_sidecar.reflexes.claims import spotting
from supafone_sidecar.reflexes.claims.features import anchored, features, is_lexical
from supafone_sidecar.reflexes.claims.lexicon import LANGUAGES, split
from training.claims.patterns import marked_turns

_PER_PATTERN = {"en": 260, "es": 400, "fr": 400, "de": 400, "pt": 400}
_SEEN_AT_LEAST, _SMALLEST_WEIGHT, _STRENGTH = 8, 0.15, 1.0
_UNSEEN = (0.0, 0.0, 0.4, 0.8)
_MARK = "\ue000"

Weights = dict[str, float]


@dataclass(slots=True)
class Anchor:
    features: list[str]
    is_claim: bool
    is_hint: bool = False
    is_first_person: bool = False


def as_recognised(text: str) -> str:
    """Lower case and no punctuation, as many speech recognisers give it."""
    return " ".join(re.sub(r"[.,:;!?¿¡]", " ", text.lower()).split())


def anchors_of(words: list[str], claims: set[int]) -> list[Anchor]:
    return [
        Anchor(
            features(words, at, lexicon, clause),
            is_claim=at in claims,
            is_hint=clause.table == "hint",
            is_first_person=clause.table == "done"
            and clause.group[-1:] in (["we"], ["weve"])
            and "may" not in clause.group,
        )
        for at, lexicon, clause in anchored(words)
    ]


def written(rng: random.Random) -> Iterator[Anchor]:
    for language in LANGUAGES:
        for turn in marked_turns(language, _PER_PATTERN[language], rng):
            # A statement and a question may differ by the mark alone, so those keep it more often.
            is_bare = rng.random() < (0.2 if "?" in turn and language != "en" else 0.45)
            marked = split((as_recognised(turn) if is_bare else turn).replace("*", _MARK))
            words = [word.replace(_MARK, "") for word in marked]
            claims = {at for at, word in enumerate(marked) if _MARK in word}
            # "Successfully" shares in the claim that it stands beside.
            claims |= {
                near
                for at in claims
                for near in range(max(0, at - 1), min(len(words), at + 4))
                if words[near] in ("successfully", "erfolgreich", "éxito", "succès", "sucesso")
            }
            yield from anchors_of(words, claims)


def public(path: Path, ours: Weights) -> Iterator[list[Anchor]]:
    """Each distinct turn's anchors, all labelled as the turn is.

    In "You're booked for Monday. Is that right?" the dataset sees only a question, though its first
    clause is worded as a claim. Anchors of such turns that `ours` believes are left out.
    """
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    for text, acts in sorted({(row["text"], tuple(row["acts"])) for row in rows}):
        for form in (text, as_recognised(text)):
            words = split(form)
            anchors = anchors_of(
                words, set(range(len(words))) if "NOTIFY_SUCCESS" in acts else set()
            )
            if "CONFIRM" in acts:
                anchors = [each for each in anchors if each.is_hint or score(each, ours) < 2]
            if anchors:
                yield anchors


def believed(turn: list[Anchor], weights: Weights) -> list[Anchor]:
    """Of a claiming turn's anchors, the likeliest and any other that is likely."""
    if not turn[0].is_claim:
        return [each for each in turn if not each.is_first_person]
    best = max(turn, key=lambda each: (not each.is_hint, score(each, weights)))
    return [each for each in turn if each is best or each.is_hint or score(each, weights) > 0]


def score(anchor: Anchor, weights: Weights) -> float:
    return sum(weights.get(feature, 0.0) for feature in anchor.features)


def thinned(anchor: Anchor, rng: random.Random) -> Anchor:
    """With some words unseen, as on another business's calls, so that grammar must carry it."""
    unseen = rng.choice(_UNSEEN) if not anchor.is_hint else 0
    kept = [each for each in anchor.features if not is_lexical(each) or rng.random() >= unseen]
    return Anchor(kept, anchor.is_claim)


def fit(anchors: list[Anchor]) -> Weights:
    rng = random.Random(0)
    anchors = [thinned(anchor, rng) for anchor in anchors]
    counts = Counter(feature for anchor in anchors for feature in anchor.features)
    kept = {feature for feature, count in counts.items() if count >= _SEEN_AT_LEAST}
    labels = [anchor.is_claim for anchor in anchors]
    weights: Weights = {}
    # The second fit makes up for the small weights that the first one drops.
    for _ in range(2):
        vectoriser = DictVectorizer()
        rows = vectoriser.fit_transform(
            {name: _scale(name) for name in each.features if name in kept} for each in anchors
        )
        model = LogisticRegression(C=_STRENGTH, fit_intercept=False, max_iter=300).fit(rows, labels)
        fitted = zip(vectoriser.feature_names_, model.coef_[0], strict=True)
        weights = {name: weight * _scale(name) for name, weight in fitted}
        kept = {feature for feature, weight in weights.items() if abs(weight) >= _SMALLEST_WEIGHT}
    return {feature: round(float(weights[feature]), 2) for feature in sorted(kept)}


def _scale(feature: str) -> float:
    """A smaller input is penalised more, so the patterns' filler words count for little."""
    return 0.45 if feature.startswith(("r ", "rc ", "b ", "wr ", "wrr ", "gr ")) else 1.0


def report(weights: Weights) -> None:
    """Recall and false alarms on the held-out sentences, by the words alone."""
    tally: Counter[tuple[str, str, str, bool]] = Counter()
    for line in Path(__file__).with_name("held_out.txt").read_text("utf-8").splitlines()[1:]:
        language, label, text = line.split(" ", 2)
        for style, form in (("written", text), ("recognised", as_recognised(text))):
            scores = (score(anchor, weights) for anchor in anchors_of(split(form), set()))
            tally[language, style, label, max(scores, default=-math.inf) > 0] += 1
    for language in LANGUAGES:
        for style in ("written", "recognised"):
            hit, missed, alarms, quiet = (
                tally[language, style, label, said] for label in "+-" for said in (True, False)
            )
            found, false = f"{hit}/{hit + missed}", f"{alarms}/{alarms + quiet}"
            print(f"{language} {style:<10} claims found {found:<6} false alarms {false}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the claim classifier.")
    parser.add_argument("turns", type=Path, help="gzipped JSON Lines of {text, acts}")
    parser.add_argument("--out", type=Path, default=spotting.WEIGHTS_FILE)
    options = parser.parse_args()
    ours = list(written(random.Random(0)))
    theirs = list(public(options.turns, fit(ours)))
    weights = fit(ours + [each for turn in theirs for each in believed(turn, {})])
    weights = fit(ours + [each for turn in theirs for each in believed(turn, weights)])
    text = json.dumps(weights, ensure_ascii=False, indent=0, separators=(",", ":"))
    options.out.write_text(text + "\n", encoding="utf-8")
    print(f"{len(weights)} weights written to {options.out}")
    report(weights)


if __name__ == "__main__":
    main()
