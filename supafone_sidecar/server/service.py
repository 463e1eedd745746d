"""What the routes share: the tenants, and which token opens which."""

import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from supafone_sidecar.live.brain import Brain
from supafone_sidecar.schema.errors import SidecarError
from supafone_sidecar.server.tenant import Tenant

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
        self._grants: dict[bytes, Grant] = {}

    @classmethod
    def of(cls, brain: Brain, token: str, viewer_token: str | None = None) -> "Service":
        service = cls()
        service.add(Tenant(brain), token, viewer_token)
        return service

    def add(self, tenant: Tenant, token: str, viewer_token: str | None = None) -> None:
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

    async def start(self) -> None:
        for tenant in self.tenants.values():
            tenant.brain.host.background.bind()
        for start in self.on_start:
            await start()

    async def aclose(self) -> None:
        for stop in reversed(self.on_stop):
            await stop()
        for tenant in reversed(self.tenants.values()):
            await tenant.brain.aclose()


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
