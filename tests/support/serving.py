"""The real server on a loopback port, inside the test's loop."""

from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx2
from websockets.asyncio.client import connect

from supafone_sidecar import Brain, supercharge
from supafone_sidecar.server.app import create_app
from supafone_sidecar.server.listener import serving
from supafone_sidecar.server.service import Service

TOKEN, VIEWER_TOKEN = "operator-token", "viewer-token"


@dataclass
class Served:
    url: str
    brain: Brain
    http: httpx2.AsyncClient

    def socket(self, path="/v1/stream", token=TOKEN, **options):
        return connect(
            self.url.replace("http", "ws", 1) + path,
            additional_headers={"Authorization": f"Bearer {token}"},
            proxy=None,
            **options,
        )


@asynccontextmanager
async def served(brain=None, **flags):
    brain = brain or supercharge(audit=None)
    app = create_app(Service.of(brain, TOKEN, VIEWER_TOKEN), **flags)
    headers = {"Authorization": f"Bearer {TOKEN}"}
    async with (
        serving(app) as url,
        httpx2.AsyncClient(base_url=url, headers=headers, trust_env=False, timeout=60) as http,
    ):
        yield Served(url, brain, http)
