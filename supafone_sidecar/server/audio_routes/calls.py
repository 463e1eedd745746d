"""The audio streams that this node is hearing, and how each enters its call."""

import asyncio
import contextlib
import importlib
from collections.abc import Callable, Coroutine, Sequence
from typing import TYPE_CHECKING, Any

from supafone_sidecar.audio import extras
from supafone_sidecar.audio.pcm import SPEAKERS, Speaker
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.schema.errors import EventError, OverloadError, SidecarError
from supafone_sidecar.server import frames
from supafone_sidecar.server.audio_routes.settings import AudioSettings
from supafone_sidecar.server.tenant import Send, Tenant

if TYPE_CHECKING:
    from supafone_sidecar.audio.pipeline import AudioPipeline

_STOP_SECONDS = 3.0


class AudioCalls:
    def __init__(self, settings: AudioSettings, limit: int) -> None:
        self.settings, self._limit = settings, limit
        self._heard: set[tuple[str, str]] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_loaded = False

    async def load(self) -> None:
        """Import the codecs in a thread, so that the first audio call holds up no other."""
        if not self._is_loaded:
            extras.require("audio")
            await asyncio.to_thread(importlib.import_module, "supafone_sidecar.audio.webrtc")
            self._is_loaded = True

    def admit(self, tenant: Tenant, call_id: str) -> "AudioCall":
        key = tenant.name, call_id
        if key in self._heard:
            raise EventError("this call already has an audio stream")
        if len(self._heard) >= self._limit:
            raise OverloadError(f"this node is at its limit of {self._limit} audio calls")
        if tenant.is_closing or tenant.sheds_partials:
            raise OverloadError("this node takes no new audio for now")
        tenant.spend()
        self._heard.add(key)
        return AudioCall(tenant, call_id, self.settings, lambda: self._heard.discard(key))

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)

    async def aclose(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=_STOP_SECONDS)
        close = getattr(self.settings.transcriber, "aclose", None)
        if close and self.settings.owns_transcriber:
            await close()

    def _finished(self, task: "asyncio.Task[None]") -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_fault("an audio call", error)


class AudioCall:
    """Audio joins a call that is live and leaves it live. Any other call it begins and ends."""

    def __init__(
        self, tenant: Tenant, call_id: str, settings: AudioSettings, free: Callable[[], None]
    ) -> None:
        self.call_id = call_id
        self.send: Send | None = None
        """Where the call's frames go, if this stream has a way back."""
        self._tenant, self._settings, self._free = tenant, settings, free
        self._pipeline: AudioPipeline | None = None
        self._ends_call = False

    async def begin(
        self, start: dict[str, Any], transcribe: bool, speakers: Sequence[Speaker] = SPEAKERS
    ) -> "AudioPipeline":
        from supafone_sidecar.audio.pipeline import AudioPipeline

        joins = await self._tenant.is_live(self.call_id)
        if not joins:
            await self._submit({**start, "type": "call_start", "ts": 0.0})
        self._ends_call = not joins
        self._pipeline = AudioPipeline(
            self._submit,
            speakers=speakers,
            transcriber=self._settings.transcriber if transcribe else None,
            keep=self._settings.file_for(self._tenant.name, self.call_id),
            joins=joins,
            on_error=self.tell,
        )
        return self._pipeline

    async def finish(self, ends_call: bool = True) -> None:
        if self._pipeline:
            await self._pipeline.aclose()
        is_ours, self._ends_call = self._ends_call and ends_call, False
        with contextlib.suppress(SidecarError):
            if is_ours and await self._tenant.is_live(self.call_id):
                await self._submit({"type": "call_end", "reason": "the audio ended"})

    def release(self) -> None:
        if self._pipeline:
            self._pipeline.abort()
        self._free()

    def tell(self, error: SidecarError) -> None:
        if self.send:
            self.send(frames.error(error, {"call_id": self.call_id}))

    async def _submit(self, event: dict[str, Any]) -> None:
        given = {**event, "call_id": self.call_id}
        receipt = await self._tenant.submit(given, self.send, stays=self.send is not None)
        answer = await receipt.answer if receipt.answer else None
        if answer and answer["type"] == "error":
            raise EventError(answer["message"])
