"""`replay --from` and `--to`, on captures and on vendors' exports."""

import json

import pytest
from click.testing import CliRunner

from supafone_sidecar.cli.main import main
from supafone_sidecar.replay.native import NativeFile, detect
from supafone_sidecar.schema.errors import EventError
from tests.adapters.wire import hosted
from tests.adapters.wire.sockets import RUNTIMES
from tests.adapters.wire.strict import CLAIM, FAILURE, REQUEST, event
from tests.support.calls import failed_booking, numbered

BOTH = ["tool_failed", "unverified_claim"]
CAPTURES = {name: kind().call() for name, kind in RUNTIMES.items()} | {
    "vapi": [hosted.vapi_update(hosted.VAPI_MESSAGES[:n]) for n in range(2, 6)],
    "retell": [hosted.retell(hosted.RETELL_ITEMS[:n]) for n in range(1, 5)],
}
FILES = [
    *(pytest.param(name, values, id=f"{name}-capture") for name, values in CAPTURES.items()),
    *(pytest.param(name, [value], id=f"{name}-export") for name, value in hosted.EXPORTS.items()),
    pytest.param(
        "vapi", [{"id": "c1", "orgId": "o", "messages": hosted.VAPI_MESSAGES}], id="vapi-call"
    ),
]


def events_of(runtime, values):
    file = NativeFile(runtime, "file")
    return [each for value in values for each in file.read(value)] + file.finish()


def steered(records):
    return [name for record in records if record["directive"] for name in record["findings"]]


def replayed(tmp_path, values, *flags):
    path = tmp_path / "call.jsonl"
    path.write_text("\n".join(map(json.dumps, values)))
    result = CliRunner().invoke(main, ["replay", str(path), "--json", *flags])
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(("runtime", "values"), FILES)
def test_every_form_gives_the_same_call(runtime, values):
    events = events_of(runtime, values)
    finals = [(e["speaker"], e["text"]) for e in events if e["type"] == "transcript" and e["final"]]
    assert finals == [("caller", REQUEST), ("agent", CLAIM)]
    tools = [(e["type"], e["name"]) for e in events if e["type"].startswith("tool_")]
    whole = [("tool_call", "book_appointment"), ("tool_result", "book_appointment")]
    assert tools == ([] if runtime == "bland" else whole)


@pytest.mark.parametrize(("runtime", "values"), FILES)
def test_the_format_is_detected(runtime, values):
    # Nothing in an Inworld capture tells it from OpenAI's, and both are read alike.
    assert detect(values) == ("openai_realtime" if runtime == "inworld" else runtime)


@pytest.mark.parametrize(("runtime", "values"), FILES)
def test_replay_finds_the_false_claim_with_no_format_given(runtime, values, tmp_path):
    assert steered(replayed(tmp_path, values)) == ([] if runtime == "bland" else BOTH)


def test_to_fills_the_steer_for_another_runtime(tmp_path):
    first, *_ = replayed(tmp_path, CAPTURES["hume"], "--from", "hume", "--to", "vapi")
    hosted.vapi_rule(*first["steer"])


def test_our_own_events_and_strangers_are_told_apart():
    assert detect(numbered(failed_booking())) == "generic"
    assert detect([{"hello": 1}, 5, "text", []]) is detect([]) is None


def test_a_file_may_hold_many_calls_and_its_own_times():
    def session(call_id, text):
        said = event("response.output_audio_transcript.delta", delta=text, ts=2.5)
        return [event("session.created", session={"id": call_id}), said]

    events = events_of("openai_realtime", [*session("a", "Hi"), *session("b", "Bye")])
    assert [(e["call_id"], e["text"]) for e in events if e["final"]] == [("a", "Hi"), ("b", "Bye")]
    assert events[0]["ts"] == 2.5
    listed = [{**hosted.BLAND_EXPORT, "call_id": call_id} for call_id in "ab"]
    assert {each["call_id"] for each in events_of("bland", [listed])} == {"a", "b"}


def test_an_unknown_event_is_none_and_a_malformed_one_is_named():
    file = NativeFile("retell", "file")
    assert file.read({"event": "brand_new"}) is None
    for value, cause in [
        (7, "JSON object"),
        (hosted.retell([{"role": "user"}]), "content is missing"),
    ]:
        with pytest.raises(EventError, match=cause):
            file.read(value)


def test_times_that_were_saved_as_text_are_still_times():
    quoted = json.loads(json.dumps(hosted.vapi_report()), parse_int=str)
    assert events_of("vapi", [quoted]) == events_of("vapi", [hosted.vapi_report()])


def test_a_bad_item_is_named_once_and_the_rest_of_its_call_is_judged(tmp_path):
    messages = [*hosted.VAPI_MESSAGES[:2], {"role": "tool_call_result"}, *hosted.VAPI_MESSAGES[2:]]
    growing = [hosted.vapi_update(messages[:n]) for n in range(2, 7)]
    for values in (growing, [hosted.vapi_report(messages)]):
        path = tmp_path / "call.jsonl"
        path.write_text("\n".join(map(json.dumps, values)))
        result = CliRunner().invoke(main, ["replay", str(path), "--json", "--from", "vapi"])
        assert result.exit_code == 1 and result.stderr.count("toolCallId is missing") == 1
        assert steered(map(json.loads, result.stdout.splitlines())) == BOTH


_TOOL = {"name": "book_appointment"}
SPARE_CAPTURES = {
    "openai_agents": [
        event("tool_start", tool=_TOOL),
        event("tool_end", tool=_TOOL, output=FAILURE),
        event("raw_model_event", data=event("transcript_delta", item_id="a", delta=CLAIM)),
    ],
    "livekit": [
        event(
            "function_tools_executed",
            function_calls=[{"call_id": "t", **_TOOL}],
            function_call_outputs=[{"output": FAILURE}],
        ),
        event("conversation_item_added", item={"role": "assistant", "content": [CLAIM]}),
    ],
    "pipecat": [
        event("FunctionCallInProgressFrame", tool_call_id="t", function_name="book_appointment"),
        event("FunctionCallResultFrame", tool_call_id="t", result=FAILURE),
        *(event("TTSTextFrame", text=word) for word in CLAIM.split()),
    ],
    "cartesia": [
        event("agent_tool_called", tool_call_id="t", tool_name="book_appointment"),
        event(
            "agent_tool_returned", tool_call_id="t", tool_name="book_appointment", result=FAILURE
        ),
        event("agent_text_sent", content=CLAIM),
    ],
    "twilio_relay": [
        event("prompt", voicePrompt=REQUEST),
        event("text", token=CLAIM, last=False),
    ],
}


@pytest.mark.parametrize("runtime", SPARE_CAPTURES)
def test_a_capture_with_few_fields_that_stops_mid_reply_keeps_that_reply(runtime, tmp_path):
    last = events_of(runtime, SPARE_CAPTURES[runtime])[-1]
    assert (last["text"], last.get("final", True)) == (CLAIM, True)
    found = steered(replayed(tmp_path, SPARE_CAPTURES[runtime], "--from", runtime))
    # Twilio's frames never show a tool, so a claim in them may well be true.
    assert found == ([] if runtime == "twilio_relay" else BOTH)


@pytest.mark.parametrize(
    ("runtime", "report"),
    [
        ("vapi", hosted.vapi("end-of-call-report", artifact={"transcript": "AI: Hello."})),
        ("retell", {"event": "call_ended", "call": {"call_id": "c", "transcript": "Agent: Hi."}}),
    ],
)
def test_a_report_with_only_plain_text_does_not_pass_for_a_clean_call(runtime, report):
    with pytest.raises(EventError, match=r"plain text, and \S+ is missing"):
        NativeFile(runtime, "file").read(report)
