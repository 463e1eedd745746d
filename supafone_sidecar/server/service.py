"""What the routes share: the tenants, and which token opens which."""

import asyncio
import contextlib
import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from supafone_sidecar.live.brain import Brain
from supafone_sidecar.schema.errors import ConfigError, SidecarError
from supafone_sidecar.server.configuration import Configuration
from supafone_sidecar.server.load_shedding import LoadShedder
from supafone_sidecar.server.tenant import Tenant

if TYPE_CHECKING:
    from supafone_sidecar.server.cluster.cluster import Cluster

_ANSWER_SECONDS = 3.0

# A browser cannot set a header on a websocket, so it offers the protocols `bearer, TOKEN`.
BEARER_PROTOCOL = "bearer"


class UnauthorizedError(SidecarError):
    code = "unauthorized"


class ForbiddenError(SidecarError):
    code = "forbidden"


@dataclass(frozen=True, slots=True)
class Grant:
    tenant: Tenant
    can_write: bool = True


class Service:
    def __init__(self) -> None:
        self.tenants: dict[str, Tenant] = {}
        self.on_start: list[Callable[[], Awaitable[None]]] = []
        self.on_stop: list[Callable[[], Awaitable[None]]] = []
        """Run in reverse order, before the brains close."""
        self.cluster: Cluster | None = None
        self.configuration: Configuration | None = None
        self.shedder = LoadShedder(self.tenants.values())
        self._grants: dict[bytes, Grant] = {}
        self._watching: list[asyncio.Task[None]] = []

    @classmethod
    def of(cls, brain: Brain, token: str, viewer_token: str | None = None) -> "Service":
        service = cls()
        service.add(Tenant(brain), token, viewer_token)
        return service

    def add(self, tenant: Tenant, token: str, viewer_token: str | None = None) -> None:
        if tenant.name in self.tenants:
            raise ConfigError(f"there is a tenant named {tenant.name} already")
        if any(_digest(each) in self._grants for each in (token, viewer_token) if each):
            raise ConfigError("another tenant has the same token")
        self.tenants[tenant.name] = tenant
        if viewer_token:
            self._grants[_digest(viewer_token)] = Grant(tenant, can_write=False)
        self._grants[_digest(token)] = Grant(tenant)

    def grant(self, token: str | None) -> Grant:
        # Looked up by digest, so that the time taken says nothing about any token.
        grant = self._grants.get(_digest(token)) if token else None
        if grant is None:
            raise UnauthorizedError("send a valid token as `Authorization: Bearer TOKEN`")
        return grant

    def not_ready(self) -> str | None:
        """Why a load balancer should send its calls elsewhere."""
        if self.cluster and not self.cluster.node.is_trusted():
            return "Redis cannot be reached"
        if any(tenant.brain.host.writer.error for tenant in self.tenants.values()):
            return "the store is failing"
        return self.shedder.refusal

    async def start(self) -> None:
        """Once, however often it is called."""
        if self._watching:
            return
        self._watching = [asyncio.create_task(self.shedder.watch())]
        if self.configuration:
            self._watching.append(asyncio.create_task(self.configuration.watch()))
        for tenant in self.tenants.values():
            tenant.brain.host.background.bind()
        if self.cluster:
            await self.cluster.start()
        for start in self.on_start:
            await start()

    async def drain(self, seconds: float) -> None:
        """Take no new calls, give live ones `seconds` to end, then answer all that was taken."""
        tenants = self.tenants.values()
        self.shedder.drain()
        await _until(lambda: not any(tenant.brain.calls.live for tenant in tenants), seconds)
        for tenant in tenants:
            tenant.is_closing = True

        def is_answered() -> bool:
            is_busy = any(stream.is_busy for tenant in tenants for stream in tenant.streams)
            return not is_busy and not (self.cluster and self.cluster.is_busy)

        await _until(is_answered, _ANSWER_SECONDS)

    async def aclose(self) -> None:
        for task in self._watching:
            task.cancel()
        for stop in reversed(self.on_stop):
            await stop()
        for tenant in reversed(self.tenants.values()):
            await tenant.brain.aclose()
        if self.cluster:
            await self.cluster.aclose()


async def _until(is_done: Callable[[], bool], seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not is_done():
                await asyncio.sleep(0.02)


def token_of(connection: HTTPConnection) -> str | None:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    offered = connection.scope.get("subprotocols") or []
    return offered[1] if len(offered) == 2 and offered[0] == BEARER_PROTOCOL else None


async def viewer(connection: HTTPConnection) -> Grant:
    service: Service = connection.app.state.service
    return service.grant(token_of(connection))


async def operator(connection: HTTPConnection) -> Grant:
    grant = await viewer(connection)
    if not grant.can_write:
        raise ForbiddenError("this token is read-only")
    return grant


Viewer = Annotated[Grant, Depends(viewer)]
Operator = Annotated[Grant, Depends(operator)]


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
