"""Audio in, events out. This module imports without the `audio` extra; what it starts needs it."""

from supafone_sidecar.audio.sdk import CallAudio, listen
from supafone_sidecar.audio.transcriber import Transcriber, transcriber_for

__all__ = ["CallAudio", "Transcriber", "listen", "transcriber_for"]
