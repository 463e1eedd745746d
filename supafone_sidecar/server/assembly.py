"""From the settings of `serve` to a service: its tenants, and its place in a cluster."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from supafone_sidecar.live.background import Background
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.host import Host
from supafone_sidecar.schema.errors import ConfigError, install_command
from supafone_sidecar.server.configuration import Configuration
from supafone_sidecar.server.rate_limit import RateLimit
from supafone_sidecar.server.service import Service
from supafone_sidecar.server.tenant import Tenant
from supafone_sidecar.server.tenants_file import TenantSettings

LEASE_SECONDS = 5.0


def assemble(
    host: Host,
    tokens: tuple[str, str | None] | None,
    tenants_file: Path | None = None,
    redis_url: str | None = None,
    lease_seconds: float = LEASE_SECONDS,
    configuration: Configuration | None = None,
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

    service.configuration = configuration = configuration or Configuration(
        lambda: host.setup, host.tenant if tokens else None, tenants_file, None, host.reflexes
    )
    for name, configured in configuration.tenants.items():
        settings = configured.settings
        own = host if settings is None else _host_of(name, settings, host)
        own.setup, own.profiles = configured.setup, configured.profiles
        rate = settings and settings.events_per_second
        # Brains close last to first, so the first one closes what they share.
        brain = Brain(own, "any", shares_host=bool(service.tenants))
        try:
            secrets = settings.tokens() if settings else tokens
            assert secrets is not None
            service.add(make_tenant(brain, RateLimit(rate) if rate else None), *secrets)
        except ConfigError as error:
            raise ConfigError(f"{tenants_file}: tenant {name}: {error}") from None

    def take_up_the_edit() -> None:
        for name, configured in configuration.tenants.items():
            own = service.tenants[name].brain.host
            own.setup, own.profiles = configured.setup, configured.profiles

    configuration.on_change.append(take_up_the_edit)
    return service


def _host_of(name: str, settings: TenantSettings, shared: Host) -> Host:
    limits = replace(shared.limits, live_calls=settings.max_calls or shared.limits.live_calls)
    return replace(shared, tenant=name, limits=limits, background=Background(), watchers=[])
