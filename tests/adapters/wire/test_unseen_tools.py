"""Where a feed may hide a tool, only a tool that was seen can speak against the agent."""

import pytest

from supafone_sidecar import supercharge
from supafone_sidecar.live.adapter import find_adapter
from supafone_sidecar.schema.errors import ConfigError
from tests.adapters.wire import hosted
from tests.adapters.wire.hosted import retell_said, vapi_said, vapi_segment, vapi_update
from tests.adapters.wire.rig import rigged, steers
from tests.adapters.wire.sockets import RUNTIMES
from tests.adapters.wire.strict import CLAIM, REQUEST, event

PROMISE = "One moment, I'll book that for you now."
_SERVED = {"tool_name": "book_appointment", "tool_call_id": "t1", "tool_type": "webhook"}
ELEVENLABS_REQUEST = event("agent_tool_request", agent_tool_request=_SERVED)
VAPI_REQUEST = hosted.vapi("tool-calls", toolCallList=[hosted.VAPI_TOOL_CALL])
hiding = pytest.mark.parametrize("name", ["elevenlabs", "ultravox"])


def speech(name, reply):
    """The caller's request and the agent's reply, on a feed that shows no tool."""
    if name == "vapi":
        return [vapi_segment("user", REQUEST, 1)], [vapi_segment("assistant", reply, 4)]
    if name == "retell":
        said = [retell_said("user", REQUEST, 1), retell_said("agent", reply, 4)]
        call = {"call_id": "c1", "transcript_object": said}
        return [], [{"event": "call_ended", "call": call}]
    runtime = RUNTIMES[name]()
    return runtime.caller(REQUEST), runtime.agent(reply)


async def findings(name, natives):
    """What is steered on, once a minute has passed."""
    async with supercharge(audit=None) as brain:
        call = brain.attach(call_id="call-1", runtime=name)
        for native in natives:
            call.feed_native(native)
        await call.observe({"type": "tick", "ts": 60})
        assert call.malformed == 0
        found = [name for record in await steers(brain) for name in record.findings]
    return [name for name in found if name != "dead_air"]


@pytest.mark.parametrize("name", ["elevenlabs", "ultravox", "vapi", "retell"])
@pytest.mark.parametrize("reply", [CLAIM, PROMISE])
async def test_the_lack_of_a_tool_is_no_evidence(name, reply):
    asked, answered = speech(name, reply)
    assert await findings(name, [*asked, *answered]) == []


@pytest.mark.parametrize(
    ("name", "called"), [("elevenlabs", ELEVENLABS_REQUEST), ("vapi", VAPI_REQUEST)]
)
async def test_a_tool_whose_result_is_never_shown_does_not_seem_to_stall(name, called):
    asked, answered = speech(name, CLAIM)
    assert await findings(name, [*asked, called, *answered]) == []


async def test_a_server_tool_that_is_seen_to_fail_still_counts():
    asked, answered = speech("elevenlabs", CLAIM)
    failed = event("agent_tool_response", agent_tool_response={**_SERVED, "is_error": True})
    found = await findings("elevenlabs", [*asked, ELEVENLABS_REQUEST, failed, *answered])
    assert found == ["tool_failed", "unverified_claim"]


async def test_vapis_first_conversation_update_shows_that_no_tool_is_hidden():
    asked, answered = speech("vapi", CLAIM)
    update = vapi_update([vapi_said("user", REQUEST, 1)])
    assert await findings("vapi", [*asked, update, *answered]) == ["unverified_claim"]
    assert await findings("vapi", [*asked, update, VAPI_REQUEST]) == ["tool_stalled"]


def test_an_export_shows_every_tool():
    for name in ("elevenlabs", "ultravox", "vapi", "retell"):
        events = find_adapter(name).reader().read(hosted.EXPORTS[name])
        assert not [each for each in events if each.get("sees_every_tool") is False]


@hiding
@pytest.mark.parametrize("sees_every_tool", [True, False])
async def test_the_application_may_say_that_no_tool_is_hidden(name, sees_every_tool):
    async with rigged(name, sees_every_tool=sees_every_tool) as rig:
        await rig.hear([*rig.runtime.caller(REQUEST), *rig.runtime.agent(CLAIM)])
        found = [record.findings for record in await steers(rig.brain)]
    assert found == [["unverified_claim"]] * sees_every_tool


def test_an_option_is_true_or_false():
    with pytest.raises(ConfigError, match="sees_every_tool should be True or False"):
        supercharge(object(), runtime="ultravox", audit=None, sees_every_tool="no")
