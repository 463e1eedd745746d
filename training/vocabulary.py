"""Cuts the base model's 250,000 tokens down to those of the supported languages."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from tokenizers import Tokenizer
from wordfreq import get_frequency_dict

from training.corpus import LANGUAGES

SIZE, MOST_TOKENS = 38_000, 96
# A few thousand tokens keep other languages from being read as noise.
_OTHERS = ("hi", "it", "nl", "pl", "tr", "ru", "ar", "zh", "ja", "id", "vi")
_SPECIAL, _LAST_LATIN = 4, 0x17F


def pruned(base: Path, texts: Iterable[str]) -> tuple[Tokenizer, list[int]]:
    """The small tokenizer, and the base model's number for each of its tokens."""
    whole = Tokenizer.from_file(str(base / "tokenizer.json"))
    whole.no_padding()
    weights: dict[int, float] = Counter()
    for language in (*LANGUAGES, *_OTHERS):
        share, depth = (1.0, 40_000) if language in LANGUAGES else (0.03, 3000)
        for word, frequency in islice(get_frequency_dict(language).items(), depth):
            for token in whole.encode(word).ids:
                weights[token] += share * frequency
            for token in whole.encode(word.capitalize()).ids:
                weights[token] += share * frequency / 10
    for text in texts:
        for token in whole.encode(text).ids:
            weights[token] += 1e-5
    spec = json.loads(whole.to_str())
    pieces = spec["model"]["vocab"]
    for token, (piece, _) in enumerate(pieces):
        if token < _SPECIAL or (len(piece) == 1 and ord(piece) <= _LAST_LATIN):
            weights[token] += 1e9
    kept = sorted(sorted(weights, key=lambda token: -weights[token])[:SIZE])
    spec["model"]["vocab"] = [[pieces[token][0], round(pieces[token][1], 3)] for token in kept]
    # With none, "</s>" in a caller's words is not taken for the marker.
    spec["added_tokens"] = []
    small = Tokenizer.from_str(json.dumps(spec))
    small.enable_truncation(MOST_TOKENS)
    return small, kept
