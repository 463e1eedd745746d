"""One live call's audio, from any source.

The loop only queues bytes. Five times a second a thread, shared by all calls, analyses what has
come, and utterances queue for the transcriber. Both queues are bounded and shed their oldest.
"""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from supafone_sidecar.audio.analyser import BLOCK_SECONDS, Heard
from supafone_sidecar.audio.inbox import MAX_SECONDS, Inbox
from supafone_sidecar.audio.pcm import SPEAKERS, WIDE_RATE, Chunk, Format, Speaker
from supafone_sidecar.audio.transcriber import Transcriber, TranscriptionError, words_of
from supafone_sidecar.audio.utterances import Utterance
from supafone_sidecar.audio.worker import Worker
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.schema.errors import EventError, LimitError, OverloadError, SidecarError

logger = logging.getLogger(__name__)

Emit = Callable[[dict[str, Any]], Awaitable[object]]

MAX_UTTERANCES = 8
# The most that one call gets of the thread before the others have their turn.
_BLOCKS_A_STEP = 10
_CLOSING_SECONDS = 120.0
# One thread: more would only take the interpreter's lock from the loop more often.
_THREAD = ThreadPoolExecutor(1, "supafone-audio")


class AudioPipeline:
    """`emit` takes events that lack only their `call_id`. Use it on the loop's thread."""

    def __init__(
        self,
        emit: Emit,
        *,
        speakers: Sequence[Speaker] = SPEAKERS,
        transcriber: Transcriber | None = None,
        keep: Path | None = None,
        joins: bool = False,
        on_error: Callable[[SidecarError], None] | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`joins`: the call began before its audio, so the audio's zero is not the call's."""
        self.shed_utterances = 0
        self._emit, self._transcriber, self._on_error = emit, transcriber, on_error
        self._worker = Worker(transcriber is not None, keep)
        self._inboxes = {speaker: Inbox() for speaker in SPEAKERS}
        for speaker, inbox in self._inboxes.items():
            inbox.has_ended = speaker not in speakers
        self._clock, self._began = clock, clock()
        self._zero = time.time() if joins else 0.0
        self._blocks = 0
        self._utterances: deque[Utterance] = deque()
        self._reported: set[str] = set()
        self._closing = asyncio.Event()
        self._transcribing: asyncio.Task[None] | None = None
        self._pump = asyncio.create_task(self._run())

    @property
    def now(self) -> float:
        return self._clock() - self._began

    @property
    def shed_seconds(self) -> float:
        return sum(inbox.shed_seconds for inbox in self._inboxes.values())

    def end_of(self, speaker: Speaker) -> float:
        return self._inboxes[speaker].end

    def put(self, speaker: Speaker, data: bytes, format: Format, at: float) -> None:
        """Queue audio that begins `at` seconds in. It never waits."""
        inbox, now = self._inboxes[speaker], self.now
        seconds = len(data) / format.width / format.rate
        if len(data) % format.width:
            raise EventError(f"{len(data)} bytes is not a whole number of samples")
        if seconds > MAX_SECONDS:
            raise LimitError(f"one piece of audio may last at most {MAX_SECONDS:g} seconds")
        if not 0 <= at <= max(now, inbox.end) + MAX_SECONDS:
            raise EventError(f"audio cannot begin at {at:g} s, {now:.0f} s into the stream")
        if data and not self._closing.is_set() and not inbox.has_ended:
            inbox.put(Chunk(at, at + seconds, data, format), now)
            inbox.shed_seconds += min(seconds, max(0.0, self._blocks * BLOCK_SECONDS - at - 1e-3))

    def end_track(self, speaker: Speaker) -> None:
        """The speaker is silent from here on; the other is still heard."""
        self._inboxes[speaker].has_ended = True

    async def aclose(self) -> None:
        """Finish what has come, transcripts included."""
        self._closing.set()
        try:
            await asyncio.wait([self._pump])
            if self._transcribing:
                _, late = await asyncio.wait([self._transcribing], timeout=_CLOSING_SECONDS)
                if late:
                    self.report(TranscriptionError("the last utterances were not transcribed"))
        finally:
            self.abort()

    async def stopped(self) -> None:
        await asyncio.wait([self._pump])

    def abort(self) -> None:
        self._closing.set()
        self._pump.cancel()
        if self._transcribing:
            self._transcribing.cancel()

    def report(self, error: SidecarError) -> None:
        """Once for each kind, since a fault in audio repeats fifty times a second."""
        if error.code not in self._reported:
            self._reported.add(error.code)
            logger.warning("audio: %s", error)
            if self._on_error:
                self._on_error(error)

    async def _run(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            if self._zero:
                # The first brings the call's clock up to now; the second ties ours to it.
                await self._send({"type": "tick"})
                await self._send({"type": "tick", "ts": self.now})
            while not self._closing.is_set():
                await asyncio.sleep(BLOCK_SECONDS)
                await self._analyse(int(self._known_until() / BLOCK_SECONDS + 1e-6))
            await self._analyse(math.ceil(max(map(self.end_of, SPEAKERS)) / BLOCK_SECONDS))
            await self._take(await loop.run_in_executor(_THREAD, self._worker.finish))
        except Exception as error:
            log_fault("audio analysis", error)
            self._closing.set()
            self.report(SidecarError("the audio could not be analysed; events go on"))
        finally:
            _THREAD.submit(self._worker.finish)

    def _known_until(self) -> float:
        inboxes, now = self._inboxes.values(), self.now
        waited_for = [inbox.known_until(now) for inbox in inboxes if not inbox.has_ended]
        return min(waited_for, default=max(now, *(inbox.end for inbox in inboxes)))

    async def _analyse(self, until_block: int) -> None:
        loop = asyncio.get_running_loop()
        while (blocks := min(until_block - self._blocks, _BLOCKS_A_STEP)) > 0:
            self._blocks += blocks
            # A little beyond, because the resampler holds a few samples back.
            until = self._blocks * BLOCK_SECONDS + 0.01
            chunks = [inbox.take(until) for inbox in self._inboxes.values()]
            await self._take(await loop.run_in_executor(_THREAD, self._worker.step, chunks, blocks))
        if self.shed_seconds:
            self.report(OverloadError("some audio was dropped: it came too late or too fast"))
        while self._worker.faults:
            self.report(self._worker.faults.pop())

    async def _take(self, heard: list[Heard]) -> None:
        for each in heard:
            if not isinstance(each, Utterance):
                await self._send(each)
                continue
            self._utterances.append(each)
            if len(self._utterances) > MAX_UTTERANCES:
                self._utterances.popleft()
                self.shed_utterances += 1
                self.report(OverloadError("the transcriber is behind; an utterance was dropped"))
            if self._transcriber and (self._transcribing is None or self._transcribing.done()):
                self._transcribing = asyncio.create_task(self._transcribe(self._transcriber))

    async def _transcribe(self, transcriber: Transcriber) -> None:
        while self._utterances:
            speaker, end, pcm = self._utterances.popleft()
            try:
                text = await words_of(transcriber, pcm, WIDE_RATE)
            except TranscriptionError as error:
                self.report(error)
                continue
            if text:
                said = {"type": "transcript", "speaker": speaker, "text": text, "ts": end}
                await self._send(said)

    async def _send(self, event: dict[str, Any]) -> None:
        if "ts" in event:
            event["ts"] = round(event["ts"] + self._zero, 3)
        try:
            await self._emit(event)
        except SidecarError as error:
            self.report(error)
