"""Metrics, logs, spans, alert webhooks and retention. Each also works on a `Brain` of your own."""

from supafone_sidecar.server.operations.alerts import AlertWebhook, ReportWebhook
from supafone_sidecar.server.operations.feature import OPTIONS, install
from supafone_sidecar.server.operations.logs import JsonFormatter, log_decisions
from supafone_sidecar.server.operations.metrics import Metrics
from supafone_sidecar.server.operations.tracing import Spans
from supafone_sidecar.server.operations.upkeep import keep_purging

__all__ = [
    "OPTIONS",
    "AlertWebhook",
    "JsonFormatter",
    "Metrics",
    "ReportWebhook",
    "Spans",
    "install",
    "keep_purging",
    "log_decisions",
]
