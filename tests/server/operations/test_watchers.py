import json
import logging

import pytest
from prometheus_client import CollectorRegistry
from prometheus_client.parser import text_string_to_metric_families

from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.server.operations import Metrics, Spans
from supafone_sidecar.testing import ScriptedModel
from tests.server.operations.receiver import receiver, until
from tests.support.calls import agent, caller, tool_call, tool_result
from tests.support.needs import needs
from tests.support.serving import VIEWER_TOKEN, served
from tests.support.trail import END, backdate, cued_brain, play

# Every field that can carry someone's words has these.
WORDS = "Zebediah"
CALL = [
    {"type": "call_start", "instructions": WORDS, "facts": {"name": WORDS}},
    caller(f"cue opt_out {WORDS}"),
    agent(f"Heard, {WORDS}."),
    tool_call("look_up", arguments={"name": WORDS}),
    tool_result("look_up", {"name": WORDS}),
    {"type": "whisper", "text": WORDS},
    {"type": "refusal", "subject": WORDS, "cause": WORDS},
    {"type": "call_end", "reason": WORDS},
]


def brain_with_a_model():
    return cued_brain(llm=ScriptedModel(f"{WORDS} is not JSON"))


async def test_metrics_need_a_token_and_count_what_happened():
    async with served(brain_with_a_model()) as server:
        await play(server.brain, "c1", *CALL)
        await play(server.brain, "c2", agent("cue emergency"))
        assert (await server.http.get("/metrics", headers={"Authorization": ""})).status_code == 401
        as_viewer = {"Authorization": f"Bearer {VIEWER_TOKEN}"}
        text = (await server.http.get("/metrics", headers=as_viewer)).text
    values = {
        " ".join([sample.name.removeprefix("supafone_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    expected = {
        "events_total transcript": 3,
        "findings_total emergency": 1,
        "findings_total human_requested": 0,
        "decisions_total suppressed model_failed model": 1,
        "deliveries_total acknowledged": 3,
        "effects_total followed": 1,
        "calls_ended_total clean": 1,
        "model_replies_total failed": 1,
        "decision_seconds_count": 2,
        "live_calls": 1,
        "store_backlog": 0,
    }
    assert {name: values[name] for name in expected} == expected
    assert values["overload_level"] in (0, 1, 2, 3)
    assert WORDS not in text


async def test_metrics_work_without_a_server():
    async with cued_brain() as brain:
        registry = CollectorRegistry()
        registry.register(Metrics(brain))
        await play(brain, "c1", caller("cue opt_out"), END)
    assert registry.get_sample_value("supafone_calls_ended_total", {"standing": "unresolved"}) == 1


@pytest.mark.parametrize("form", ["json", "text"])
async def test_logs_tell_each_decision_and_nothing_said(form, capsys):
    async with served(brain_with_a_model(), log_format=form) as server:
        await play(server.brain, "c\u2028\x85", *CALL)
        logging.getLogger("uvicorn.error").error("failed", exc_info=ValueError(WORDS))
    logged = capsys.readouterr().err
    assert WORDS not in logged and "ValueError" in logged
    assert logged.count("opt_out") >= 2
    if form == "text":
        assert len(logged.splitlines()) == logged.count("\n")
        return
    entries = [json.loads(line) for line in logged.split("\n")[:-1]]
    sources = [entry["source"] for entry in entries if entry["message"] == "decision"]
    assert sources == ["reflex", "model", "human", "desk"]
    assert (entries[0]["message"], entries[-2]["message"]) == ("call_started", "call_ended")


async def test_spans_nest_under_their_call_and_hold_nothing_said():
    sdk, export = needs("opentelemetry.sdk.trace"), needs("opentelemetry.sdk.trace.export")
    kept = needs("opentelemetry.sdk.trace.export.in_memory_span_exporter").InMemorySpanExporter()
    provider = sdk.TracerProvider()
    provider.add_span_processor(export.SimpleSpanProcessor(kept))
    start = {**CALL[0], "metadata": {"traceparent": f"00-{'ab' * 16}-{'cd' * 8}-01"}}
    async with brain_with_a_model() as brain:
        brain.watch(Spans(provider))
        await play(brain, "c1", start, *CALL[1:])
    *children, call = kept.get_finished_spans()
    assert call.name == "call" and call.attributes["supafone.clean"] is True
    assert call.context.trace_id == int("ab" * 16, 16)
    assert sorted(span.name for span in children) == ["decision"] * 4 + ["execute_tool", "model"]
    assert {span.parent.span_id for span in children} == {call.context.span_id}
    assert not any(WORDS in span.to_json() for span in (*children, call))


async def test_the_server_sends_a_live_calls_spans_by_otlp_when_it_stops(monkeypatch):
    needs("opentelemetry.exporter.otlp.proto.http.trace_exporter")
    wire = needs("opentelemetry.proto.collector.trace.v1.trace_service_pb2")
    with receiver() as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", collector.url)
        async with served(cued_brain(), trace=True) as server:
            await play(server.brain, "c1", caller("cue opt_out"))
    sent = [wire.ExportTraceServiceRequest.FromString(body) for _, body in collector.requests]
    spans = [span for each in sent for span in each.resource_spans[0].scope_spans[0].spans]
    assert [span.name for span in spans] == ["decision", "call"]


async def test_retention_purges_only_old_calls():
    brain = cued_brain()
    store = brain.host.writer.store
    for call_id in ("old", "new"):
        await play(brain, call_id, caller("Hello."), END)
    backdate(store, "old", 1000)
    async with served(brain, retention="30d"):
        await until(lambda: len(store.calls("default").items) < 2)
        assert [call["call_id"] for call in store.calls("default").items] == ["new"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"retention": "30"}, "not a duration"),
        ({"retention": "0d"}, "under a minute"),
        ({"alert_url": "http://localhost/"}, "SUPAFONE_ALERT_SECRET"),
    ],
)
async def test_a_bad_flag_fails_at_start_up(flags, cause):
    with pytest.raises(ConfigError, match=cause):
        async with served(**flags):
            pass
