"""A scripted STT, LLM, TTS, microphone and speaker for a real LiveKit `AgentSession`."""

import asyncio
import json
import time
import uuid
from typing import Any

from livekit import rtc
from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, AgentSession, llm, stt, tts
from livekit.agents.voice import io

from .script import Script

_RATE = 24_000
_OPTIONS = DEFAULT_API_CONNECT_OPTIONS


class ScriptedSTT(stt.STT):
    def __init__(self) -> None:
        super().__init__(capabilities=stt.STTCapabilities(streaming=True, interim_results=True))
        self.events: asyncio.Queue[stt.SpeechEvent] = asyncio.Queue()

    def say(self, *pieces: str) -> None:
        """One turn of the caller's, finalised in these pieces."""
        kinds = stt.SpeechEventType
        self.events.put_nowait(stt.SpeechEvent(kinds.START_OF_SPEECH))
        for piece in pieces:
            self.hear(kinds.INTERIM_TRANSCRIPT, piece.split()[0])
            self.hear(kinds.FINAL_TRANSCRIPT, piece)
        self.events.put_nowait(stt.SpeechEvent(kinds.END_OF_SPEECH))

    def hear(self, kind: stt.SpeechEventType, text: str) -> None:
        heard = stt.SpeechData(language="en", text=text, confidence=1.0)
        self.events.put_nowait(stt.SpeechEvent(kind, alternatives=[heard]))

    def stream(self, **_: Any) -> stt.RecognizeStream:
        events = self.events

        class Stream(stt.RecognizeStream):
            async def _run(self) -> None:
                while True:
                    self._event_ch.send_nowait(await events.get())

        return Stream(stt=self, conn_options=_OPTIONS)

    async def _recognize_impl(self, *_: Any, **__: Any) -> stt.SpeechEvent:
        return await self.events.get()


class ScriptedLLM(llm.LLM):
    def __init__(self, script: Script) -> None:
        super().__init__()
        self.script = script

    def chat(self, *, chat_ctx: llm.ChatContext, tools: Any = None, **_: Any) -> llm.LLMStream:
        messages, _extra = chat_ctx.to_provider_format("openai")
        reply = self.script.answer([(it["role"], it.get("content") or "") for it in messages])

        class Stream(llm.LLMStream):
            async def _run(self) -> None:
                async for token in reply.tokens():
                    self._send(content=token)
                for name, arguments in reply.tools:
                    called = llm.FunctionToolCall(
                        name=name, arguments=json.dumps(arguments), call_id=uuid.uuid4().hex
                    )
                    self._send(tool_calls=[called])

            def _send(self, **delta: Any) -> None:
                choice = llm.ChoiceDelta(role="assistant", **delta)
                self._event_ch.send_nowait(llm.ChatChunk(id="scripted", delta=choice))

        return Stream(self, chat_ctx=chat_ctx, tools=tools or [], conn_options=_OPTIONS)


class ScriptedTTS(tts.TTS):
    def __init__(self, script: Script) -> None:
        super().__init__(
            capabilities=tts.TTSCapabilities(streaming=False), sample_rate=_RATE, num_channels=1
        )
        self.script = script

    def synthesize(self, text: str, **_: Any) -> tts.ChunkedStream:
        self.script.spoken.append(text)

        class Stream(tts.ChunkedStream):
            async def _run(self, output_emitter: tts.AudioEmitter) -> None:
                output_emitter.initialize(
                    request_id="scripted", sample_rate=_RATE, num_channels=1, mime_type="audio/pcm"
                )
                output_emitter.push(bytes(_RATE))
                output_emitter.flush()

        return Stream(tts=self, input_text=text, conn_options=_OPTIONS)


class Microphone(io.AudioInput):
    async def __anext__(self) -> rtc.AudioFrame:
        await asyncio.sleep(0.1)
        return rtc.AudioFrame.create(_RATE, 1, _RATE // 10)


class Speaker(io.AudioOutput):
    """Plays everything in no time."""

    def __init__(self) -> None:
        super().__init__(label="speaker", capabilities=io.AudioOutputCapabilities(pause=False))
        self._seconds = 0.0

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        await super().capture_frame(frame)
        if not self._seconds:
            self.on_playback_started(created_at=time.time())
        self._seconds += frame.duration

    def flush(self) -> None:
        super().flush()
        self._finish(interrupted=False)

    def clear_buffer(self) -> None:
        self._finish(interrupted=True)

    def _finish(self, interrupted: bool) -> None:
        seconds, self._seconds = self._seconds, 0.0
        if seconds:
            self.on_playback_finished(playback_position=seconds, interrupted=interrupted)


def scripted_session(script: Script, preemptive: bool = False) -> AgentSession[None]:
    session: AgentSession[None] = AgentSession(
        stt=ScriptedSTT(),
        llm=ScriptedLLM(script),
        tts=ScriptedTTS(script),
        vad=None,
        aec_warmup_duration=None,
        session_close_transcript_timeout=0.0,
        turn_handling={
            "turn_detection": "stt",
            "endpointing": {"min_delay": 0.02},
            "interruption": {"mode": "vad", "resume_false_interruption": False},
            "preemptive_generation": {"enabled": preemptive},
        },
    )
    session.input.audio, session.output.audio = Microphone(label="microphone"), Speaker()
    return session
