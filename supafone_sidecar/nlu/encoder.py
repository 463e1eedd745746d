"""The trained encoder: a text in, each head's probabilities out.

Each text is run by itself. An int8 model scales its numbers by the whole batch, so a shared batch
would make one call's readings depend on what other callers were saying at the time.
"""

import ctypes
import hashlib
import os
import sys
import threading
from collections import OrderedDict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime  # Not on first use: even in a thread, its import would hold up a running loop.
from numpy.typing import NDArray

from supafone_sidecar.nlu.labels import HEADS
from supafone_sidecar.nlu.tokenizer import Tokenizer
from supafone_sidecar.schema.errors import ConfigError

Vector = NDArray[np.float32]
BUNDLED = Path(__file__).with_name("model")
_REMEMBERED = 4096
_SLICES: dict[str, slice] = {}
for _head, _labels in HEADS.items():
    _start = max((each.stop for each in _SLICES.values()), default=0)
    _SLICES[_head] = slice(_start, _start + len(_labels))


@dataclass(slots=True, frozen=True)
class Encoded:
    scores: Vector
    link: Vector
    """What `Encoder.backs` needs, as a sentence and as a tool call."""
    meaning: NDArray[np.float16]
    """Of length 1, and close for texts that mean the same, in any of the languages."""

    def head(self, name: str) -> dict[str, float]:
        return dict(zip(HEADS[name], self.scores[_SLICES[name]].tolist(), strict=True))

    def likeness(self, other: "Encoded") -> float:
        return float(self.meaning.astype(np.float32) @ other.meaning.astype(np.float32))


class Encoder:
    """Safe to share between threads. The latest texts are remembered, by hash."""

    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(
                folder / "encoder.onnx", options, providers=["CPUExecutionProvider"]
            )
            self._tokenizer = Tokenizer(folder / "tokenizer.json")
            self._backing: dict[str, Vector] = dict(np.load(folder / "backing.npz"))
        except Exception as error:
            raise ConfigError(f"the encoder in {folder} cannot be loaded: {error}") from None
        self.name: str = self._session.get_modelmeta().description
        self._known: OrderedDict[bytes, Encoded] = OrderedDict()
        self._lock = threading.Lock()

    def known(self, text: str) -> Encoded | None:
        """Costs no inference."""
        key = _key(text)
        with self._lock:
            if found := self._known.get(key):
                self._known.move_to_end(key)
        return found

    def encode(self, text: str) -> Encoded:
        if found := self.known(text):
            return found
        tokens = np.array(self._tokenizer.encode(text), dtype=np.int64)
        scores, link, meaning = self._session.run(None, {"tokens": tokens})
        found = Encoded(scores.copy(), link.copy(), meaning.astype(np.float16))
        with self._lock:
            self._known[_key(text)] = found
            if len(self._known) > _REMEMBERED:
                self._known.popitem(last=False)
        return found

    def backs(self, use: Encoded, sentence: Encoded, shared_words: tuple[float, float]) -> float:
        """The probability that this tool call, if it succeeds, makes the sentence true."""
        weights, half = self._backing, len(use.link) // 2
        said, done = sentence.link[:half], use.link[half:]
        same_action = sentence.scores[_SLICES["action"]] * use.scores[_SLICES["action"]]
        closeness = [same_action.sum(), use.likeness(sentence), *shared_words]
        features = np.concatenate([said * done, sentence.scores, use.scores, closeness])
        hidden = np.maximum(weights["hidden"] @ features + weights["hidden_bias"], 0)
        log_odds = weights["out"] @ np.concatenate([hidden, features]) + weights["out_bias"]
        return float(1 / (1 + np.exp(-log_odds[0])))


_loading = threading.Lock()


@cache
def shared_encoder() -> Encoder:
    """The process's encoder: the folder that `SUPAFONE_ENCODER` names, or the bundled one."""
    with _loading:  # Two threads that both ask first must get the same one.
        return _load()


@cache
def _load() -> Encoder:
    encoder = Encoder(Path(os.environ.get("SUPAFONE_ENCODER") or BUNDLED))
    # Loading leaves about 30 MB freed, which glibc would keep.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
    return encoder


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=12).digest()
