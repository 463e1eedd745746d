"""The console's own files. They hold no data, so they need no token."""

import hashlib
from functools import cache
from importlib.resources import files

from fastapi import APIRouter, Request, Response

router = APIRouter()

# Trusted Types with no policy: the browser refuses every way of turning a string into markup.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
    " require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
# Not `mimetypes`, which on Windows believes a registry that often calls scripts plain text.
_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


@router.api_route("/", methods=["GET", "HEAD"])
async def index(request: Request) -> Response:
    return await asset("index.html", request)


@router.get("/console/{name}")
async def asset(name: str, request: Request) -> Response:
    if name not in _assets():
        return Response("Not found", 404, _HEADERS, "text/plain")
    body, media_type, tag = _assets()[name]
    if request.headers.get("if-none-match") == tag:
        return Response(None, 304, {**_HEADERS, "ETag": tag})
    return Response(body, 200, {**_HEADERS, "ETag": tag}, media_type)


@cache
def _assets() -> dict[str, tuple[bytes, str, str]]:
    assets = {}
    for file in (files(__package__) / "static").iterdir():
        if media_type := _TYPES.get(file.name.rpartition(".")[2]):
            body = file.read_bytes()
            assets[file.name] = body, media_type, f'"{hashlib.sha256(body).hexdigest()[:20]}"'
    return assets
