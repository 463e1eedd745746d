"""Raw PCM from the application's own process."""

import asyncio
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

from supafone_sidecar.audio import extras
from supafone_sidecar.audio.inbox import MAX_SECONDS
from supafone_sidecar.audio.pcm import SPEAKERS, Encoding, Format, Speaker
from supafone_sidecar.audio.transcriber import Transcriber, transcriber_for
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.background import running_loop
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.schema.errors import ConfigError, EventError, LimitError, SidecarError

if TYPE_CHECKING:
    from supafone_sidecar.audio.pipeline import AudioPipeline

logger = logging.getLogger(__name__)

# Audio that comes this much after the last piece ended follows a silence, not that piece.
_GAP_SECONDS = 0.5
_PACE_AFTER_SECONDS, _RIGHT_PACE = 10.0, (0.7, 1.4)


def listen(
    to: Brain | AttachedCall,
    call_id: str | None = None,
    *,
    sample_rate: int,
    agent_sample_rate: int | None = None,
    encoding: Encoding = "pcm16",
    transcriber: Transcriber | None = None,
    sees_tools: bool = False,
    keep: str | Path | None = None,
) -> "CallAudio":
    """Hear an attached call's audio, or begin an audio-only call on a brain. Needs a running loop.

    `sees_tools` is for the latter: say so if you will feed it the agent's tool events.
    `keep` names a WAV file to write. It is not masked, and no purge deletes it.
    """
    extras.require("audio")
    from supafone_sidecar.audio.pipeline import AudioPipeline

    if running_loop() is None:
        raise ConfigError("listen() needs a running event loop")
    if isinstance(to, AttachedCall) and call_id not in (None, to.call_id):
        raise ConfigError("call_id: an attached call has its own")
    formats: dict[Speaker, Format] = {
        "caller": Format(sample_rate, encoding),
        "agent": Format(agent_sample_rate or sample_rate, encoding),
    }
    if isinstance(transcriber, str):
        # Loading a model here would hold up every other call on the loop.
        raise ConfigError("transcriber: make one with transcriber_for() at start-up, and pass that")
    words = None if transcriber is None else transcriber_for(transcriber)
    attached = to if isinstance(to, AttachedCall) else to.calls.sessions.get(call_id or "")
    if isinstance(attached, AttachedCall):
        call = attached
    else:
        assert isinstance(to, Brain)
        call = to.attach(call_id=call_id, sees_tools=sees_tools)
    joins = call.live is not None
    if not joins:
        call.feed({"type": "call_start", "ts": 0.0})

    async def emit(event: dict[str, Any]) -> None:
        call.feed(event)

    pipeline = AudioPipeline(
        emit, transcriber=words, keep=Path(keep) if keep else None, joins=joins
    )
    return CallAudio(call, pipeline, formats, ends_call=attached is None and not joins)


class CallAudio:
    def __init__(
        self,
        call: AttachedCall,
        pipeline: "AudioPipeline",
        formats: dict[Speaker, Format],
        ends_call: bool,
    ) -> None:
        self.call = call
        self._pipeline, self._formats, self._ends_call = pipeline, formats, ends_call
        self._loop = asyncio.get_running_loop()
        self._odd = dict.fromkeys(SPEAKERS, b"")
        self._caller_began: float | None = None
        self._caller_seconds = 0.0
        self._checks_pace = True
        call.spawn(self._stop_with_the_brain)

    @property
    def shed_seconds(self) -> float:
        """Audio that was dropped because analysis had fallen behind."""
        return self._pipeline.shed_seconds

    def write(self, speaker: Speaker, pcm: bytes, at: float | None = None) -> None:
        """Hand over mono audio, from any thread. It never waits.

        `at` is seconds since `listen`. Without it, the audio follows that speaker's last piece,
        or begins now if there has been a gap.
        """
        if speaker not in SPEAKERS:
            raise EventError(f"speaker: {speaker!r} should be caller or agent")
        view, format = memoryview(pcm), self._formats[speaker]
        if view.format[-1] not in "Bbch":
            raise EventError("pcm: give bytes or 16-bit samples, not floats or wider integers")
        if view.nbytes > MAX_SECONDS * format.rate * format.width:
            raise LimitError(f"pcm: one piece may last at most {MAX_SECONDS:g} seconds")
        if running_loop() is self._loop:
            self._put(speaker, view.tobytes(), at)
        elif not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._put, speaker, view.tobytes(), at)

    async def aclose(self) -> None:
        """Finish what was written. A call that `listen` began ends too."""
        await self._pipeline.aclose()
        await (self.call.aclose() if self._ends_call else self.call.caught_up())

    async def __aenter__(self) -> "CallAudio":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _stop_with_the_brain(self) -> None:
        try:
            await self._pipeline.stopped()
        except asyncio.CancelledError:
            self._pipeline.abort()
            raise

    def _put(self, speaker: Speaker, data: bytes, at: float | None) -> None:
        pipeline, format = self._pipeline, self._formats[speaker]
        data = self._odd[speaker] + data
        whole = len(data) - len(data) % format.width
        self._odd[speaker] = data[whole:]
        if at is None:
            end, now = pipeline.end_of(speaker), pipeline.now
            at = now if now - end > _GAP_SECONDS else end
            if speaker == "caller" and self._checks_pace:
                self._check_pace(whole / format.width / format.rate, now)
        try:
            pipeline.put(speaker, data[:whole], format, at)
        except SidecarError as error:
            pipeline.report(error)

    def _check_pace(self, seconds: float, now: float) -> None:
        """Raw audio does not say its rate, but a microphone gives one second of it each second."""
        if self._caller_began is None:
            self._caller_began = now
        if (elapsed := now - self._caller_began) >= _PACE_AFTER_SECONDS:
            self._checks_pace, pace = False, self._caller_seconds / elapsed
            if not _RIGHT_PACE[0] <= pace <= _RIGHT_PACE[1]:
                rate = self._formats["caller"].rate
                message = "audio: sample_rate is %d, but about %d samples come each second"
                logger.warning(message, rate, round(rate * pace, -2))
        self._caller_seconds += seconds
