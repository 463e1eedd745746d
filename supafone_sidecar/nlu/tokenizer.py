"""Text to the encoder's token numbers, exactly as `tokenizers` gives them in training.

That library's index of a unigram vocabulary takes 40 MB, and holds the interpreter's lock for a
tenth of a second while it is built. So it is given a vocabulary of bytes alone, which leaves it the
normalising and the marking of words, and the best split of each word is found here, in a dict.
"""

import re
from array import array
from pathlib import Path
from typing import Any

import orjson
import tokenizers

_WORD_START = "\u2581"
_VOCABULARY = re.compile(rb'"vocab":\s*\[')
_ENTRY = re.compile(rb'\s*(\[\s*"(?:[^"\\]|\\.)*",[^\]]*\]),?')
# SentencePiece scores an unknown character this far below the rarest token.
_UNKNOWN_PENALTY = 10.0
# With scores above zero the longest split wins, so even a written "<0x41>" is spelled out.
_BYTES = {
    "type": "Unigram",
    "vocab": [[f"<0x{byte:02X}>", 100.0] for byte in range(256)] + [["<unk>", 100.0]],
    "unk_id": 256,
    "byte_fallback": True,
}


class Tokenizer:
    def __init__(self, path: Path) -> None:
        self._numbers: dict[str, int] = {}
        self._scores = array("d")
        spec = self._read(path.read_bytes())
        self._longest = max(map(len, self._numbers))
        self._unknown: int = spec["model"]["unk_id"]
        self._unknown_score = min(self._scores) - _UNKNOWN_PENALTY
        self._first, self._last = self._numbers["<s>"], self._numbers["</s>"]
        self._room: int = spec["truncation"]["max_length"] - 1
        spec.update(model=_BYTES, truncation=None, post_processor=None)
        loaded: Any = tokenizers.Tokenizer.from_str(orjson.dumps(spec).decode())
        # From version 1 a tokenizer must be compiled. transformers still installs version 0.
        self._to_bytes = loaded.compile() if hasattr(loaded, "compile") else loaded

    def encode(self, text: str) -> list[int]:
        tokens = [self._first]
        for word in bytes(self._to_bytes.encode(text).ids).decode().split(_WORD_START)[1:]:
            tokens += self._split(_WORD_START + word[: self._room * self._longest])
            if len(tokens) >= self._room:
                break
        return [*tokens[: self._room], self._last]

    def _read(self, file: bytes) -> Any:
        """Takes the vocabulary, and returns the rest. Read whole, it would waste megabytes."""
        opening = _VOCABULARY.search(file)
        if opening is None:
            raise ValueError("it has no unigram vocabulary")
        at = opening.end()
        while entry := _ENTRY.match(file, at):
            token, score = orjson.loads(entry[1])
            self._numbers[token], at = len(self._scores), entry.end()
            self._scores.append(score)
        return orjson.loads(file[: opening.end()] + file[at:])

    def _split(self, word: str) -> list[int]:
        """Viterbi. `best[n]` is the score, last token and its start for the first `n` letters."""
        numbers, scores, size = self._numbers, self._scores, len(word)
        best = [(0.0, 0, 0)] + [(float("-inf"), 0, 0)] * size
        for start in range(size):
            so_far = best[start][0]
            for end in range(start + 1, min(start + self._longest, size) + 1):
                if (token := numbers.get(word[start:end])) is not None:
                    score = so_far + scores[token]
                elif end == start + 1:
                    token, score = self._unknown, so_far + self._unknown_score
                else:
                    continue
                if score > best[end][0]:
                    best[end] = score, token, start
        backwards: list[int] = []
        while size:
            _, token, size = best[size]
            if token != self._unknown or backwards[-1:] != [token]:
                backwards.append(token)
        return backwards[::-1]
