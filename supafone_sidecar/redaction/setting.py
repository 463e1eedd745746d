"""What is known about a text from outside it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from supafone_sidecar.redaction.known import Known
from supafone_sidecar.redaction.labels import Label


@dataclass(slots=True)
class Setting:
    known: Known
    asked: Callable[[], Label | None] = lambda: None
    """What the conversation, or the key above the text, leads one to expect. Called if needed."""
    earlier: Callable[[], list[str]] = list
    """The bare groups of digits in the speaker's last few turns, which were stored unmasked."""
    speaker: Literal["caller", "agent"] | None = None
    """`None` for text that is not speech."""
    is_partial: bool = False
