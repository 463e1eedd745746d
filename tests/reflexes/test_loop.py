import pytest

from tests.support.calls import Played, agent, caller, tool_call, tool_result

ASKS = [
    "What is your date of birth?",
    "Thanks. Can I have your date of birth, please?",
    "sorry could you tell me your date of birth again",
]


def loops(*events, **setup):
    return [r for r in Played(**setup).play(*events) if r.findings == ["loop"]]


def talk(turns, reply="It's in the spring."):
    return [event for turn in turns for event in (agent(turn), caller(reply))]


def stages(names):
    return [{"type": "stage", "stage": name} for name in names]


def lookups(*results, same=True):
    return [
        event
        for n, result in enumerate(results)
        for event in (
            tool_call("get_order", f"t{n}", {"id": 1 if same else n}),
            tool_result("get_order", result, f"t{n}"),
        )
    ]


def test_one_question_asked_three_ways_is_a_loop():
    (record,) = loops(*talk(ASKS))
    assert record.evidence == ["e1", "e3", "e5"]
    assert "3 times" in record.candidate.tactical_directive


def test_a_walk_through_is_no_loop_though_each_step_ends_alike():
    steps = [
        "Hold the thermostat's round dial down until its screen flashes.",
        "Next, open the boiler's lower panel and press the red reset button.",
        "Now bleed the upstairs radiator, using the small brass key and a towel.",
    ]
    assert loops(*talk([f"{step} What do you see now?" for step in steps])) == []
    assert len(loops(*talk([f"{steps[0]} What do you see now?"] * 3))) == 1


def test_an_apology_is_no_progress():
    sorry = "I'm terribly sorry, I understand how frustrating and tiresome these delays must feel."
    assert len(loops(*talk([*ASKS[:2], f"{sorry} {ASKS[0]}"]))) == 1


def test_the_number_of_repeats_is_the_contracts():
    assert len(loops(*talk(ASKS[:2]), contract={"reflexes": {"loop": {"repeats": 2}}})) == 1
    assert loops(*talk(ASKS), contract={"reflexes": {"loop": {"repeats": 4}}}) == []
    assert len(loops(*talk(ASKS[:1] * 9), contract={"reflexes": {"loop": {"repeats": 9}}})) == 1


@pytest.mark.parametrize(
    "events",
    [
        talk(ASKS, reply="Sorry, can you repeat that?"),
        [agent(ASKS[0], item_id=f"a{n}") for n in range(3)],
        talk(["Is there anything else I can do?"] * 4),
        talk(["Okay.", "Got it.", "Okay.", "Got it.", "Okay.", "Got it."]),
        talk(["What's your first name?", "What's your last name?", "What's your street name?"]),
        talk([f"A table at {hour} pm. Is that right?" for hour in (6, 7, 8)]),
        talk([f"I found {name}. Does that sound good?" for name in ("Nopa", "Zuni", "Rich Table")]),
        [*talk(ASKS[:2]), *lookups({"status": "shipped"}), *talk(ASKS[2:])],
        stages(["menu", "billing", "menu", "orders", "menu"]),
        stages(["intake"] * 4),
        lookups("packing", "shipped", "delivered"),
        lookups("a", "a", "a", same=False),
    ],
)
def test_repeats_that_move_the_call_on_are_no_loop(events):
    assert loops(*events) == []


def test_going_back_and_forth_between_stages_is_a_loop():
    (record,) = loops(*stages(["collect", "confirm", "collect", "confirm", "collect"]))
    assert record.evidence == ["e1", "e3", "e5"]


def test_the_same_tool_call_with_the_same_answer_is_a_loop():
    (record,) = loops(*lookups("packing", "packing", "packing"))
    assert record.evidence == ["e1", "e3", "e6"]


def test_a_loop_is_steered_once_and_then_only_the_application_is_told():
    contract = {"cooldown_seconds": 0, "reflexes": {"caller_upset": False}}
    records = loops(*talk(ASKS[:1] * 9), contract=contract)
    assert [(r.outcome, r.alert) for r in records] == [("accepted", True), ("suppressed", True)]


def test_not_hearing_the_caller_three_times_is_a_loop():
    turns = ["Sorry, I didn't catch that.", "Could you say that again?", "I did not hear you."]
    assert len(loops(*talk(turns, reply="billing"))) == 1


@pytest.mark.parametrize(
    ("replies", "is_loop"),
    [
        (["b 3", "j zero", "z w"], False),
        (["5521", "it's 5521", "5521"], True),
        (["i did", "i have", "i said so"], True),
        (["b 3", "d 3", "p 3", "e 3", "v 3"], True),
    ],
)
def test_a_new_attempt_at_spelling_gets_more_room(replies, is_loop):
    events = [event for reply in replies for event in talk(["What's your postcode?"], reply)]
    assert bool(loops(*events)) == is_loop


def test_a_retry_that_works_is_no_loop():
    assert loops(*lookups({"error": "timeout"}, {"error": "timeout"}, "shipped")) == []


def test_a_look_up_for_each_new_question_is_no_loop():
    call, tools = Played(), lookups("shipped", "shipped", "shipped")
    for n, asked in enumerate(["Has it left?", "When will it come?", "Who carries it?"]):
        assert call.findings(caller(asked), *tools[2 * n : 2 * n + 2]) == []


def test_requests_that_are_never_answered_are_a_loop():
    assert len(loops(*lookups("a", "a", "a")[::2])) == 1
