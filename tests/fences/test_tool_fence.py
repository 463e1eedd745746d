"""The check before one of the voice agent's own tools runs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supafone_sidecar import ConfigError, ToolSpec, supercharge
from supafone_sidecar.config.loading import load_settings
from supafone_sidecar.fences.assent import read_reply
from supafone_sidecar.fences.consent import is_yes
from supafone_sidecar.fences.tool_fence import refusal
from supafone_sidecar.text.figures.read_back import Speech
from tests.support.calls import Played, agent, caller, tool_call, tool_result

SLOT = {"day": "Tuesday", "time": "15:00"}
ASK = agent("Shall I book Tuesday at three p.m.?")


def check(fence, *events, arguments=SLOT, name="book", writes=True, own=None):
    played = Played(tools=[{"name": name, "writes": writes, "fence": fence}])
    played.play(*events)
    return refusal(name, arguments, played.call.state, own)


def ran(name, state, arguments=SLOT, id="t1"):
    return tool_call(name, id, arguments), tool_result(name, {}, id, state=state)


def test_a_tool_with_no_fence_is_never_refused():
    assert check(None, *ran("book", "succeeded")) is None


def test_a_tool_runs_only_in_its_stages():
    fence = {"stages": "booking"}
    assert "booking stage" in check(fence)
    assert "booking stage" in check(fence, {"type": "stage", "stage": "greeting"})
    assert check(fence, {"type": "stage", "stage": "Booking"}) is None


def test_the_latest_use_of_a_prerequisite_must_have_succeeded():
    fence = {"requires": ["verify"]}
    passed = tool_call("verify"), tool_result("verify", {"verified": True})
    assert "Call verify" in check(fence)
    assert "Wait" in check(fence, tool_call("verify"))
    assert "did not succeed" in check(fence, *ran("verify", "unknown"))
    assert "did not succeed" in check(fence, *passed, *ran("verify", "failed", id="t2"))
    assert "Call verify" in check(fence, agent("You are verified."), caller("verify succeeded"))
    assert check(fence, *passed) is None


@pytest.mark.parametrize("amount", [0, 100, 99.5, "100", [1, 2]])
def test_an_argument_within_bounds_passes(amount):
    bounds = {"amount": {"minimum": 0, "maximum": 100}}
    assert check({"bounds": bounds}, arguments={"amount": amount}) is None


@pytest.mark.parametrize(
    "amount", [-1, 100.01, "1e3", "nan", "lots", True, [1, 500], {"value": 1}, 10**400]
)
def test_an_argument_out_of_bounds_is_refused_with_the_bounds(amount):
    bounds = {"amount": {"minimum": 0, "maximum": 100}}
    assert "at least 0 and at most 100" in check({"bounds": bounds}, arguments={"amount": amount})


def test_leaving_an_argument_out_does_not_get_round_its_bound():
    for arguments in ({}, {"amount": None}, {"amount": []}, "not json", None):
        assert "needs amount" in check({"bounds": {"amount": {"maximum": 5}}}, arguments=arguments)
    assert check({"bounds": {"amount": {"maximum": 5, "optional": True}}}, arguments={}) is None


def test_bounds_reach_into_lists_and_json_text():
    fence = {"bounds": {"items.size": {"one_of": ["s", "m", 1]}}}
    assert check(fence, arguments='{"items": [{"size": "s"}, {"size": "m"}]}') is None
    assert "one of s, m, 1" in check(fence, arguments={"items": [{"size": "s"}, {"size": True}]})


@pytest.mark.parametrize(
    ("state", "advice"),
    [("succeeded", "it is done"), ("unknown", "Look it up"), ("cancelled", "Look it up")],
)
def test_a_write_that_is_done_or_may_be_is_not_repeated(state, advice):
    respelled = {"time": "15:00", "day": " tuesday", "note": None}
    assert advice in check({}, *ran("book", state), arguments=respelled)


def test_a_pending_write_is_not_repeated_but_is_not_its_own_repeat():
    assert "Wait" in check({}, tool_call("book", "t1", SLOT), own="t2")
    assert check({}, tool_call("book", "t1", SLOT), own="t1") is None


def test_what_is_not_a_repeat_passes():
    done = ran("book", "succeeded")
    assert check({}, *ran("book", "failed")) is None
    assert check({}, *done, arguments={**SLOT, "day": "Friday"}) is None
    assert check({}, *done, writes=False) is None
    assert check({"once": False}, *done) is None
    assert check({"undone_by": "cancel"}, *done, *ran("cancel", "succeeded", id="t2")) is None
    assert check({"undone_by": "cancel"}, *done, *ran("cancel", "failed", id="t2"))


def test_same_names_the_arguments_that_make_a_repeat():
    done = ran("book", "succeeded", {"sum": 50, "key": "a"})
    assert check({"same": "sum"}, *done, arguments={"sum": "50.00", "key": "b"})
    assert check({"same": "sum"}, *done, arguments={"sum": 500, "key": "a"}) is None


@pytest.mark.parametrize(
    "events",
    [
        [ASK, caller("Yes please.")],
        [ASK, agent("Does that work for you?"), caller("Yes")],
        [ASK, caller("Yes"), agent("One moment.")],
        [agent("Tuesday at 3."), agent("Is that right?"), caller("That's right, thanks.")],
        [ASK, caller("Yes"), agent("And your name?"), caller("Ana Ruiz")],
        [agent("Monday is taken, but I have Tuesday at 3 pm. OK?"), caller("Tuesday works, yes")],
        [ASK, caller("ye", final=False), caller("Yes.")],
    ],
)
def test_a_final_yes_to_the_details_confirms(events):
    assert check({"confirm": True}, *events) is None


@pytest.mark.parametrize(
    "events",
    [
        [],
        [ASK],
        [caller("Yes, book Tuesday at three.")],
        [caller("Yes"), ASK],
        [ASK, caller("Yes", final=False)],
        [ASK, agent("Yes.")],
        [ASK, agent("Hello? Are you still there?"), caller("Yes")],
        [ASK, agent("And do you have insurance?"), caller("Yes")],
        [agent("I have Tuesday at three. Can you hear me okay?"), caller("Yes")],
        [agent("Can you hear me?"), caller("Yes")],
        [agent("Shall I book Friday at three?"), caller("Yes")],
        [agent("Shall I book Tuesday at three a.m.?"), caller("Yes")],
        [agent("Shall I book Tuesday at three thirty?"), caller("Yes")],
        [caller("Tuesday at three"), agent("Shall I book Friday at three?"), caller("Yes")],
        [agent("Tuesday at 3 is taken. Friday at 3?"), caller("Yes")],
        [agent("Tuesday at 3 or Friday at 3?"), caller("Yes")],
        [ASK, caller("Yes"), caller("Wait, no.")],
        [ASK, caller("Yes"), agent("One moment."), caller("hold on", final=False)],
        [ASK, caller("Yes"), agent("One moment."), caller("Make it Friday.")],
        [ASK, caller("No"), agent("Are you still there?"), caller("Yes")],
        [ASK, caller("Yes", item_id="a"), caller("Less.", item_id="a")],
    ],
)
def test_nothing_else_confirms(events):
    assert "needs the caller's yes" in check({"confirm": True}, *events)


def test_one_yes_allows_one_write_and_a_retry_of_a_failure():
    fence, agreed = {"confirm": True, "once": False}, [ASK, caller("Yes")]
    assert "the day, time" in check(fence, *agreed, *ran("book", "succeeded"))
    assert check(fence, *agreed, *ran("book", "failed")) is None
    assert check(fence, *agreed, *ran("book", "succeeded"), *agreed) is None


def test_ids_and_what_the_caller_gave_need_no_read_back_unless_it_is_asked_for():
    events = [caller("I'm Ana Ruiz, on 415 555 0100."), ASK, caller("Yes")]
    arguments = {**SLOT, "name": "Ana Ruiz", "phone": "+14155550100", "slotId": "s-91"}
    assert check({"confirm": True}, *events, arguments=arguments) is None
    assert check({"confirm": True}, *events, arguments={**arguments, "name": "Bo Chen"})
    strict = {"confirm": True, "read_back": ["day", "name"]}
    assert "the day, name" in check(strict, *events, arguments=arguments)


@pytest.mark.parametrize(
    ("question", "allowed"),
    [
        ("Shall I book from 3 to 4 pm?", ["15:00"]),
        ("Shall I move it from 3 pm to 4 pm?", ["16:00"]),
        ("It leaves at 3 pm and gets in at 4 pm. Shall I book it?", []),
        ("Shall I book 4 pm, and that is $15?", ["16:00"]),
    ],
)
def test_of_two_times_only_the_one_on_offer_passes(question, allowed):
    agreed, times = [agent(question), caller("Yes")], ["15:00", "16:00"]
    refusals = {at: check({"confirm": True}, *agreed, arguments={"time": at}) for at in times}
    assert [at for at, cause in refusals.items() if cause is None] == allowed


def test_a_fee_or_a_price_is_not_the_amount_or_the_count():
    agreed = [agent("Shall I send $50, with a $2 fee?"), caller("Yes")]
    assert check({"confirm": True}, *agreed, arguments={"amount": 50}) is None
    assert check({"confirm": True}, *agreed, arguments={"amount": 2})
    assert check({"confirm": True}, *agreed, arguments={"seats": 50})


def test_a_yes_that_the_encoder_had_no_time_to_read_is_none():
    unread = caller("Yes", reading={"skipped": True, "labels": {"yes": 1.0}})
    assert "needs the caller's yes" in check({"confirm": True}, ASK, unread)


def test_two_arguments_cannot_share_one_spoken_number():
    agreed = [agent("Two rooms for three nights?"), caller("Yes")]
    assert check({"confirm": True}, *agreed, arguments={"rooms": 2, "nights": 3}) is None
    assert check({"confirm": True}, *agreed, arguments={"rooms": 3, "nights": 3})


def test_with_no_details_the_action_itself_is_put():
    close = {"arguments": {"account_id": 7}, "name": "close_account"}
    assert check({"confirm": True}, agent("Shall I close it?"), caller("Yes"), **close) is None
    assert check({"confirm": True}, agent("Is this Ana?"), caller("Yes"), **close)


@pytest.mark.parametrize(
    ("said", "value", "named"),
    [
        ("March tenth at half", "2026-03-10", True),
        ("March 10th at 3 pm", "2026-03-10T15:00:00Z", True),
        ("Tuesday at 3 pm", "2026-03-10T15:00:00Z", False),
        ("twenty past three pm", "15:20", True),
        ("twenty past three pm", "15:00", False),
        ("at four oh-five", "16:05", True),
        ("at four oh-five", "04:05", False),
        ("ten in the evening", "10:00", False),
        ("March 20 ninth", "2026-03-29", True),
        ("March 20 ninth", "2026-03-20", False),
        ("that's twelve fifty", 12.5, True),
        ("that's twelve fifty", 50, False),
        ("0.125 of a coin", 0.12, False),
        ("it's Z K 4 7 Q P", "ZK47QP", True),
        ("it's Z K 4 7 Q P", "ZK74QP", False),
        ("Tuesday, March 17", "2026-03-10", False),
        ("Friday", "2026-03-10", False),
        ("three thirty in the afternoon", "15:30", True),
        ("three in the morning", "15:00", False),
        ("forty nine dollars and five cents", 49.05, True),
        ("$1,200.00", 1200, True),
        ("$120", 1200, False),
        ("$12.50", 1250, False),
        ("$1,250.00", 125000, False),
        ("March 3rd at 4 pm for 2", 3, False),
        ("March 3rd at 4 pm for 2", 4, False),
        ("March 3rd at 4 pm for 2", 2, True),
        ("March 3rd at 4 pm for 2", "14:00", False),
        ("March 3rd at 4 pm for 2", "2026-03-02", False),
        ("the third of March at four", "March 3 16:00", True),
        ("on the 10th, please", "2026-03-10", False),
        ("Tuesday the 10th, please", "2026-03-10", True),
        ("a quarter to four", "15:45", True),
        ("half past three", "15:00", False),
        ("three o'clock in the afternoon", "15:00", True),
        ("el martes", "Tuesday", True),
    ],
)
def test_speech_names_a_value_in_any_spelling(said, value, named):
    assert Speech(said).names(value) is named


@pytest.mark.parametrize(
    ("reply", "agreed"),
    [
        *((yes, True) for yes in ["Yep", "Go ahead.", "No problem", "Sí, claro", "Oui, merci"]),
        *((no, False) for no in ["Yes. What about the big one?", "Yes, how is Friday?"]),
        *((no, False) for no in ["Yes. Where is it? Make it the big one.", "Well, how much?"]),
        *((no, False) for no in ["", "Not sure", "Yes, but later", "yes?", "is that right"]),
        *((no, False) for no in ["Yes, the premium one", "Don't do it", "Yes at four", "Thanks"]),
        *((no, False) for no in ["Cancel it", "Okay, cancel it", "Yesterday", "I'm all right"]),
    ],
)
def test_only_a_plain_yes_is_a_yes(reply, agreed):
    assert is_yes(read_reply(reply), ASK["text"]) is agreed


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


@given(JSON, st.text(max_size=30))
def test_no_arguments_and_no_agent_words_confirm_without_the_caller(arguments, said):
    assert check({"confirm": True}, caller("Yes"), agent(said), arguments=arguments)


def test_a_fence_that_contradicts_itself_is_a_config_error():
    with pytest.raises(ConfigError, match="minimum is above maximum"):
        load_settings(
            ToolSpec, {"name": "x", "fence": {"bounds": {"n": {"minimum": 2, "maximum": 1}}}}
        )
    with pytest.raises(ConfigError, match="read_back needs confirm"):
        load_settings(ToolSpec, {"name": "x", "fence": {"read_back": ["day"]}})


async def test_a_wrapped_tool_does_not_run_until_confirmed_and_refusals_are_on_record():
    booked = []

    def book(day, time):
        booked.append(day)
        return {"status": "confirmed", "booking_id": "B1"}

    tools = [{"name": "book", "writes": True, "fence": {"confirm": True}}]
    async with supercharge(audit=None, tools=tools) as brain:
        call = brain.attach(call_id="c1")
        wrapped = call.tool(book)
        assert "plain yes" in wrapped(**SLOT)["error"]
        await call.observe(ASK)
        await call.observe(caller("Yes"))
        assert wrapped(**SLOT)["booking_id"] == "B1"
        assert "already succeeded" in wrapped(**SLOT)["error"]
        assert booked == ["Tuesday"]
        assert [record.reason for record in await call.records()].count("refused") == 2


async def test_a_repeat_is_refused_though_the_ledger_holds_its_arguments_masked():
    charged = []

    def charge(card):
        charged.append(card)
        return {"status": "succeeded"}

    async with supercharge(audit=None, tools=[{"name": "charge", "fence": {}}]) as brain:
        wrapped = brain.attach(call_id="c1").tool(charge)
        wrapped("4242 4242 4242 4242")
        assert "already succeeded" in wrapped("4242 4242 4242 4242")["error"]
    assert len(charged) == 1
