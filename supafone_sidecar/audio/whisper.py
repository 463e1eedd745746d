"""A Whisper model in this process, through `transformers`."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
import transformers

from supafone_sidecar.schema.errors import ConfigError

# More than anyone says; it stops a model that has begun to repeat itself.
_TOKENS_A_SECOND = 8


class LocalWhisper:
    def __init__(self, name: str) -> None:
        library: Any = transformers
        library.logging.set_verbosity_error()
        library.logging.disable_progress_bar()
        try:
            self._processor = library.WhisperProcessor.from_pretrained(name)
            self._model = library.WhisperForConditionalGeneration.from_pretrained(name)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise ConfigError(f"transcriber: cannot load {name!r}: {cause}") from None
        self._model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        # Its own thread: signals never queue behind a transcription.
        self._thread = ThreadPoolExecutor(1, "supafone-whisper")

    async def transcribe(self, pcm: bytes, sample_rate: int) -> str:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, self._run, pcm, sample_rate)

    def _run(self, pcm: bytes, sample_rate: int) -> str:
        samples = np.frombuffer(pcm, "<i2").astype(np.float32) / 32768
        heard = self._processor(samples, sampling_rate=sample_rate, return_tensors="pt")
        features = heard.input_features.to(self._model.device, self._model.dtype)
        limit = 16 + round(_TOKENS_A_SECOND * len(samples) / sample_rate)
        with torch.inference_mode():
            tokens = self._model.generate(features, max_new_tokens=limit)
        return str(self._processor.batch_decode(tokens, skip_special_tokens=True)[0])
