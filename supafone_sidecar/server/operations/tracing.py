"""OpenTelemetry spans: one for a call, and under it its tools, decisions and model replies."""

import importlib
import os
import time
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from supafone_sidecar.core.decisions import Step
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.schema.errors import ConfigError, install_command
from supafone_sidecar.schema.events import Event, ModelReply
from supafone_sidecar.server.operations import fields
from supafone_sidecar.server.operations.fields import Fields

_OPEN_TOOLS = 64


@dataclass(slots=True)
class _Open:
    span: Any
    context: Any
    tools: dict[str, Any] = field(default_factory=dict)


class Spans:
    """A watcher: `brain.watch(Spans())` reports to the global tracer provider."""

    def __init__(self, provider: Any = None) -> None:
        self._trace, self._propagate = _otel("trace"), _otel("propagate")
        self._tracer = self._trace.get_tracer("supafone_sidecar", tracer_provider=provider)
        self._calls: WeakKeyDictionary[LiveCall, _Open] = WeakKeyDictionary()

    def __call__(self, call: LiveCall, event: Event, step: Step) -> None:
        opened = self._calls.get(call)
        if opened is None:
            if call.core.state.ended and event.type != "call_end":
                return
            opened = self._calls[call] = self._open(call, event)
        if event.type == "tool_call" or event.type == "tool_result":
            self._follow_tool(call, opened, event.id)
        elif event.type == "model_reply":
            self._add_reply(opened, event)
        for record in step.records:
            self._add("decision", opened, record.latency_ms, _named(fields.of_record(record))).end()
        for record in step.updated:
            opened.span.add_event("follow_up", _named(fields.of_record(record)))
        if event.type == "call_end":
            report = fields.of_report(call)
            report["findings"] = list(report["findings"])
            report["unresolved"] = [item["finding"] for item in report["unresolved"]]
            opened.span.set_attributes(_named(report))
            _end(self._calls.pop(call))

    def close(self) -> None:
        """End the spans of the calls that are still live."""
        while self._calls:
            _end(self._calls.popitem()[1])

    def _open(self, call: LiveCall, first: Event) -> _Open:
        metadata = first.metadata if first.type == "call_start" else None
        given = metadata.get("traceparent") if isinstance(metadata, dict) else None
        # Never the ambient context: that belongs to whichever request brought the first event.
        parent = self._propagate.extract({"traceparent": given} if isinstance(given, str) else {})
        attributes = _named(fields.of_call(call) | fields.of_start(call))
        span = self._tracer.start_span("call", parent, attributes=attributes)
        return _Open(span, self._trace.set_span_in_context(span, parent))

    def _follow_tool(self, call: LiveCall, opened: _Open, event_id: str | None) -> None:
        use = call.core.state.tool
        if use is None or event_id not in (use.call_event, use.result_event):
            return
        span = opened.tools.pop(use.tool_call_id, None)
        span = span or self._add("execute_tool", opened, 0, {"gen_ai.tool.name": use.name})
        span.set_attributes(_named({"state": use.state, "writes": use.writes}))
        if use.state == "failed":
            span.set_status(self._trace.StatusCode.ERROR)
        if use.state == "pending" and len(opened.tools) < _OPEN_TOOLS:
            opened.tools[use.tool_call_id] = span
        else:
            span.end()

    def _add_reply(self, opened: _Open, reply: ModelReply) -> None:
        usage = {
            "gen_ai.request.model": reply.model.name,
            "gen_ai.usage.input_tokens": reply.model.input_tokens,
            "gen_ai.usage.output_tokens": reply.model.output_tokens,
        }
        span = self._add("model", opened, reply.model.latency_ms, usage)
        if reply.error is not None:
            span.set_status(self._trace.StatusCode.ERROR)
        span.end()

    def _add(self, name: str, opened: _Open, milliseconds_ago: float, attributes: Fields) -> Any:
        start = time.time_ns() - int(milliseconds_ago * 1e6)
        return self._tracer.start_span(
            name, opened.context, attributes=attributes, start_time=start
        )


def otlp_provider() -> Any:
    """A provider that exports in the background, to wherever the OTEL_* variables say."""
    service = {"service.name": os.environ.get("OTEL_SERVICE_NAME", "supafone-sidecar")}
    provider = _otel("sdk.trace").TracerProvider(
        resource=_otel("sdk.resources").Resource.create(service)
    )
    exporter = _otel("exporter.otlp.proto.http.trace_exporter").OTLPSpanExporter()
    provider.add_span_processor(_otel("sdk.trace.export").BatchSpanProcessor(exporter))
    return provider


def _otel(module: str) -> ModuleType:
    try:
        return importlib.import_module(f"opentelemetry.{module}")
    except ModuleNotFoundError:
        raise ConfigError(f"spans need the tracing extra: {install_command('tracing')}") from None


def _named(details: Fields) -> Fields:
    return {f"supafone.{key}": value for key, value in details.items() if value is not None}


def _end(opened: _Open) -> None:
    for span in (*opened.tools.values(), opened.span):
        span.end()
