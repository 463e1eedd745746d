from hypothesis import given, settings
from hypothesis import strategies as st

from supafone_sidecar.fences.tool_fence import refusal
from supafone_sidecar.reasoner.prompt import messages_for
from tests.support.calls import Played, agent, caller, tool_call, tool_result

DENVER = {"type": "call_start", "facts": {"today": "2026-05-04", "timezone": "America/Denver"}}


def details(*events):
    call = Played()
    call.play(*events)
    return {it.name: (it.value, it.evidence) for it in call.call.state.belief.details}


def steer(finding, *events):
    [record] = [each for each in Played().play(*events) if each.findings == [finding]]
    return record.directive.tactical_directive


def test_the_belief_keeps_what_the_caller_wants_and_gave():
    call = Played()
    call.play(
        caller("I want to cancel my order."),
        caller("My name is Rosa Lindqvist, I'm at 14 Mill Lane, and my phone is 415 555 0187."),
    )
    belief = call.call.state.belief
    assert belief.intent == "cancel"
    assert [(it.name, it.value, it.evidence) for it in belief.details] == [
        ("request", "I want to cancel my order.", "e1"),
        ("name", "Rosa Lindqvist", "e2"),
        ("address", "14 Mill Lane", "e2"),
        ("phone", "4155550187", "e2"),
    ]


def test_a_correction_replaces_its_own_detail_and_no_other():
    held = details(caller("Tuesday at 3 pm."), caller("No, not Tuesday, make it Friday."))
    assert (held["day"], held["time"]) == (("Friday", "e2"), ("3:00 pm", "e1"))


def test_a_respelling_mends_an_email_address():
    held = details(
        caller("It's carl at example dot com."),
        agent("Is that carl@example.com?"),
        caller("No, it's K A R L."),
    )
    assert held["email"] == ("karl@example.com", "e3")


def test_a_slot_that_the_caller_takes_is_theirs():
    held = details(agent("I have Friday at 2 pm available."), caller("Yes, that works."))
    assert held == {"day": ("Friday", "e2"), "time": ("2:00 pm", "e2")}


def test_the_steer_says_what_was_sent_and_what_was_meant():
    write = tool_call("book_visit", arguments={"start": "2026-05-08T14:00:00Z"})
    said = steer("wrong_argument", DENVER, caller("Friday at 2 pm, please."), write)
    assert said.startswith("2:00 pm was sent as UTC, which is 8:00 am for the caller.")


def test_the_fence_refuses_a_wrong_day_until_it_is_mended_or_the_caller_agrees_to_it():
    call = Played(tools=[{"name": "book", "writes": True, "fence": {"as_said": True}}])
    call.play(caller("Thursday, please."))
    state, friday = call.call.state, {"date": "2026-05-08"}
    assert "is Friday, May 8, but the caller said Thursday" in refusal("book", friday, state)
    assert refusal("book", {"date": "2026-05-07"}, state) is None
    call.play(agent("Would Friday do instead?"), caller("Yes."))
    assert refusal("book", friday, state) is None


def test_a_wrong_write_stays_unresolved_until_another_is_made():
    call = Played()
    call.play(
        caller("Thursday, please."),
        tool_call("book_visit", "t1", {"date": "2026-05-08"}),
        tool_result("book_visit", {"success": True}, "t1"),
        agent("You're booked. Anything else?"),
    )
    assert [each.finding for each in call.call.report().unresolved] == ["wrong_argument"]
    call.play(
        tool_call("reschedule_visit", "t2", {"date": "2026-05-07"}),
        tool_result("reschedule_visit", {"success": True}, "t2"),
        agent("I've moved that to Thursday."),
    )
    assert call.call.report().unresolved == []


def test_a_wrong_price_and_wrong_hours_are_steered_with_the_right_ones():
    prompt = {"type": "call_start", "instructions": "Open Sat 10am-2pm. A key copy is $6."}
    assert "gives $6 for that, not $9" in steer(
        "ungrounded_fact", prompt, agent("A key copy is $9.")
    )
    said = steer("ungrounded_fact", prompt, agent("On Saturday we close at five."))
    assert "on Saturday it is open from 10:00 am until 2:00 pm" in said


def test_the_reasoner_sees_the_passage_that_matters_and_the_knowledge():
    filler = "".join(f"Greet visitor group {n} warmly and briefly.\n" for n in range(300))
    prompt = f"You are Ada.\n{filler}Opened mattresses cannot be returned.\n{filler}"
    call = Played()
    call.play(
        {"type": "call_start", "instructions": prompt},
        {"type": "knowledge", "text": "Pillows have a 30-day trial."},
        caller("Can I return a mattress?"),
    )
    seen = messages_for(call.call, ())[1]["content"]
    for passage in ("You are Ada.", "Opened mattresses cannot be returned.", "30-day trial"):
        assert passage in seen
    assert len(seen) < 3500


ODD_VALUES = st.sampled_from(
    [
        "0001-01-01T00:00:00Z",
        "9999-12-31T23:59+14:00",
        "2026-02-30",
        "23:59 pm",
        "+0000000",
        "a@b.co",
    ]
)


@settings(max_examples=40)
@given(st.dictionaries(st.sampled_from(["date", "phone"]), ODD_VALUES), st.text(max_size=8))
def test_odd_arguments_and_zones_break_no_reflex(arguments, zone):
    call = Played()
    start = {"type": "call_start", "facts": {"today": "2026-05-04", "timezone": zone}}
    call.play(start, caller("Friday at 2 pm, on 000 0000."), tool_call("book", "t1", arguments))
    assert not call.call.reflexes.faults
