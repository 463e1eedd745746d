"""Whatever words and tools a call brings, the five reflexes neither raise nor overstep."""

import random

import pytest

from tests.support.calls import Played, agent, caller, tool_call, tool_result

NAMES = ["book_table", "cancel_order", "get_order", "send_sms", "transfer", "fn_17", "_", "and"]
VALUES = [None, "", "queued", "boom", 7, [], [{}, None], {"id": "A100"}, {"error": "x"}, {"": ""}]
SENTENCES = [
    "I have booked your table.",
    "Order A100 has been cancelled.",
    "I'll transfer you now.",
    "Let me look that up.",
    "Someone will call you back.",
    "I'm sorry, that failed.",
    "What name is it under?",
    "So is it done?",
    "Yes.",
    "No.",
    "Goodbye.",
    "¿:,",
]


def random_call(rng):
    for step in range(25):
        text = " ".join(rng.sample(SENTENCES, rng.randrange(3)))
        name, call = rng.choice(NAMES), f"t{rng.randrange(4)}"
        yield rng.choice(
            [
                agent(text),
                agent(text),
                agent(text, final=False),
                caller(text),
                {"type": "tick", "ts": 30.0 * step},
                tool_call(name, call, rng.choice(VALUES)),
                tool_result(name, rng.choice(VALUES), call),
            ]
        )


@pytest.mark.parametrize("sees_tools", [True, False])
def test_no_call_makes_a_reflex_raise_and_a_blind_feed_accuses_nobody(sees_tools):
    rng, found = random.Random(0), set()
    for _ in range(40):
        start = {"type": "call_start", "sees_tools": sees_tools, "facts": rng.choice(VALUES)}
        found.update(Played().findings(start, *random_call(rng)))
    accusations = {"unverified_claim", "unkept_promise", "duplicate_write"}
    assert found & accusations == (accusations if sees_tools else set())
