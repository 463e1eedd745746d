"""A text that is read against others, with what that takes worked out once."""

from collections.abc import Callable

from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.encoder import Encoded, shared_encoder
from supafone_sidecar.text.words import content_stems

Encode = Callable[[str], Encoded | None]
"""Gives `None` for a text that there was no time to read."""

ALIKE = 0.6
"""A likeness below this is not stored."""
_WORTH_KEEPING = 0.02


class Text:
    """It keeps its encoding, since busy calls push that out of the encoder's cache."""

    __slots__ = ("_encoded", "_said", "_tool", "words")

    def __init__(self, words: str) -> None:
        self.words = words
        self._encoded: Encoded | None = None
        self._said: set[str] | None = None
        self._tool: inputs.ToolStems | None = None

    def read(self, encode: Encode) -> Encoded | None:
        if self._encoded is None and self.words:
            self._encoded = encode(self.words)
        return self._encoded

    def backs(self, sentence: "Text", encode: Encode) -> float:
        """For a tool or a call of one: how likely its success is to make the sentence true."""
        tool, said = self.read(encode), sentence.read(encode)
        if tool is None or said is None:
            return 0.0
        self._tool = self._tool or inputs.tool_stems(self.words)
        sentence._said = sentence._said or content_stems(sentence.words)
        return shared_encoder().backs(tool, said, self._tool.shared_with(sentence._said))


def kept(scores: dict[str, float], least: float = _WORTH_KEEPING) -> dict[str, float]:
    """As a reading stores them."""
    return {name: round(score, 3) for name, score in scores.items() if score >= least}
