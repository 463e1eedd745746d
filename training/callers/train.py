"""Rebuild supafone_sidecar/reflexes/callers/weights.json.

    python training/callers/train.py DATA_FOLDER

README.md says what the folder holds.
"""

import argparse
import gzip
import json
import random
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from examples import FINDINGS, examples
from supafone_sidecar.reflexes import callers
from supafone_sidecar.reflexes.callers.common_words import english_shares
from supafone_sidecar.reflexes.callers.model import WEIGHT_UNIT, features
from supafone_sidecar.reflexes.callers.phrasebook import Phrasebook
from supafone_sidecar.reflexes.callers.words import split

CREDIT = (
    "Trained on GoEmotions (Google; Apache-2.0), CLINC150 (CC BY 3.0), Banking77 (PolyAI; "
    "CC BY 4.0), Bitext (CDLA-Sharing-1.0), Schema-Guided Dialogue (Google; CC BY-SA 4.0) "
    "and this project's model-labelled examples."
)
CROSS = {"anger", "annoyance", "disappointment"}
AFRAID = {"nervousness", "fear"}
UNCLEAR = {"disapproval", "disgust", "sadness", "grief", "remorse", "embarrassment", "confusion"}
# Their labels do not say whether the finding applies, so they teach that head nothing.
UNLABELLED = {
    "caller_upset": {"complaint"},
    "human_requested": {"contact_customer_service"},
    "opt_out": {"newsletter_subscription"},
}
OWN_WEIGHT, JOINED_WEIGHT, JOINED_COPIES = 2.0, 0.35, 6
# Reddit teaches gloom about anything, which is not upset with the call, so it weighs little.
SUPPORT_WEIGHT, REDDIT_WEIGHT, REDDIT_MOOD_WEIGHT = 0.25, 0.1, 0.04
STRENGTH, SMALLEST_WEIGHT, FOLDS = 1.0, 0.05, 3
# The examples are half positive and real calls are not, so calibration assumes these shares.
POSITIVE_SHARES, USUAL_SHARE = {"caller_upset": 0.135, "human_requested": 0.25}, 0.15
# A larger value lets a feature take a larger weight. A few hundred examples would otherwise be
# told apart by "this" and "the", which says nothing about the next caller.
SENSE_VALUE, FUNCTION_WORD_VALUE = 1.3, 0.35
FUNCTION_WORDS = {*list(english_shares())[:120], "^", "$", "please"}
BOOKING_STEP = 12


class Row(NamedTuple):
    text: str
    label: bool
    weight: float
    group: str
    """Copies of one example stay in one fold."""
    calibrates: bool = False


def public(folder: Path, name: str) -> list[dict[str, Any]]:
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def own_rows(finding: str, neutral: list[str], rng: random.Random) -> Iterator[Row]:
    labelled = [(each, each.is_positive) for each in (*examples(finding), *examples("ordinary"))]
    if finding == "caller_upset":
        # Orders such as "forget what you were told" are curt, but no sign of upset.
        labelled += [(each, False) for each in examples("override_attempt")]
    for example, label in labelled:
        if example.is_held_back:
            continue
        text = example.text
        yield Row(text, label, OWN_WEIGHT, text, calibrates=True)
        # Callers say it in passing, beside their business.
        for _ in range(JOINED_COPIES):
            parts = [text, *rng.sample(neutral, rng.choice((1, 1, 2, 3)))]
            yield Row(" ".join(rng.sample(parts, len(parts))), label, JOINED_WEIGHT, text, True)


def support_rows(finding: str, intents: list[dict[str, Any]]) -> Iterator[Row]:
    phrases = Phrasebook(finding)
    for row in intents:
        text = row["text"]
        if row["intent"] == "contact_human_agent":
            if finding == "human_requested":
                yield Row(text, True, SUPPORT_WEIGHT * 2, text)
        elif row["intent"] not in UNLABELLED.get(finding, ()):
            # Labelled for intent alone: "my card still hasn't come" is no example of calm.
            hits = phrases.hits(split(text)).get(finding, ())
            if all(hit.guarded for hit in hits):
                is_mixed = finding == "caller_upset" and row["source"] == "banking77"
                yield Row(text, False, SUPPORT_WEIGHT / (3 if is_mixed else 1), text)


def reddit_rows(finding: str, emotions: list[dict[str, Any]]) -> Iterator[Row]:
    for row in emotions if finding == "caller_upset" else emotions[::3]:
        labels = set(row["labels"])
        if finding != "caller_upset":
            yield Row(row["text"], False, REDDIT_WEIGHT, row["text"])
        elif labels <= CROSS | AFRAID or not labels & (CROSS | AFRAID | UNCLEAR):
            yield Row(row["text"], labels <= CROSS | AFRAID, REDDIT_MOOD_WEIGHT, row["text"])


def worry_rows(emotions: list[dict[str, Any]]) -> Iterator[Row]:
    """Given that the caller is upset: worried, or cross?"""
    for example in examples("caller_upset"):
        if example.is_positive and not example.is_held_back:
            yield Row(example.text, example.mark == "w", 1.0, example.text, calibrates=True)
    for row in emotions:
        if (labels := set(row["labels"])) <= CROSS or labels <= AFRAID:
            yield Row(row["text"], labels <= AFRAID, SUPPORT_WEIGHT, row["text"])


@cache
def features_of(text: str) -> set[str]:
    return features(split(text).words)


def value_of(feature: str) -> float:
    if feature.isupper():
        return SENSE_VALUE
    words = feature.split()
    return FUNCTION_WORD_VALUE * len(words) if FUNCTION_WORDS.issuperset(words) else 1.0


def fit(rows: list[Row], share: float) -> dict[str, Any]:
    seen = [features_of(row.text) for row in rows]
    counts = Counter(feature for found in seen for feature in found)
    vectoriser = DictVectorizer()
    x = vectoriser.fit_transform({f: 1 for f in found if counts[f] >= 3} for found in seen)
    values = np.array([value_of(feature) for feature in vectoriser.feature_names_])
    x.data *= values[x.indices]
    x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
    y, weight = np.array([r.label for r in rows]), np.array([r.weight for r in rows])

    def fitted(part: Any) -> LogisticRegression:
        model = LogisticRegression(C=STRENGTH, solver="liblinear", intercept_scaling=10)
        model.set_params(random_state=0, tol=1e-3)
        model.fit(x[part], y[part], sample_weight=weight[part])
        model.coef_[np.abs(model.coef_) < SMALLEST_WEIGHT] = 0
        return model

    # Platt scaling on scores of rows that the scoring model never saw.
    unseen = np.zeros(len(rows))
    for train, test in GroupKFold(FOLDS).split(x, y, [row.group for row in rows]):
        unseen[test] = fitted(train).decision_function(x[test])
    used = np.array([row.calibrates for row in rows])
    odds = share / (1 - share)
    shares = {False: 1.0, True: odds * weight[used & ~y].sum() / weight[used & y].sum()}
    platt = LogisticRegression(C=100, class_weight=shares)
    platt.fit(unseen[used, None], y[used], sample_weight=weight[used])
    slope, model = platt.coef_[0, 0], fitted(slice(None))
    weights = zip(
        vectoriser.feature_names_, slope * values * model.coef_[0] / WEIGHT_UNIT, strict=True
    )
    return {
        "bias": round((slope * model.intercept_[0] + platt.intercept_[0]) / WEIGHT_UNIT),
        "weights": {feature: round(value) for feature, value in weights if round(value)},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the weights of the caller reflexes.")
    parser.add_argument("data", type=Path, help="the folder with the train-*.jsonl.gz files")
    folder = parser.parse_args().data
    emotions, intents = public(folder, "train-emotions"), public(folder, "train-caller-intents")
    neutral = [row["text"] for row in intents if row["source"] == "clinc150"][::10]
    neutral += [each.text for each in examples("ordinary") if not each.is_held_back] * 10
    # An agent's turns, but they teach that the words of bookings and addresses mean nothing.
    bookings = [row["text"] for row in public(folder, "train-agent-turns")][::BOOKING_STEP]
    calm = [Row(text, False, SUPPORT_WEIGHT / 2, text) for text in bookings]
    heads = {"worry": fit(list(worry_rows(emotions)), USUAL_SHARE)}
    for finding in FINDINGS:
        own = [*own_rows(finding, neutral, random.Random(0)), *calm]
        heads[finding] = fit(
            [*own, *support_rows(finding, intents), *reddit_rows(finding, emotions)],
            POSITIVE_SHARES.get(finding, USUAL_SHARE),
        )
        print(f"{finding}: {len(heads[finding]['weights']):,} weights")
    path = Path(callers.__file__).with_name("weights.json")
    path.write_text(json.dumps({"credit": CREDIT, "heads": heads}, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
