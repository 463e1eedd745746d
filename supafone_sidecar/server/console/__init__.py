"""The console: static files at `/`, and the routes that they call."""

import click
from fastapi import FastAPI

from supafone_sidecar.server.console import actions, files, views
from supafone_sidecar.server.console.call_page import CallPages
from supafone_sidecar.server.service import Service

OPTIONS: list[click.Option] = []


def install(app: FastAPI, service: Service) -> None:
    app.state.call_pages = CallPages()
    app.include_router(files.router)
    for routes in (views, actions):
        app.include_router(routes.router, prefix="/v1/console")
