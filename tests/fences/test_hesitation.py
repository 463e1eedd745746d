"""A caller who has only begun to answer has not agreed."""

import pytest

from supafone_sidecar import supercharge
from supafone_sidecar.fences import assent, consent
from tests.support.calls import agent, caller

QUESTION = "Shall I book Friday?"
BEGUN = ["Um", "Uhh...", "Mmm", "Mm-mm", "Er", "Ähm", "Este", "Well, um", "I", "I mean", "Um\nWell"]
AGREED = ["Um, yes", "Well, okay", "Um\nYes", "Mm-hmm"]


@pytest.mark.parametrize("said", BEGUN + AGREED)
async def test_a_hesitation_is_no_yes_in_a_call_or_outside_one(said):
    assert consent.is_yes(assent.read_reply(said), QUESTION) is (said in AGREED)
    tools = [{"name": "book", "writes": True, "fence": {"confirm": True}}]
    async with supercharge(audit=None, tools=tools) as brain:
        for event in (agent(QUESTION), *map(caller, said.splitlines())):
            await brain.observe({**event, "call_id": "c1"})
        assert (brain.check_tool("c1", "book", {"day": "Friday"}) is None) is (said in AGREED)
