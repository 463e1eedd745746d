"""Every import path and name that a release's manual or examples show still works."""

import importlib

import pytest

RELEASED = {
    "supafone_sidecar": (
        "Alert AttachedCall Belief BeliefRevision Brain CallReport ConfigError Directive "
        "DirectiveContract EventError Finding LimitError Limits Rank Reasoner Record Reflex Remote "
        "RemoteError Result Scenario SidecarError StateView Steer StoreError ToolSpec "
        "UnknownCallError supercharge"
    ),
    "supafone_sidecar.audio": "listen",
    "supafone_sidecar.core.render": "HEADER",
    "supafone_sidecar.desk": "Answer DeclinedError Desk Question RefusedError Request Tool",
    "supafone_sidecar.evaluation": "evaluate read_labelled",
    "supafone_sidecar.live.adapter": "Adapter Capabilities Link Reader",
    "supafone_sidecar.live.speech_hold": "hold_stream hold_text",
    "supafone_sidecar.schema.errors": "EventError",
    "supafone_sidecar.server.app": "create_app",
    "supafone_sidecar.server.listener": "serving",
    "supafone_sidecar.server.operations": "JsonFormatter Metrics Spans log_decisions",
    "supafone_sidecar.server.service": "Service",
    "supafone_sidecar.testing": "ScriptedModel",
    "supafone_adapters.conformance": "problems",
    "supafone_adapters.conformance.loopback": "until vendor_api vendor_socket",
    "supafone_adapters.own_loop": "anthropic_messages openai_messages",
    "supafone_adapters.retell_custom_llm": "RetellCustomLLM",
    "supafone_adapters.sideband": "Sideband",
    "supafone_adapters.twilio_relay": "text_frames",
}


@pytest.mark.parametrize("path", RELEASED)
def test_a_released_import_still_works(path):
    module = importlib.import_module(path)
    assert [name for name in RELEASED[path].split() if not hasattr(module, name)] == []
