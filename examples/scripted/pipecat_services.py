"""A scripted STT, LLM, TTS and speaker for a real Pipecat pipeline."""

import json
import uuid
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any

from openai.types.chat import ChatCompletionChunk
from pipecat.frames import frames
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.settings import TTSSettings
from pipecat.services.tts_service import TTSService
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.turns.user_start import TranscriptionUserTurnStartStrategy
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import UserTurnStrategies

from .script import Reply, Script


class ScriptedSTT(FrameProcessor):
    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        await self.push_frame(frame, direction)

    async def say(self, text: str) -> None:
        await self.push_frame(frames.TranscriptionFrame(text, "caller", "", finalized=True))


class ScriptedLLM(OpenAILLMService):
    """Pipecat's own OpenAI service, with only the request to OpenAI replaced."""

    def __init__(self, script: Script) -> None:
        super().__init__(api_key="unused", base_url="http://127.0.0.1:9")
        self.script = script

    async def get_chat_completions(self, context: LLMContext) -> Any:
        given = await self.get_llm_adapter().get_llm_invocation_params(
            context, convert_developer_to_user=False
        )
        request = [(it["role"], it.get("content") or "") for it in given["messages"]]
        return _chunks(self.script.answer(request))


async def _chunks(reply: Reply) -> AsyncIterator[ChatCompletionChunk]:
    def chunk(**delta: Any) -> ChatCompletionChunk:
        fields = {"id": "scripted", "created": 0, "model": "scripted"}
        choices = [{"index": 0, "delta": delta}]
        return ChatCompletionChunk(object="chat.completion.chunk", choices=choices, **fields)

    async for token in reply.tokens():
        yield chunk(content=token)
    for index, (name, arguments) in enumerate(reply.tools):
        function = {"name": name, "arguments": json.dumps(arguments)}
        yield chunk(tool_calls=[{"index": index, "id": uuid.uuid4().hex, "function": function}])


class ScriptedTTS(TTSService):
    def __init__(self, script: Script) -> None:
        settings = TTSSettings(model=None, voice=None, language=None)
        super().__init__(push_start_frame=True, push_stop_frames=True, settings=settings)
        self.script = script

    async def run_tts(self, text: str, context_id: str) -> AsyncGenerator[frames.Frame, None]:
        self.script.spoken.append(text)
        yield frames.TTSAudioRawFrame(bytes(3840), self.sample_rate, 1, context_id=context_id)


class Speaker(BaseOutputTransport):
    """Plays everything in no time."""

    def __init__(self) -> None:
        super().__init__(TransportParams(audio_out_enabled=True, audio_out_end_silence_secs=0))

    async def start(self, frame: frames.StartFrame) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame: frames.OutputAudioRawFrame) -> bool:
        return True


def aggregators(context: LLMContext) -> LLMContextAggregatorPair:
    """Turns are taken from transcripts, where the default listens to audio with a model."""
    turns = UserTurnStrategies(
        start=[TranscriptionUserTurnStartStrategy()],
        stop=[SpeechTimeoutUserTurnStopStrategy(user_speech_timeout=0.02)],
    )
    params = LLMUserAggregatorParams(user_turn_strategies=turns)
    return LLMContextAggregatorPair(context, user_params=params)
