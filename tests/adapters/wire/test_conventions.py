"""What each vendor means by its own words and fields."""

import pytest

from supafone_adapters.conformance.loopback import until
from supafone_adapters.elevenlabs import NO_NOTE
from supafone_sidecar.core.render import HEADER
from supafone_sidecar.live.adapter import find_adapter
from tests.adapters.wire import hosted
from tests.adapters.wire.hosted import VAPI_MESSAGES, vapi_said, vapi_update
from tests.adapters.wire.rig import rigged
from tests.adapters.wire.strict import CLAIM, event
from tests.adapters.wire.test_hooks import hooked
from tests.support.calls import Played

BOOKED = '{"status": "confirmed"}'
REJECTED = "Your server rejected `tool-calls` webhook. Error: "


def state_after(name, *natives, **setup):
    played, reader = Played(**setup), find_adapter(name).reader()
    played.play(*(each for native in natives for each in reader.read(native)))
    return played.call.state


def verdicts(state):
    return [use.state for use in state.ledger.uses]


def vapi_results(*results, **tool):
    update = vapi_update(
        [*VAPI_MESSAGES[:3], *({**VAPI_MESSAGES[3], "result": r} for r in results)]
    )
    tools = [{"function": {"name": "book_appointment"}, **tool}] if tool else []
    update["message"]["assistant"] = {"model": {"tools": tools}}
    return update


@pytest.mark.parametrize(
    ("result", "tool", "verdict"),
    [
        ("Success.", {"async": True}, "unknown"),
        ("Success.", {}, "unknown"),
        ("Success.", {"async": False}, "succeeded"),
        (BOOKED, {"async": True}, "succeeded"),
        ("No result returned. If this is unexpected, see the docs", {"async": False}, "unknown"),
        (REJECTED + "timeout of 8000ms exceeded", {}, "unknown"),
        (REJECTED + "Request failed with status code 504", {}, "unknown"),
        (REJECTED + "Request failed with status code 404", {}, "failed"),
    ],
)
def test_vapis_own_words_confirm_nothing(result, tool, verdict):
    assert verdicts(state_after("vapi", vapi_results(result, **tool))) == [verdict]


@pytest.mark.parametrize("order", [1, -1])
def test_an_async_tools_real_result_stands_whichever_comes_first(order):
    updates = [vapi_results("Success."), vapi_results("Success.", BOOKED)][::order]
    assert verdicts(state_after("vapi", *updates, updates[0])) == ["succeeded"]


@pytest.mark.parametrize(
    ("is_first", "named"),
    [(True, {"tool_call_id": "t1"}), (False, {"tool_call_id": "t1"}), (False, {})],
)
async def test_an_async_tools_own_report_stands(is_first, named, monkeypatch):
    report = {"call_id": "c1", "name": "book_appointment", "result": BOOKED, **named}
    async with hooked("vapi", monkeypatch) as rig:
        await rig.post(1 if is_first else vapi_results("Success."))
        await rig.http.post("/v1/hooks/vapi/tool-result", json=report)
        await rig.post(vapi_results("Success."))
        assert verdicts(rig.brain.calls.live["c1"].core.state) == ["succeeded"]


def mcp(state, **fields):
    call = {"tool_call_id": "t1", "tool_name": "book", "parameters": {}, "state": state, **fields}
    return event("mcp_tool_call", mcp_tool_call=call)


@pytest.mark.parametrize(
    ("natives", "expected"),
    [
        ([mcp("awaiting_approval")], []),
        ([mcp("loading")], ["pending"]),
        ([mcp("loading"), mcp("failure", error_message="Tuesday")], ["failed"]),
        ([mcp("success", result=[{"type": "text", "text": '{"held": true}'}])], ["succeeded"]),
        ([mcp("success", result=[{"type": "text", "text": '{"held": 0}'}])], ["unknown"]),
    ],
)
def test_an_elevenlabs_mcp_call_is_judged_by_what_is_inside_it(natives, expected):
    tools = [{"name": "book", "success": {"path": "held"}}]
    assert verdicts(state_after("elevenlabs", *natives, tools=tools)) == expected


def test_an_elevenlabs_status_is_no_success_until_its_payload_says_so():
    status = {"tool_call_id": "t1", "tool_name": "book", "tool_type": "webhook", "is_error": False}
    alone = event("agent_tool_response", agent_tool_response=status)
    kind = "agent_tool_response_full_payload"
    full = event(kind, **{kind: {**status, "full_tool_result": BOOKED}})
    built_in = event("agent_tool_response", agent_tool_response={**status, "tool_type": "system"})
    assert verdicts(state_after("elevenlabs", alone)) == ["unknown"]
    assert verdicts(state_after("elevenlabs", alone, full)) == ["succeeded"]
    assert verdicts(state_after("elevenlabs", built_in)) == ["succeeded"]


async def test_an_elevenlabs_steer_is_replaced_and_then_withdrawn():
    async with rigged("elevenlabs") as rig:
        await rig.whisper("Offer a callback.")
        await rig.whisper("Offer a voucher.")
        await rig.hear(rig.runtime.caller("Go on.") + rig.runtime.agent("Would a voucher help?"))
        await rig.quiet()
        updates = rig.vendor.received
        assert len({update["context_id"] for update in updates}) == 1
        assert (len(updates), updates[-1]["text"], rig.state.knowledge) == (3, NO_NOTE, [])


@pytest.mark.parametrize(
    ("response", "form", "is_heard"),
    [
        ({"conversation_id": None}, "text", False),
        ({"conversation_id": "conv_1"}, "text", True),
        ({}, "text", True),
        ({"conversation_id": None}, "audio_transcript", True),
    ],
)
def test_a_realtime_response_on_the_side_is_speech_only_if_it_is_played(response, form, is_heard):
    words = {"response_id": "r1", "item_id": "o1", "text": CLAIM, "transcript": CLAIM}
    state = state_after(
        "openai_realtime",
        event("response.created", response={"id": "r1", **response}),
        event(f"response.output_{form}.delta", delta=CLAIM, **words),
        event(f"response.output_{form}.done", **words),
    )
    assert [turn.text for turn in state.turns.all] == [CLAIM] * is_heard


def added(name, text):
    if name == "vapi":
        return vapi_update([*VAPI_MESSAGES[:2], vapi_said("system", text)])
    if name == "elevenlabs":
        return event("contextual_update", text=text)
    if name == "gemini_live":
        return {"clientContent": {"turns": [{"role": "user", "parts": [{"text": text}]}]}}
    content = [{"type": "input_text", "text": text}]
    return event("conversation.item.added", item={"id": "i1", "role": "system", "content": content})


@pytest.mark.parametrize("name", ["vapi", "elevenlabs", "gemini_live", "openai_realtime"])
def test_context_that_the_application_adds_is_knowledge_and_a_steer_is_not(name):
    state = state_after(name, added(name, "Parking is $8."), added(name, f"{HEADER} Say $9."))
    assert [known.text for known in state.knowledge] == ["Parking is $8."]


LLM = {"general_prompt": "You book.", "states": [{"state_prompt": "A polish is $40."}]}
FLOW = {"global_prompt": "You book.", "nodes": [{"instruction": {"text": "A polish is $40."}}]}


@pytest.mark.parametrize(
    ("field", "path", "engine", "prompt"),
    [
        ("llm_id", "/get-retell-llm", LLM, "You book.\nA polish is $40."),
        ("conversation_flow_id", "/get-conversation-flow", FLOW, "You book.\nA polish is $40."),
        ("llm_id", "/get-retell-llm", {**LLM, "knowledge_base_ids": ["kb1"]}, None),
        ("llm_id", "/gone", LLM, None),
    ],
)
async def test_retells_prompt_is_read_whole_or_not_at_all(field, path, engine, prompt, monkeypatch):
    async with hooked("retell", monkeypatch) as rig:
        rig.api.pages = {
            "/v2/get-call/c1": hosted.retell_call(),
            "/get-agent/a1?version=1": {"response_engine": {field: "e1", "version": 2.0}},
            f"{path}/e1?version=2": engine,
        }
        await rig.post(1)
        call = rig.brain.calls.live["c1"]
        if prompt:
            await until(lambda: call.core.state.instructions)
        else:
            await call.attached.link.look_up(call.attached)
        assert call.core.state.instructions == prompt
