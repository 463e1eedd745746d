"""The ASGI application: the core routes, and each feature's."""

import importlib
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from types import ModuleType
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError

from supafone_sidecar.schema.errors import EventError, SidecarError
from supafone_sidecar.server import calls_route, directive_route, events_route, stream
from supafone_sidecar.server.responses import error_response, json_response
from supafone_sidecar.server.service import Service

# Each is a module here with `OPTIONS`, its flags for `serve`, and `install(app, service, **flags)`.
FEATURES = ("hooks", "audio_routes", "operations", "console")
_NO_ROUTE = {
    404: ("not_found", "there is no such HTTP route"),
    405: ("method_not_allowed", "this route takes another method"),
}


def features() -> Iterator[ModuleType]:
    return (importlib.import_module(f"{__package__}.{name}") for name in FEATURES)


def create_app(service: Service, allow_origin: Sequence[str] = (), **flags: Any) -> FastAPI:
    """`flags` are the features' own, under the names that `serve` gives them."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        await service.start()
        yield
        await service.aclose()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.service, app.state.allowed_origins = service, frozenset(allow_origin)
    app.exception_handler(SidecarError)(_refuse)
    app.exception_handler(RequestValidationError)(_refuse_parameter)
    for status in _NO_ROUTE:
        app.exception_handler(status)(_refuse_route)
    # Some load balancers probe with HEAD.
    app.add_api_route("/healthz", _health, methods=["GET", "HEAD"])
    app.add_api_route("/readyz", _readiness, methods=["GET", "HEAD"])
    for routes in (stream, events_route, directive_route, calls_route):
        app.include_router(routes.router)
    for feature in features():
        own = {
            option.name: flags.pop(option.name)
            for option in feature.OPTIONS
            if option.name in flags
        }
        feature.install(app, service, **own)
    if flags:
        raise TypeError(f"create_app() has no argument {next(iter(flags))!r}")
    return app


async def _health() -> Response:
    return json_response({"status": "ok"})


async def _readiness(request: Request) -> Response:
    cause = request.app.state.service.not_ready()
    return json_response({"status": cause or "ready"}, 503 if cause else 200)


async def _refuse(request: Request, error: SidecarError) -> Response:
    return error_response(error)


async def _refuse_route(request: Request, error: HTTPException) -> Response:
    code, message = _NO_ROUTE[error.status_code]
    frame = {"type": "error", "code": code, "message": message}
    return json_response(frame, error.status_code, dict(error.headers or {}))


async def _refuse_parameter(request: Request, error: RequestValidationError) -> Response:
    problem = error.errors()[0]
    return error_response(EventError(f"{problem['loc'][-1]}: {problem['msg']}"))
