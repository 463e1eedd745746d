"""`POST /v1/audio/offer`: a WebRTC offer in, its answer out."""

import asyncio
import contextlib
import uuid
from typing import TYPE_CHECKING, Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from supafone_sidecar.audio.pcm import SPEAKERS, Speaker
from supafone_sidecar.schema.errors import EventError, SidecarError, describe
from supafone_sidecar.schema.events import Id
from supafone_sidecar.schema.parse import parse_event, parse_json
from supafone_sidecar.server.audio_routes.calls import AudioCall, AudioCalls
from supafone_sidecar.server.audio_routes.channel import Channel
from supafone_sidecar.server.responses import json_response, read_body
from supafone_sidecar.server.service import Operator
from supafone_sidecar.server.tenant import Tenant

if TYPE_CHECKING:
    from aiortc import MediaStreamTrack

router = APIRouter()

CONNECT_SECONDS = 30.0
_LAST_WORDS_SECONDS = 2.0


class Offer(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    sdp: str = Field(max_length=64_000)
    type: Literal["offer"] = "offer"
    call_id: Id = Field(default_factory=lambda: "call-" + uuid.uuid4().hex[:16])
    speakers: tuple[Speaker, ...] = Field(default=SPEAKERS, min_length=1)
    sees_tools: bool = False
    transcribe: bool = True
    start: dict[str, Any] = Field(default_factory=dict)

    @field_validator("speakers")
    @classmethod
    def _each_once(cls, speakers: tuple[Speaker, ...]) -> tuple[Speaker, ...]:
        if len(set(speakers)) < len(speakers):
            raise ValueError("name each speaker once")
        return speakers

    def call_start(self) -> dict[str, Any]:
        fixed = {"type": "call_start", "call_id": self.call_id}
        return {"sees_tools": self.sees_tools, **self.start, **fixed}


@router.post("/v1/audio/offer")
async def post_offer(request: Request, grant: Operator) -> Response:
    calls: AudioCalls = request.app.state.audio
    await calls.load()
    try:
        offer = Offer.model_validate(parse_json(await read_body(request)))
    except ValidationError as error:
        raise EventError(describe(error)) from None
    parse_event(offer.call_start())
    session = _Session(calls, grant.tenant, offer)
    try:
        sdp = await session.answer()
    except BaseException:
        await session.aclose()
        raise
    calls.spawn(session.run())
    return json_response({"type": "answer", "sdp": sdp, "call_id": offer.call_id})


class _Session:
    def __init__(self, calls: AudioCalls, tenant: Tenant, offer: Offer) -> None:
        from supafone_sidecar.audio import webrtc

        self._offer, self._webrtc, settings = offer, webrtc, calls.settings
        self._call: AudioCall = calls.admit(tenant, offer.call_id)
        self._peer = webrtc.connection(
            settings.ice_urls, settings.turn_username, settings.turn_password
        )
        self._tracks: dict[Speaker, MediaStreamTrack] = {}
        self._tasks: list[asyncio.Task[None]] = []
        self._channel = Channel(tenant, self._call) if "m=application" in offer.sdp else None
        if self._channel:
            self._peer.on("datachannel", self._channel.adopt)
            self._call.send = self._channel.stream.send

    async def answer(self) -> str:
        self._tracks = await self._webrtc.answer(self._peer, self._offer.sdp, self._offer.speakers)
        return self._peer.localDescription.sdp

    async def run(self) -> None:
        """The call begins only once the peer has connected, so a failed offer leaves no trace."""
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(CONNECT_SECONDS):
                    await self._webrtc.until_state(self._peer, "connected", "failed", "closed")
            if self._peer.connectionState == "connected":
                await self._listen()
        except SidecarError as error:
            self._call.tell(error)
            await asyncio.sleep(_LAST_WORDS_SECONDS)
        finally:
            await self.aclose()

    async def aclose(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self._channel:
            self._channel.stream.close()
        self._call.release()
        await self._peer.close()

    async def _listen(self) -> None:
        offer = self._offer
        pipeline = await self._call.begin(offer.call_start(), offer.transcribe, offer.speakers)
        for speaker, track in self._tracks.items():
            self._tasks.append(asyncio.create_task(self._webrtc.relay(track, speaker, pipeline)))
        if self._channel:
            self._tasks.append(asyncio.create_task(self._channel.converse()))
        await self._webrtc.until_state(self._peer, "failed", "closed")
        if self._channel:
            # Nobody is left to answer, and a full outbox must not hold up the last events.
            self._channel.stream.close()
            await self._channel.caught_up()
        await self._call.finish()
