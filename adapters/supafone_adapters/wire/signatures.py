"""The parts that every vendor's webhook signature is made of."""

import hmac
from collections.abc import Iterable

from supafone_sidecar.live.adapter import Posted, SignatureError
from supafone_sidecar.schema.events import epoch_seconds

_MILLISECONDS_FROM = 1e11


def header(posted: Posted, name: str) -> str:
    value = posted.headers.get(name, "").strip()
    if not value:
        raise SignatureError(f"the {name} header is missing")
    return value


def pairs(value: str) -> dict[str, str]:
    """`t=1,v0=ab` as a mapping."""
    parts = (part.strip().partition("=") for part in value.split(","))
    return {key: given for key, _, given in parts}


def digest(key: str | bytes, *parts: str | bytes) -> bytes:
    return hmac.digest(_encoded(key), b"".join(map(_encoded, parts)), "sha256")


def require_match(expected: str, offered: Iterable[str]) -> None:
    if not any(hmac.compare_digest(_encoded(expected), _encoded(o.strip())) for o in offered):
        raise SignatureError("the signature does not match")


def require_recent(posted: Posted, stamp: str, window: float = 300) -> None:
    """`stamp` is seconds or milliseconds since 1970, or an ISO 8601 time."""
    try:
        sent = float(stamp) if stamp.replace(".", "", 1).isdecimal() else epoch_seconds(stamp)
    except (ValueError, OverflowError):
        raise SignatureError("the signature's timestamp is not a time") from None
    if sent >= _MILLISECONDS_FROM:
        sent /= 1000
    if not abs(posted.now - sent) <= window:
        raise SignatureError(f"the signature's timestamp is more than {window:g} s from now")


def _encoded(value: str | bytes) -> bytes:
    return value if isinstance(value, bytes) else value.encode(errors="replace")
