"""The answering side of a WebRTC connection, which only listens."""

import asyncio
import math
import re
from collections.abc import Sequence

import av
from aiortc import (
    MediaStreamTrack,
    RTCConfiguration,
    RTCIceServer,
    RTCPeerConnection,
    RTCSessionDescription,
)
from aiortc.mediastreams import MediaStreamError

from supafone_sidecar.audio.inbox import QUIET_SECONDS
from supafone_sidecar.audio.pcm import Format, Speaker
from supafone_sidecar.audio.pipeline import AudioPipeline
from supafone_sidecar.schema.errors import EventError

# A browser's hidden address would have us ask the whole network who it is. It reaches us anyway.
_MDNS_CANDIDATE = re.compile(r"^a=candidate:(?:\S+ ){4}\S+\.local .*\n?", re.MULTILINE)
_END_OF_CANDIDATES = re.compile(r"^a=end-of-candidates.*\n?", re.MULTILINE)
_EARLY_SECONDS, _RESTART_SECONDS = 1.0, 10.0


def connection(
    ice_urls: Sequence[str], username: str | None = None, password: str | None = None
) -> RTCPeerConnection:
    servers = [RTCIceServer(url, username, password) for url in ice_urls]
    # Always a list: given none, aiortc would call a public STUN server.
    return RTCPeerConnection(RTCConfiguration(iceServers=servers))


async def answer(
    peer: RTCPeerConnection, sdp: str, speakers: Sequence[Speaker]
) -> dict[Speaker, MediaStreamTrack]:
    """Take an offer whose audio tracks are these speakers', in order."""
    if re.search(r"^m=video", sdp, re.MULTILINE):
        raise EventError("sdp: offer audio and a data channel only, with no video")
    if (offered := len(re.findall(r"^m=audio", sdp, re.MULTILINE))) != len(speakers):
        raise EventError(
            f"sdp: `speakers` names {len(speakers)} audio tracks, and the offer has {offered}"
        )
    sdp, hidden = _MDNS_CANDIDATE.subn("", sdp)
    if hidden:
        sdp = _END_OF_CANDIDATES.sub("", sdp)
    try:
        await peer.setRemoteDescription(RTCSessionDescription(sdp, "offer"))
        await peer.setLocalDescription(await peer.createAnswer())
    except Exception as error:  # aiortc's parser raises whatever a bad line happens to cause.
        cause = str(error)[:200] or type(error).__name__
        raise EventError(f"sdp: the offer cannot be used: {cause}") from None
    tracks = [each.receiver.track for each in peer.getTransceivers() if each.receiver.track]
    if len(tracks) != len(speakers):
        raise EventError("sdp: each audio track should be sendonly or sendrecv")
    return dict(zip(speakers, tracks, strict=True))


class TrackClock:
    """From RTP time, which has its own zero on each track, to seconds into the stream."""

    def __init__(self) -> None:
        self._offset = math.inf
        self._last_came = 0.0

    def place(self, rtp_seconds: float, now: float) -> float:
        early = rtp_seconds + self._offset - now
        # Some senders stop their clock while they are silent, and some restart it.
        has_paused = now - self._last_came >= QUIET_SECONDS and early <= -QUIET_SECONDS
        # Live sound is never early: if it seems so, the frame that we went by was late.
        if early > _EARLY_SECONDS or has_paused or early < -_RESTART_SECONDS:
            self._offset = now - rtp_seconds
        self._last_came = now
        return max(0.0, rtp_seconds + self._offset)


async def relay(track: MediaStreamTrack, speaker: Speaker, pipeline: AudioPipeline) -> None:
    """Hand a track's frames over until it ends. They are placed by RTP time, so loss is a gap."""
    clock = TrackClock()
    format = Format(48000, channels=2)
    try:
        while True:
            frame = await track.recv()
            if not isinstance(frame, av.AudioFrame) or frame.time is None:
                continue
            if (frame.sample_rate, frame.layout.nb_channels) != (format.rate, format.channels):
                format = Format(frame.sample_rate, channels=frame.layout.nb_channels)
            data = bytes(frame.planes[0])[: frame.samples * format.width]
            pipeline.put(speaker, data, format, clock.place(frame.time, pipeline.now))
    except MediaStreamError:
        pass
    finally:
        pipeline.end_track(speaker)


async def until_state(peer: RTCPeerConnection, *states: str) -> None:
    changed = asyncio.Event()
    peer.on("connectionstatechange", changed.set)
    while peer.connectionState not in states:
        await changed.wait()
        changed.clear()
