"""Prometheus metrics. An event costs one plain addition; the rest is done when scraped."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from supafone_sidecar.core.decisions import Step
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.schema.events import Event, ModelReply, ReadEvent
from supafone_sidecar.schema.findings import FINDINGS
from supafone_sidecar.server.operations.alert_routes import AlertRoutes
from supafone_sidecar.server.operations.alerts import AlertWebhook

_DECISION_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0)
_MODEL_SECONDS = (0.1, 0.25, 0.5, 0.75, 1.0, 2.0, 4.0, 8.0)


class _Histogram:
    def __init__(self, bounds: tuple[float, ...]) -> None:
        self._bounds, self._counts, self._sum = bounds, [0] * (len(bounds) + 1), 0.0

    def observe(self, seconds: float) -> None:
        self._counts[bisect_left(self._bounds, seconds)] += 1
        self._sum += seconds

    def family(self, name: str, meaning: str) -> Metric:
        edges = [*map(str, self._bounds), "+Inf"]
        buckets = list(zip(edges, accumulate(self._counts), strict=True))
        return HistogramMetricFamily(f"supafone_{name}", meaning, buckets, self._sum)


class Metrics(Collector):
    """Watches a brain. Register it: `prometheus_client.REGISTRY.register(Metrics(brain))`."""

    def __init__(self, brain: Brain, webhook: AlertWebhook | AlertRoutes | None = None) -> None:
        self._brain, self._webhook = brain, webhook
        self._events: dict[str, int] = defaultdict(int)
        self._decisions: dict[tuple[str, str, str], int] = defaultdict(int)
        # From zero, or `increase()` would miss the first emergency.
        self._findings = defaultdict(int, dict.fromkeys(FINDINGS, 0))
        self._effects = dict.fromkeys(("followed", "ignored", "leaked"), 0)
        self._ended = {"clean": 0, "unresolved": 0}
        self._unread = {"final": 0, "partial": 0}
        self._replies = {"ok": 0, "failed": 0}
        self._tokens = {"input": 0, "output": 0, "cached": 0}
        self._deliveries: dict[str, int] = defaultdict(int)
        self._decision_time = _Histogram(_DECISION_SECONDS)
        self._model_time = _Histogram(_MODEL_SECONDS)
        brain.watch(self._watch)

    def collect(self) -> Iterator[Metric]:
        writer = self._brain.host.writer
        yield _counter("events", "Events decided on.", "type", self._events)
        yield _counter("unread_events", "Decided without the encoder.", "kind", self._unread)
        yield _counter("decisions", "Records made.", "source outcome reason", self._decisions)
        yield _counter("findings", "Findings raised, steered or not.", "finding", self._findings)
        yield _counter("deliveries", "Reports of a steer's delivery.", "status", self._deliveries)
        yield _counter("effects", "Steers whose effect was judged.", "effect", self._effects)
        yield _counter("calls_ended", "Calls that ended.", "standing", self._ended)
        yield _counter("model_replies", "Questions put to the model.", "result", self._replies)
        yield _counter("model_tokens", "Tokens that the model used.", "kind", self._tokens)
        yield self._decision_time.family("decision_seconds", "From an event to a reflex's record.")
        yield self._model_time.family("model_seconds", "From a question to the model's reply.")
        live = sum(not call.core.state.ended for call in list(self._brain.calls.live.values()))
        yield GaugeMetricFamily("supafone_live_calls", "Calls in progress.", live)
        yield GaugeMetricFamily("supafone_store_backlog", "Events not yet stored.", writer.backlog)
        yield CounterMetricFamily("supafone_store_failures", "Failed writes.", writer.failures)
        yield CounterMetricFamily("supafone_store_lost_events", "Events never stored.", writer.lost)
        if self._webhook:
            results = self._webhook.results(self._brain.host.tenant)
            yield _counter("alerts", "Alerts for the webhook.", "result", results)

    def _watch(self, call: LiveCall, event: Event, step: Step) -> None:
        self._events[event.type] += 1
        if isinstance(event, ReadEvent) and event.reading and event.reading.skipped:
            self._unread["final" if getattr(event, "final", True) else "partial"] += 1
        if not (step.report_changed or step.updated):
            return
        for record in step.records:
            self._decisions[record.source, record.outcome, record.reason or ""] += 1
            for finding in record.findings if record.alert else ():
                self._findings[finding] += 1
            if record.source == "reflex":
                self._decision_time.observe(record.latency_ms / 1000)
        for record in step.updated:
            if event.type == "delivery":
                self._deliveries[event.status] += 1
            elif record.effect != "unknown":
                self._effects[record.effect] += 1
        if event.type == "model_reply":
            self._count_reply(event)
        elif event.type == "call_end":
            self._ended["clean" if call.core.report().clean else "unresolved"] += 1

    def _count_reply(self, reply: ModelReply) -> None:
        self._replies["ok" if reply.error is None else "failed"] += 1
        self._tokens["input"] += max(reply.model.input_tokens, 0)
        self._tokens["output"] += max(reply.model.output_tokens, 0)
        self._tokens["cached"] += max(reply.model.cached_tokens, 0)
        self._model_time.observe(reply.model.latency_ms / 1000)


def _counter(name: str, meaning: str, labels: str, counts: Mapping[Any, int]) -> Metric:
    family = CounterMetricFamily(f"supafone_{name}", meaning, labels=labels.split())
    # A copy, since an application may scrape from another thread.
    for key, count in dict(counts).items():
        family.add_metric(key if isinstance(key, tuple) else (key,), count)
    return family
