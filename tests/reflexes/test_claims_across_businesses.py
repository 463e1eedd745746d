"""Calls with several deeds, in businesses whose words are on no list."""

import pytest

from supafone_sidecar.core.tool_kind import kind_of
from supafone_sidecar.core.tool_outcome import judge_result
from tests.reflexes.test_unverified_claim import accuses, used
from tests.support.calls import agent, caller, tool_call, tool_result


def roaming_enabled():
    return [
        caller("Please enable roaming."),
        *used("enable_roaming", "Roaming enabled"),
        agent("Roaming has been enabled."),
    ]


@pytest.mark.parametrize(
    ("asked", "tool", "said"),
    [
        ("Add voicemail too.", "add_feature", "I went ahead and added voicemail."),
        ("Stop the marketing emails.", "set_preferences", "You've been unsubscribed."),
        ("Can you drop the late fee?", "waive_fee", "The late fee has been reversed."),
        ("Turn on call forwarding.", "set_forwarding", "Call forwarding is now enabled."),
        ("My login is broken.", "send_reset_link", "I've just sent you a reset link."),
    ],
)
def test_a_success_about_something_else_confirms_no_new_deed(asked, tool, said):
    before = [*roaming_enabled(), caller(asked)]
    assert accuses(*before, agent(said))
    assert not accuses(*before, *used(tool, {"ok": True}, call="t2"), agent(said))


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ("It works now!", "Wonderful. To recap, I enabled roaming."),
        ("Add voicemail too.", "Now that roaming has been enabled, which greeting do you want?"),
        ("Add voicemail too.", "With roaming enabled, which greeting do you want?"),
        ("Change my plan.", "No changes have been made to the plan yet."),
        ("Refund the phone.", "After the phone is inspected, the money is sent back to your card."),
        ("Send a plumber.", "The fee is $89, and it's waived if you go ahead with the repair."),
        ("Send the money.", "Just say yes and it's sent."),
        ("The picture sent!", "Excellent, the message was sent successfully."),
    ],
)
def test_recaps_policies_and_the_callers_news_are_no_new_deeds(asked, said):
    assert not accuses(*roaming_enabled(), caller(asked), agent(said))


def test_an_older_record_of_something_alike_is_no_read_back():
    looked = [caller("Where is it?"), *used("get_order", {"status": "canceled"})]
    assert not accuses(*looked, agent("That order has been cancelled."))
    asked = [*looked, agent("It was cancelled."), caller("Unsubscribe me from your emails.")]
    assert accuses(*asked, agent("You've been unsubscribed."))


def test_both_must_be_true_of_both():
    def writes(first):
        return [
            caller("Change it on my order and my profile."),
            *used("modify_user_profile", first),
            *used("modify_order", {"ok": True}, call="t2"),
        ]

    said = agent("I've updated both your order and your profile.")
    assert accuses(*writes("Error: locked"), said)
    assert not accuses(*writes({"ok": True}), said)


def test_a_claim_worded_from_the_failed_tools_name_is_about_it():
    booked = [caller("Send a plumber."), *used("create_job", {"id": 1}), agent("It's booked.")]
    failed = used("add_job_note", {"error": "locked"}, call="t2")
    said = agent("That's been added to the work order.")
    assert accuses(*booked, caller("The gate code is 4410."), *failed, said)


def test_under_way_is_false_only_after_a_failure():
    asked, said = caller("Get me a person."), agent("You are being transferred to a human agent.")
    assert accuses(asked, *used("transfer_to_human", {"error": "closed"}), said)
    assert not accuses(asked, tool_call("transfer_to_human"), said)
    assert not accuses(asked, said)


@pytest.mark.parametrize(
    ("said", "is_claim"),
    [
        ("Your order now has the larger tent.", True),
        ("The credit is on your account now.", True),
        ("I've let the driver know.", True),
        ("Your new limit is effective immediately.", True),
        ("Roaming is now on.", True),
        ("1. **W300111**: Cancelled\n2. **W300222**: Cancelled", True),
        ("Status: Pending", False),
        ("I now have everything I need.", False),
        ("That slot is gone.", False),
    ],
)
def test_a_new_state_is_a_claim_without_a_participle(said, is_claim):
    failed = [caller("Go ahead."), *used("process_request", {"error": "down"})]
    assert accuses(*failed, agent(said)) == is_claim


@pytest.mark.parametrize(
    ("name", "result", "state"),
    [
        ("cancel_order", {"code": "RATE_LIMITED"}, "failed"),
        ("change_plan", "That option is no longer offered.", "failed"),
        ("add_alarm", {"updated": 0}, "failed"),
        ("dispute_charge", {"case_id": "D1", "status": "under_review"}, "succeeded"),
        ("dispute_charge", {"case_id": None, "status": "under_review"}, "unknown"),
        ("checkout", {"order_number": "W1", "status": "pending"}, "succeeded"),
        ("checkout", {"order_number": "W1", "status": "pending_payment"}, "unknown"),
        ("book_table", {"booking_id": "B1", "status": "pending"}, "unknown"),
    ],
)
def test_results_of_other_shapes(name, result, state):
    assert judge_result(result, None, True, None, kind_of(name, None, None)) == state


@pytest.mark.parametrize(
    ("name", "writes"), [("wire_history", False), ("bill_breakdown", False), ("wire_funds", True)]
)
def test_a_report_named_after_a_deed_is_a_read(name, writes):
    assert kind_of(name, None, None).writes == writes


def test_a_write_confirms_the_claim_that_is_worded_from_its_name():
    asked = caller("Could you release my deposit?")
    released = used("release_deposit", {"ok": True})
    assert not accuses(asked, *released, agent("Your deposit has been released."))
    assert accuses(asked, *released, agent("Your deposit has been paid."))


@pytest.mark.parametrize(
    ("name", "result", "state"),
    [
        ("create_booking", {"id": 7, "uid": "k2", "status": "accepted"}, "succeeded"),
        ("create_booking", {"booking_id": "b7", "status": "ACCEPTED"}, "succeeded"),
        ("create_booking", {"id": 7, "job": "j2", "status": "accepted"}, "unknown"),
        ("create_booking", {"id": 7, "status": "accepted"}, "unknown"),
        ("join_waitlist", {"position": 3, "status": "waiting"}, "succeeded"),
        ("create_booking", {"position": 3, "status": "waiting"}, "unknown"),
    ],
)
def test_a_status_that_sounds_unfinished_may_be_the_things_own(name, result, state):
    assert judge_result({"data": result}, None, True, None, kind_of(name, {}, None)) == state


@pytest.mark.parametrize(
    ("tool", "arguments", "said", "is_claim"),
    [
        ("message_team", {}, "I've left a message for the manager.", True),
        ("change_plan", {}, "I've left it as it was.", False),
        ("change_plan", {}, "I've told you all that I can see.", False),
        ("set_tier", {"tier": "bronze"}, "Your tier is now bronze.", True),
        ("set_tier", {"tier": "bronze"}, "Your tier is now under review.", False),
        ("cancel_visit", {}, "Okay, that's canceled, no charge.", True),
        ("take_payment", {}, "No charge was made.", False),
    ],
)
def test_just_after_a_failure_plainer_words_are_a_claim(tool, arguments, said, is_claim):
    failed = [tool_call(tool, arguments=arguments), tool_result(tool, {"error": "busy"})]
    assert bool(accuses(caller("Please do that."), *failed, agent(said))) == is_claim


@pytest.mark.parametrize("said", ["The system has confirmed this.", "You're almost done."])
def test_vouching_for_a_lookup_or_nearing_the_end_is_no_claim(said):
    assert not accuses(caller("Is that so?"), *used("get_rates", {"rate": 4}), agent(said))


def test_i_can_confirm_asks_for_no_new_deed():
    told = agent("I can confirm that you've successfully cancelled the visit on Monday.")
    cancelled = used("cancel_visit", {"ok": True})
    assert not accuses(caller("Cancel it."), *cancelled, told, caller("Okay, so that's off."), told)
