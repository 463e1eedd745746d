import dataclasses

import pytest

from examples.scripted.script import Reply, steers_in, until
from supafone_sidecar.live.adapter import find_adapter
from supafone_sidecar.schema.errors import ConfigError
from tests.adapters.frameworks.rigs import ASK, BOOK, SORRY, TAKEN, AgentsRig, booking
from tests.support.needs import needs

realtime = needs("agents.realtime")


@pytest.mark.parametrize("in_background", [True, False])
async def test_the_steer_goes_between_the_output_and_the_request_for_a_reply(rig, in_background):
    call = rig(AgentsRig, BOOK, SORRY)
    call.config = {"async_tool_calls": in_background}
    await call.start(booking(TAKEN))
    await call.turn(ASK)

    output, steer, ask = [it for it in call.server.received if it["type"].endswith(".create")]
    [record] = await call.steers()
    assert (output["item"]["type"], ask["type"]) == ("function_call_output", "response.create")
    assert steer == {"type": "conversation.item.create", **record.steer[0]["other_data"]}


async def test_the_application_still_gets_every_event_and_they_replay(rig):
    call = await rig(AgentsRig, BOOK, SORRY).start(booking(TAKEN))
    await call.turn(ASK)
    reader, read, turns = find_adapter("openai_agents").reader(), [], 0
    async for event in call.session:
        native = {key: value for key, value in vars(event).items() if key != "info"}
        if event.type == "raw_model_event":
            native["data"] = dataclasses.asdict(event.data)
            if event.data.type == "item_updated":
                native["data"]["item"] = event.data.item.model_dump()
        if "tool" in native:
            native["tool"] = event.tool.name
        read += reader.read(native)
        turns += event.type == "agent_end"
        if turns == 2:
            break

    finals = [it.get("text") or it["type"] for it in read if it.get("final", True)]
    assert finals == [ASK, "tool_call", "tool_result", SORRY.text]


async def test_a_steer_that_the_service_refuses_is_failed_and_never_deleted(rig):
    call = await rig(AgentsRig, BOOK, SORRY).start(booking(TAKEN))
    call.server.refuses_system_items = True
    await call.turn(ASK)
    [record] = await call.steers()
    await call.call.detach()

    assert (record.delivery, record.delivery_detail) == ("failed", "No system items.")
    assert steers_in(call.script.requests[1]) == []


async def test_typed_input_and_update_agent_are_seen(rig):
    call = await rig(AgentsRig, Reply("Hello.")).start()
    await call.session.update_agent(realtime.RealtimeAgent("night_desk"))
    await call.session.send_message("Hello there.")
    await until(lambda: call.said("agent"))

    assert call.said("caller") == ["Hello there."]
    assert call.of("stage")[-1].stage == "night_desk"


async def test_the_service_hanging_up_ends_the_call(rig):
    call = await rig(AgentsRig, Reply("Goodbye.")).start()
    await call.turn("That's all.")
    await call.server.__aexit__()
    await until(lambda: call.of("call_end"))

    assert (await call.call.report()).ended


async def test_there_is_no_text_to_hold(rig):
    with pytest.raises(ConfigError, match="no text to hold"):
        await rig(AgentsRig).start(hold=True)


async def test_instructions_that_are_a_function_are_seen(rig):
    call = await rig(AgentsRig).start()
    agent = realtime.RealtimeAgent("desk", instructions=lambda *_: "A polish is $40.")
    await call.session.update_agent(agent)

    await until(lambda: call.call.live.core.state.instructions == "A polish is $40.")


async def test_a_fenced_handoff_does_not_happen_and_the_agent_answers(rig):
    fenced = [{"name": "transfer_to_billing", "fence": {"requires": ["verify_identity"]}}]
    handoff = Reply(tools=[("transfer_to_billing", {})])
    call = await rig(AgentsRig, handoff, SORRY).start(tools=fenced)
    await call.turn("Billing, please.")

    assert [it.stage for it in call.of("stage")] == ["front_desk"]
    assert dict(call.script.requests[1])["tool"] == call.of("refusal")[0].cause


async def test_a_response_on_the_side_is_not_speech(rig):
    call = await rig(AgentsRig, Reply("Hello.")).start()
    response = {"id": "r1", "conversation_id": None}
    where = {"response_id": "r1", "item_id": "o1", "output_index": 0, "content_index": 0}
    await call.server._send("response.created", response=response)
    await call.server._send("response.output_text.delta", delta="It is booked. ", **where)
    await call.server._send("response.done", response=response)
    await call.turn("Hello there.")

    assert call.said("agent") == ["Hello."]
