"""Where a vendor's key, or a steer, may be sent."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import quote, urlsplit

from supafone_sidecar.live.adapter import Account, is_loopback


@dataclass(frozen=True, slots=True)
class Address:
    """A websocket to open, and how to authenticate to it."""

    url: str
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    subprotocols: tuple[str, ...] = field(default=(), repr=False)


def api_url(account: Account, default: str, path: str, call_id: str, socket: bool = False) -> str:
    """`path` with the call's id in its `{}`, which no id can break out of."""
    base = urlsplit(account.base_url or default)
    is_secure = base.scheme in ("https", "wss")
    scheme = ("ws" if socket else "http") + ("s" if is_secure else "")
    escaped = quote(call_id, safe="").replace(".", "%2E")
    return f"{scheme}://{base.netloc}{base.path.rstrip('/')}{path.format(escaped)}"


def is_allowed(url: str, hosts: Iterable[str]) -> bool:
    """`hosts` holds `name`, `name:port` or `*.domain`. Plain http is for listed loopback only."""
    import httpx2  # The parser that judges the address is the one that will send to it.

    try:
        parsed = httpx2.URL(url)
        host, port = parsed.raw_host.decode("ascii").lower(), parsed.port
    except (httpx2.InvalidURL, ValueError):
        return False
    is_private = parsed.scheme == "https" or (parsed.scheme == "http" and is_loopback(host))
    if parsed.userinfo or not is_private or not set(host) <= _HOST_CHARACTERS:
        return False
    named = f"[{host}]" if ":" in host else host
    named += "" if port is None else f":{port}"
    return any(
        named.endswith(allowed[1:]) if allowed.startswith("*.") else named == allowed
        for allowed in (each.lower().removesuffix(":443") for each in hosts)
    )


_HOST_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789.-:")
