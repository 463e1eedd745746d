"""From the settings of `serve` to a service: its tenants, and its place in a cluster."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from supafone_sidecar.config.loading import load_settings
from supafone_sidecar.live.background import Background
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.host import Host
from supafone_sidecar.live.calls.setups import changed
from supafone_sidecar.schema.errors import ConfigError, install_command
from supafone_sidecar.server.rate_limit import RateLimit
from supafone_sidecar.server.service import Service
from supafone_sidecar.server.tenant import Tenant
from supafone_sidecar.server.tenants_file import TenantsFile

LEASE_SECONDS = 5.0


def assemble(
    host: Host,
    tokens: tuple[str, str | None] | None,
    tenants_file: Path | None = None,
    redis_url: str | None = None,
    lease_seconds: float = LEASE_SECONDS,
) -> Service:
    """`host` and `tokens` are the default tenant's. The others share its writer and its model."""
    service = Service()
    make_tenant: Callable[[Brain, RateLimit | None], Tenant] = Tenant
    if redis_url:
        try:
            from supafone_sidecar.server.cluster.cluster import Cluster
        except ModuleNotFoundError:
            raise ConfigError(f"--redis needs: {install_command('redis')}") from None
        service.cluster = Cluster(redis_url, lease_seconds)
        make_tenant = service.cluster.member

    servers = host.setup.contract.corrections

    def add(host: Host, rate: float | None, token: str, viewer_token: str | None) -> None:
        # Corrections hold one tenant's words and judgment, so no other inherits them.
        if (taught := host.setup.contract.corrections) and taught.tenant != host.tenant:
            if taught != servers:
                raise ConfigError(f"its corrections are those of tenant {taught.tenant!r}")
            contract = host.setup.contract.with_corrections(None)
            host = replace(host, setup=changed(host.setup, contract=contract))
        # Brains close last to first, so the first one closes what they share.
        brain = Brain(host, "any", shares_host=bool(service.tenants))
        service.add(make_tenant(brain, RateLimit(rate) if rate else None), token, viewer_token)

    if tokens:
        add(host, None, *tokens)
    for name, settings in (
        load_settings(TenantsFile, tenants_file).tenants if tenants_file else {}
    ).items():
        assert tenants_file is not None
        try:
            own = replace(
                host,
                tenant=name,
                setup=settings.setup(host.setup, tenants_file.parent),
                limits=replace(
                    host.limits, live_calls=settings.max_calls or host.limits.live_calls
                ),
                background=Background(),
                watchers=[],
            )
            add(own, settings.events_per_second, *settings.tokens())
        except ConfigError as error:
            raise ConfigError(f"{tenants_file}: tenant {name}: {error}") from None
    if servers and servers.tenant not in service.tenants:
        raise ConfigError(
            f"the corrections are those of tenant {servers.tenant!r}, not served here"
        )
    return service
