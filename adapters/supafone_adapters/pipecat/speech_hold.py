"""The speech hold, at the door of a Pipecat TTS service."""

from collections.abc import Awaitable, Callable

from pipecat.frames import frames
from pipecat.processors.frame_processor import FrameDirection

from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.speech_hold import SpeechHold

_Process = Callable[[frames.Frame, FrameDirection], Awaitable[None]]


class TtsSpeechHold:
    def __init__(self, call: AttachedCall) -> None:
        self._call = call
        self._hold: SpeechHold | None = None

    async def process_frame(
        self, process: _Process, frame: frames.Frame, direction: FrameDirection
    ) -> None:
        hold = self._hold
        if isinstance(frame, frames.LLMFullResponseStartFrame):
            self._hold = SpeechHold(self._call)
        elif isinstance(frame, frames.InterruptionFrame):
            self._hold = None
        elif hold is None or hold.is_open or getattr(frame, "skip_tts", False):
            pass
        elif isinstance(frame, frames.LLMTextFrame):
            await self._speak(process, await hold.push(frame.text))
            return
        elif isinstance(frame, frames.AggregatedTextFrame):
            # A processor upstream has cut the reply into sentences already.
            spoken = "".join(await hold.push(frame.text) + await hold.flush())
            if hold.held is not None:
                await self._speak(process, [spoken])
                return
        elif isinstance(frame, frames.LLMFullResponseEndFrame | frames.EndFrame):
            self._hold = None
            await self._speak(process, await hold.flush())
        await process(frame, direction)

    async def _speak(self, process: _Process, sentences: list[str]) -> None:
        # As plain text, the service would hold each sentence again until it saw the next begin.
        for sentence in filter(None, map(str.strip, sentences)):
            frame = frames.AggregatedTextFrame(sentence, "sentence", raw_text=sentence)
            await process(frame, FrameDirection.DOWNSTREAM)
