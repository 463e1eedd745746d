"""Twilio Media Streams: the handshake's signature, and the messages."""

import base64
import binascii
import hmac
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from supafone_sidecar.audio.pcm import Format, Speaker
from supafone_sidecar.schema.errors import EventError

FORMAT = Format(8000, "mulaw")
_DIGESTS = {"HMAC_SHA1": "sha1", "HMAC_SHA256": "sha256"}
_MEDIA_FORMAT = {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1}


def is_signed(url: str, headers: Mapping[str, str], secret: str) -> bool:
    """A handshake has no body, so what Twilio signs is the stream's URL alone."""
    settings = headers.get("x-twilio-webhooks-signature-settings", "").split(",")
    named = dict(part.strip().partition("=")[::2] for part in settings).get("algorithm")
    digest = _DIGESTS.get((named or "HMAC_SHA1").strip().upper())
    offered = headers.get("x-twilio-signature", "").strip().encode(errors="replace")
    return digest is not None and any(
        hmac.compare_digest(
            base64.b64encode(hmac.digest(secret.encode(), spelling.encode(), digest)), offered
        )
        for spelling in _spellings(url)
    )


def _spellings(url: str) -> Iterator[str]:
    """Twilio may sign with or without the port, and may add a slash to a websocket's path."""
    try:
        parts = urlsplit(url)
        host = parts.netloc.rpartition(":")[0] if parts.port else parts.netloc
    except ValueError:
        return
    for netloc in (host, f"{host}:{parts.port or 443}"):
        for path in (parts.path.rstrip("/"), parts.path.rstrip("/") + "/"):
            yield parts._replace(netloc=netloc, path=path).geturl()


class Start(NamedTuple):
    call_id: str
    speakers: dict[str, Speaker]
    """By Twilio's name for the track."""
    sees_tools: bool
    transcribe: bool


def read_start(message: Mapping[str, Any]) -> Start:
    """Our options come as the stream's `<Parameter>`s."""
    start = _part(message, "start")
    given = _part(start, "customParameters") if start.get("customParameters") else {}
    media_format = _part(start, "mediaFormat")
    for key, wanted in _MEDIA_FORMAT.items():
        if str(media_format.get(key)) != str(wanted):
            raise EventError(f"start.mediaFormat.{key} should be {wanted}")
    tracks = start.get("tracks")
    if not isinstance(tracks, list) or "inbound" not in tracks or "outbound" not in tracks:
        raise EventError('both tracks are needed: use <Start><Stream track="both_tracks">')
    call_id = given.get("call_id") or start.get("callSid")
    if not isinstance(call_id, str):
        raise EventError("start.callSid is missing")
    first, second = ("outbound", "inbound") if _flag(given, "swap") else ("inbound", "outbound")
    speakers: dict[str, Speaker] = {first: "caller", second: "agent"}
    return Start(call_id, speakers, _flag(given, "sees_tools"), _flag(given, "transcribe", True))


def read_media(message: Mapping[str, Any], start: Start) -> tuple[Speaker, bytes, float]:
    """Who, their mu-law bytes, and when these begin in seconds."""
    media = _part(message, "media")
    try:
        data = base64.b64decode(media["payload"], validate=True)
        return start.speakers[media["track"]], data, int(media["timestamp"]) / 1000
    except (KeyError, TypeError, ValueError, OverflowError, binascii.Error):
        raise EventError("media needs a known track, a timestamp and a base64 payload") from None


def _part(message: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    part = message.get(key)
    if not isinstance(part, Mapping):
        raise EventError(f"{key} should be an object")
    return part


def _flag(given: Mapping[str, Any], name: str, default: bool = False) -> bool:
    value = str(given.get(name, default)).strip().lower()
    if value not in ("true", "false"):
        raise EventError(f"the parameter {name} should be true or false")
    return value == "true"
