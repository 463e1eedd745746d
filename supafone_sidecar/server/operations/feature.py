"""The flags of `serve` that switch these on, and `/metrics`."""

import asyncio
import os
from contextlib import AsyncExitStack

import click
from fastapi import FastAPI, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, ProcessCollector
from prometheus_client.exposition import generate_latest

from supafone_sidecar.audit.moments import duration
from supafone_sidecar.audit.sql import SqlStore, as_sql
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.server.operations.alert_routes import AlertRoutes
from supafone_sidecar.server.operations.alerts import ReportWebhook
from supafone_sidecar.server.operations.logs import log_decisions, logging_as
from supafone_sidecar.server.operations.metrics import Metrics
from supafone_sidecar.server.operations.tracing import Spans, otlp_provider
from supafone_sidecar.server.operations.upkeep import keep_ending_leftovers, keep_purging
from supafone_sidecar.server.service import Service, Viewer

_SHORTEST_RETENTION_SECONDS = 60
_OVERLOAD_HELP = "What is being shed: 0 nothing, 1 the model, 2 partials too, 3 new calls too."
_REFUSED_HELP = "1 while the latest edit of the configuration stands refused."

OPTIONS = [
    click.Option(
        ["--retention"],
        metavar="AGE",
        envvar="SUPAFONE_RETENTION",
        help="Purge calls older than this, such as 30d. Default: keep them all.",
    ),
    click.Option(
        ["--alert-url"],
        metavar="URL",
        envvar="SUPAFONE_ALERT_URL",
        help="POST alerts here, signed with SUPAFONE_ALERT_SECRET.",
    ),
    click.Option(
        ["--alert-text"],
        is_flag=True,
        envvar="SUPAFONE_ALERT_TEXT",
        help="Put the call's brief and last turn in each alert. Default: nothing said.",
    ),
    click.Option(
        ["--report-url"],
        metavar="URL",
        envvar="SUPAFONE_REPORT_URL",
        help="POST every call's report here, signed in the same way. Reports quote the call.",
    ),
    click.Option(
        ["--log-format"],
        type=click.Choice(["text", "json"]),
        envvar="SUPAFONE_LOG_FORMAT",
        help="Also log each decision and call, without anything said. Default: warnings only.",
    ),
    click.Option(["--trace"], is_flag=True, help="Send spans by OTLP, as OTEL_* says."),
]


def install(
    app: FastAPI,
    service: Service,
    retention: str | None = None,
    alert_url: str | None = None,
    log_format: str | None = None,
    trace: bool = False,
    alert_text: bool = False,
    report_url: str | None = None,
) -> None:
    keep = duration(retention) if retention else None
    if keep is not None and keep < _SHORTEST_RETENTION_SECONDS:
        raise ConfigError("--retention: under a minute would purge calls while they run")
    secret = os.environ.get("SUPAFONE_ALERT_SECRET", "").strip()
    if (alert_url or report_url) and not secret:
        flag = "--alert-url" if alert_url else "--report-url"
        raise ConfigError(f"{flag}: set SUPAFONE_ALERT_SECRET, which signs each message")
    alerts, configuration = (
        AlertRoutes(service, alert_url, secret, alert_text),
        service.configuration,
    )
    if alert_text and not alerts:
        raise ConfigError("--alert-text needs --alert-url")
    webhooks = [ReportWebhook(report_url, secret)] if report_url else []
    provider = otlp_provider() if trace else None
    registries: dict[str, CollectorRegistry] = {}
    running = AsyncExitStack()

    async def start() -> None:
        if log_format:
            running.enter_context(logging_as(log_format))
        if provider:
            running.push_async_callback(asyncio.to_thread, provider.shutdown)
        running.push_async_callback(asyncio.to_thread, alerts.close)
        alerts.refresh()
        if configuration:
            configuration.on_change.append(alerts.refresh)
        for each in webhooks:
            running.push_async_callback(asyncio.to_thread, each.close)
        for name, tenant in service.tenants.items():
            registry = registries[name] = CollectorRegistry()
            registry.register(Metrics(tenant.brain, alerts))
            ProcessCollector(registry=registry)
            shedding = Gauge("supafone_overload_level", _OVERLOAD_HELP, registry=registry)
            shedding.set_function(lambda: service.shedder.level)
            refused = Gauge("supafone_config_refused", _REFUSED_HELP, registry=registry)
            refused.set_function(lambda: bool(configuration and configuration.refusal))
            if log_format:
                tenant.brain.watch(log_decisions)
            tenant.brain.watch(alerts)
            for each in webhooks:
                tenant.brain.watch(each)
                each.recover(tenant.brain.host.writer, name)
            if provider:
                spans = Spans(provider)
                tenant.brain.watch(spans)
                running.callback(spans.close)
            if isinstance(store := tenant.store, SqlStore):
                idle = tenant.brain.host.limits.idle_seconds
                ending = asyncio.create_task(keep_ending_leftovers(store, name, idle))
                running.callback(ending.cancel)
            if keep:
                purging = asyncio.create_task(keep_purging(as_sql(tenant.store), name, keep))
                running.callback(purging.cancel)

    service.on_start.append(start)
    service.on_stop.append(running.aclose)

    @app.get("/metrics")
    async def metrics(grant: Viewer) -> Response:
        text = generate_latest(registries[grant.tenant.name])
        return Response(text, media_type=CONTENT_TYPE_LATEST)
