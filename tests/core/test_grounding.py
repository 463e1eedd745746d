import pytest

from tests.support.calls import Played, agent, caller, tool_call, tool_result
from tests.support.packets import model_says


def judged(fact):
    played = Played()
    played.play(
        caller("This is Maria Lopez, call me back after five pm."),
        caller("my number is 415 555 0199", final=False),
        tool_call("get_quote"),
        tool_result(
            "get_quote", {"price": "1,250.00", "reference": "QX71", "at": "2026-03-29T15:20"}
        ),
        agent("Your technician is Daniel, and there is a waiver on offer."),
    )
    return played.play(model_says(surface_facts=[fact], ts=100))[-1]


@pytest.mark.parametrize(
    ("fact", "source"),
    [
        ("The caller wants a callback after 5 PM.", "e1"),
        ("The caller is Maria Lopez.", "e1"),
        ("The price is $1250.", "e4"),
        ("The reference is QX71.", "e4"),
        ("The visit is on March 29th at twenty past three.", "e4"),
    ],
)
def test_a_grounded_fact_is_kept_and_cites_its_source(fact, source):
    record = judged(fact)
    assert record.directive.surface_facts == [fact]
    assert record.citations[fact] == [source] and source in record.evidence


@pytest.mark.parametrize(
    "fact",
    [
        "The caller wants a callback after 6 PM.",
        "The caller is Maria Gomez.",
        "The price is $125.",
        "The visit is at 3:29 pm.",
        "The visit is on March 20th.",
        "The reference is QX17.",
        "The number is 415 555 0199.",
        "The technician is Daniel.",
        "Whitfield is the assigned attorney.",
        "The caller ordered two tickets.",
        "There is a waiver on offer.",
    ],
)
def test_a_fact_from_nowhere_a_partial_or_the_agent_is_dropped(fact):
    record = judged(fact)
    assert record.directive.surface_facts == []
    assert any("not grounded" in change for change in record.changes)
