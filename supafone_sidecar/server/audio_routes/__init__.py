"""`/v1/audio/…`: a call's own sound, over WebRTC or from Twilio."""

from collections.abc import Sequence
from pathlib import Path

import click
from fastapi import FastAPI

from supafone_sidecar.audio import Transcriber
from supafone_sidecar.server.audio_routes import offer_route, twilio_route
from supafone_sidecar.server.audio_routes.calls import AudioCalls
from supafone_sidecar.server.audio_routes.purging import follow_audio_purges
from supafone_sidecar.server.audio_routes.settings import AudioSettings
from supafone_sidecar.server.service import Service

# A core was measured to carry 13 WebRTC calls, as aiortc handles each packet on the event loop.
# The rest of it is left for the encoder, and for the calls that send only events.
_MAX_CALLS = 10

OPTIONS = [
    click.Option(
        ["--transcriber"],
        metavar="KIND[:MODEL]",
        help="Transcribe audio with openai or whisper. Default: signals only.",
    ),
    click.Option(
        ["--ice-server"],
        multiple=True,
        metavar="URL",
        help="A STUN or TURN server for WebRTC. Default: none.",
    ),
    click.Option(
        ["--public-url"],
        metavar="URL",
        help="This server as Twilio reaches it, if a proxy changes the host or the path.",
    ),
    click.Option(
        ["--keep-audio"],
        type=click.Path(file_okay=False, path_type=Path),
        help="Write each call's audio to this folder. Default: none is stored.",
    ),
    click.Option(
        ["--max-audio-calls"],
        type=click.IntRange(1),
        default=_MAX_CALLS,
        show_default=True,
        help="Audio streams at once, on this node.",
    ),
]


def install(
    app: FastAPI,
    service: Service,
    transcriber: Transcriber | str | None = None,
    ice_server: Sequence[str] = (),
    public_url: str | None = None,
    keep_audio: Path | None = None,
    max_audio_calls: int = _MAX_CALLS,
) -> None:
    settings = AudioSettings(transcriber, ice_server, public_url, keep_audio)
    app.state.audio = calls = AudioCalls(settings, max_audio_calls)
    service.on_stop.append(calls.aclose)
    if keep_audio:
        follow_audio_purges(service, keep_audio)
    app.include_router(offer_route.router)
    app.include_router(twilio_route.router)
