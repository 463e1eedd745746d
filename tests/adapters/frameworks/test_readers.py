"""What needs no framework installed: captured events, compiled steers, and start-up errors."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supafone_adapters.in_process import Hooks
from supafone_sidecar import ConfigError, Directive, EventError, Steer, supercharge
from supafone_sidecar.live.adapter import find_adapter

NOTE = "Note (do not read aloud): Offer another time."
ASK, LIE = "Please book me in for Tuesday.", "You're all booked for Tuesday."


def _model(kind, **fields):
    return {"type": "raw_model_event", "data": {"type": kind, **fields}}


def _message(role, text):
    item = {"type": "message", "id": role, "role": role, "content": [text]}
    return {"type": "conversation_item_added", "item": item}


_PIPECAT_TOOL = {"function_name": "book", "tool_call_id": "t1", "arguments": {}}
_LINE_TOOL = {"tool_name": "book", "tool_call_id": "t1"}
_LINE_TURN = {"type": "user_turn_ended", "event_id": "u", "content": [{"content": ASK}]}
CAPTURES = {
    "livekit": [
        {"type": "user_input_transcribed", "transcript": "Please", "is_final": False},
        {"type": "user_input_transcribed", "transcript": ASK, "is_final": True},
        _message("user", ASK),
        _message("system", NOTE),
        {
            "type": "function_tools_executed",
            "function_calls": [{"call_id": "t1", "name": "book", "arguments": "{}"}],
            "function_call_outputs": [{"output": "{'success': False}", "is_error": False}],
        },
        _message("assistant", LIE),
        {"type": "close", "reason": "user_initiated"},
    ],
    "pipecat": [
        {"type": "InterruptionFrame"},
        {"type": "InterimTranscriptionFrame", "text": "Please"},
        *[{"type": "TranscriptionFrame", "id": 1, "text": ASK}] * 3,
        {"type": "LLMFullResponseStartFrame"},
        {"type": "FunctionCallInProgressFrame", **_PIPECAT_TOOL},
        {"type": "FunctionCallResultFrame", **_PIPECAT_TOOL, "result": {"success": False}},
        *({"type": "TTSTextFrame", "text": word} for word in LIE.split()),
        {"type": "BotStoppedSpeakingFrame"},
        {"type": "EndFrame"},
    ],
    "openai_agents": [
        _model(
            "item_updated", item={"type": "message", "role": "user", "item_id": "u", "content": []}
        ),
        {"type": "tool_start", "tool": {"name": "book"}, "arguments": "{}"},
        {"type": "tool_end", "tool": "book", "output": {"success": False}},
        _model("transcript_delta", item_id="a", delta=LIE),
        _model("input_audio_transcription_completed", item_id="u", transcript=ASK),
        _model("turn_ended"),
        _model("end_of_stream"),
    ],
    "cartesia": [
        _LINE_TURN,
        {"type": "agent_tool_called", **_LINE_TOOL, "tool_args": {}},
        {"type": "agent_tool_returned", **_LINE_TOOL, "result": {"success": False}},
        {
            "type": "call_ended",
            "history": [_LINE_TURN, {"type": "agent_text_sent", "content": LIE}],
        },
    ],
}


@pytest.mark.parametrize("runtime", CAPTURES)
async def test_a_captured_call_gives_the_same_turns_and_findings(runtime):
    async with supercharge(audit=None, runtime=runtime, call_id="c1") as brain:
        call, states = brain.call, []
        brain.watch(lambda live, *_: states.append(live.core.state))
        for native in [{"type": "new_in_the_next_release"}, *CAPTURES[runtime]]:
            call.feed_native(native)
        findings = {name for it in await call.records() if it.alert for name in it.findings}

    state = states[-1]
    assert [(it.speaker, it.text) for it in state.turns.recent()] == [
        ("agent", LIE),
        ("caller", ASK),
    ]
    assert findings == {"tool_failed", "unverified_claim"}
    assert (state.ended, call.skipped, call.malformed) == (True, 1, 0)


_JUNK = st.sampled_from([None, 1, "x", "", [], {}, [1], {"type": []}, [{}], True])


@given(
    st.sampled_from([(name, it) for name, events in CAPTURES.items() for it in events]), st.data()
)
def test_a_malformed_event_is_an_event_error_and_nothing_worse(sample, data):
    runtime, native = sample
    spoiled = {**native, data.draw(st.sampled_from(sorted(native))): data.draw(_JUNK)}
    try:
        events = find_adapter(runtime).reader().read(spoiled)
    except EventError as error:
        assert "missing or wrong" in str(error)
    else:
        assert all("type" in event for event in events or ())


@pytest.mark.parametrize(
    ("runtime", "frame"),
    [
        ("livekit", {"id": "sidecar_r1", "type": "message", "role": "system", "content": [NOTE]}),
        (
            "pipecat",
            {
                "type": "LLMMessagesAppendFrame",
                "messages": [{"role": "developer", "content": NOTE}],
                "run_llm": False,
            },
        ),
        (
            "openai_agents",
            {
                "type": "conversation.item.create",
                "other_data": {
                    "event_id": "sidecar_r1",
                    "item": {
                        "id": "sidecar_r1",
                        "type": "message",
                        "role": "system",
                        "content": [{"type": "input_text", "text": NOTE}],
                    },
                },
            },
        ),
        ("cartesia", {"type": "custom_history_entry", "role": "system", "content": NOTE}),
        ("twilio_relay", {"role": "system", "content": NOTE}),
    ],
)
def test_a_steer_compiles_to_exactly_this(runtime, frame):
    directive = Directive(tactical_directive="Offer another time.")
    assert Steer.of(directive, "c1", "r1", find_adapter(runtime)).frames == [frame]


@pytest.mark.parametrize(
    ("runtime", "module", "extra"),
    [
        ("livekit", "livekit.agents", "livekit"),
        ("pipecat", "pipecat.pipeline.worker", "pipecat"),
        ("openai_agents", "agents.realtime", "openai-agents"),
    ],
)
def test_a_missing_extra_names_the_install_command(monkeypatch, runtime, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ConfigError, match=rf'pip install "supafone-sidecar\[{extra}\]"'):
        supercharge(object(), runtime=runtime, audit=None)


def test_finding_an_adapter_imports_no_framework():
    program = (
        "import sys; from supafone_sidecar.live.adapter import find_adapter;"
        f"assert not any(find_adapter(name).accepts(object()) for name in {list(CAPTURES)});"
        "print({'livekit', 'pipecat', 'agents', 'line', 'openai'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_hook_that_another_has_wrapped_goes_quiet_without_undoing_theirs():
    class Session:
        def say(self):
            return "own"

    session, ours, theirs = Session(), Hooks(), Hooks()
    ours.wrap(session, "say", lambda original: original() + " ours")
    theirs.wrap(session, "say", lambda original: original() + " theirs")
    assert session.say() == "own ours theirs"
    ours.close()
    assert session.say() == "own theirs"
    with pytest.raises(ConfigError, match=r"has no Session\.sing"):
        theirs.wrap(session, "sing", print)
