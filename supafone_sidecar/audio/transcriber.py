"""Speech to text, for a runtime that gives none."""

import asyncio
import io
import os
import wave
from typing import Any, Protocol

from supafone_sidecar.audio import extras
from supafone_sidecar.schema.errors import ConfigError, SidecarError
from supafone_sidecar.schema.limits import MAX_TEXT_CHARS
from supafone_sidecar.schema.settings import unknown

_DEFAULT_MODELS = {"openai": "gpt-4o-mini-transcribe", "whisper": "openai/whisper-base"}
_SECONDS = 120.0


class TranscriptionError(SidecarError):
    """One utterance has no transcript. The signals, and the next utterance, go on."""

    code = "transcription_failed"


class Transcriber(Protocol):
    async def transcribe(self, pcm: bytes, sample_rate: int) -> str:
        """The words of one utterance: 16-bit mono, of at most 30 seconds."""


def transcriber_for(given: Transcriber | str) -> Transcriber:
    """`openai[:MODEL]`, `whisper[:NAME_OR_FOLDER]`, or your own. A model is loaded at once."""
    if not isinstance(given, str):
        if not callable(getattr(given, "transcribe", None)):
            raise ConfigError('transcriber: give "KIND[:MODEL]" or an object with `transcribe`')
        return given
    kind, _, model = (part.strip() for part in given.partition(":"))
    if kind not in _DEFAULT_MODELS:
        raise ConfigError("transcriber: " + unknown("kind", kind, _DEFAULT_MODELS))
    if kind == "openai":
        return Endpoint(model or _DEFAULT_MODELS[kind])
    extras.require("whisper")
    from supafone_sidecar.audio.whisper import LocalWhisper

    return LocalWhisper(model or _DEFAULT_MODELS[kind])


async def words_of(transcriber: Transcriber, pcm: bytes, sample_rate: int) -> str:
    """Whatever goes wrong is a `TranscriptionError`, whose message holds nothing that was said."""
    try:
        async with asyncio.timeout(_SECONDS):
            return (await transcriber.transcribe(pcm, sample_rate)).strip()[:MAX_TEXT_CHARS]
    except TranscriptionError:
        raise
    except Exception as error:
        raise TranscriptionError(f"the transcriber raised {type(error).__name__}") from error


class Endpoint:
    """OpenAI's `/audio/transcriptions`, or anything that speaks it."""

    def __init__(self, model: str) -> None:
        import openai

        base_url = os.environ.get("SUPAFONE_TRANSCRIBER_BASE_URL", "").strip() or None
        # OpenAI's key is never sent to another host.
        fallback = "no-key" if base_url else os.environ.get("OPENAI_API_KEY", "")
        key = (os.environ.get("SUPAFONE_TRANSCRIBER_API_KEY") or fallback).strip()
        if not key:
            raise ConfigError("transcriber: openai needs a key in OPENAI_API_KEY")
        self._model, self._failure = model, openai.APIError
        self._client = openai.AsyncOpenAI(api_key=key, base_url=base_url, max_retries=0, timeout=30)
        if base_url:
            self._client.organization = self._client.project = None
        self._transcriptions = self._client.audio.transcriptions

    async def transcribe(self, pcm: bytes, sample_rate: int) -> str:
        file = io.BytesIO()
        with wave.open(file, "wb") as writer:
            writer.setparams((1, 2, sample_rate, 0, "NONE", ""))
            writer.writeframes(pcm)
        try:
            reply: Any = await self._transcriptions.create(
                model=self._model, file=("speech.wav", file.getvalue(), "audio/wav")
            )
        except self._failure as error:
            status = getattr(error, "status_code", None)
            cause = f"answered {status}" if status else "could not be reached"
            raise TranscriptionError(f"the transcription endpoint {cause}") from None
        if not isinstance(text := getattr(reply, "text", None), str):
            raise TranscriptionError("the transcription endpoint's reply has no `text`")
        return text

    async def aclose(self) -> None:
        await self._client.close()
