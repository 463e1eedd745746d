"""Raw audio as it arrives, before any work is done on it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from supafone_sidecar.schema.errors import ConfigError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Samples: TypeAlias = "NDArray[np.int16]"
Speaker = Literal["caller", "agent"]
Encoding = Literal["pcm16", "mulaw"]

SPEAKERS: tuple[Speaker, Speaker] = ("caller", "agent")
RATE = 8000
"""Signals are measured in the telephone's band, so that every source gives the same ones."""
WIDE_RATE = 16000
"""For audio that is transcribed or kept."""
RATES = range(8000, 192_001)


@dataclass(frozen=True, slots=True)
class Format:
    rate: int
    encoding: Encoding = "pcm16"
    channels: int = 1

    def __post_init__(self) -> None:
        if not isinstance(self.rate, int) or self.rate not in RATES:
            raise ConfigError(f"sample_rate: {self.rate!r} should be 8000 to 192000, in hertz")
        if self.encoding not in ("pcm16", "mulaw"):
            raise ConfigError(f"encoding: {self.encoding!r} should be pcm16 or mulaw")
        if self.channels not in (1, 2):
            raise ConfigError(f"channels: {self.channels!r} should be 1 or 2")

    @property
    def width(self) -> int:
        """Bytes for one instant of sound."""
        return self.channels * (2 if self.encoding == "pcm16" else 1)


class Chunk(NamedTuple):
    at: float
    """Seconds from the start of the audio."""
    end: float
    data: bytes
    format: Format
