"""Confidence as log-odds, in which separate pieces of evidence add up."""

import math

DOUBT = 0.3
"""Below this a reflex says nothing. From here to `SURE` it is a doubt for a model to weigh."""


def probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -30.0)))


def log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))
