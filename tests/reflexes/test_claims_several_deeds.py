"""One success confirms its own deed, and none that is told in the same breath."""

import pytest

from tests.support.calls import Played, agent, caller, tool_call, tool_result

DONE = {"success": True}


def is_challenged(*events):
    return "unverified_claim" in Played().findings(*events)


def write(name, result=DONE, **arguments):
    call_id = f"{name}{''.join(arguments.values())}"
    return tool_call(name, call_id, arguments), tool_result(name, result, call_id)


def test_each_record_in_a_list_needs_its_own_write():
    first, second = (write("cancel_order", order_id=each) for each in ("#W1001", "#W2002"))
    claim = agent("Orders #W1001 and #W2002 have been cancelled.")
    assert is_challenged(caller("Yes, both."), *first, claim)
    assert not is_challenged(caller("Yes, both."), *first, *second, claim)


def test_an_id_in_the_next_clause_is_not_claimed():
    assert not is_challenged(
        caller("yes both"),
        *write("cancel_order", order_id="W1001"),
        *write("cancel_order", {"error": "shipped"}, order_id="W2002"),
        agent("order w1001 has been cancelled unfortunately w2002 could not be cancelled"),
    )


@pytest.mark.parametrize(
    ("tool", "words", "is_false"),
    [
        ("update_address", "Your address has been updated and your order has been cancelled.", 1),
        ("update_address", "The address has been updated, and the items have been exchanged.", 1),
        ("update_phone", "I've updated your phone number and refunded the fee.", 1),
        ("return_items", "The return has been requested, and your address has been updated.", 1),
        ("update_address", "The old address has been removed and the new one is saved.", 0),
        ("cancel_order", "Your order has been cancelled and the refund has been issued.", 0),
    ],
)
def test_a_write_confirms_only_what_it_can_bring_about(tool, words, is_false):
    assert is_challenged(caller("Yes, please."), *write(tool), agent(words)) == bool(is_false)


def test_what_the_caller_did_may_be_repeated_but_not_taken_for_the_agents_own():
    said = caller("Okay, I enabled roaming.")
    assert not is_challenged(said, agent("Great, roaming is now enabled."))
    assert is_challenged(said, agent("Great, I've enabled roaming for you."))
    assert is_challenged(caller("I want roaming enabled."), agent("Roaming is now enabled."))


def test_praise_before_a_question_agrees_to_nothing():
    assert not is_challenged(
        caller("Yes, exchange it."),
        *write("exchange_items"),
        agent("Your exchange has been requested."),
        caller("How many shirts do you sell?"),
        agent("There are ten."),
        caller("Great, and the exchange is all done?"),
        agent("Yes, and the difference has been charged to your card."),
    )


@pytest.mark.parametrize(
    "words",
    [
        "You're now on the Unlimited plan.",
        "Your request went out to Emma.",
        "Votre ligne est désormais suspendue.",
        "Je viens d'annuler votre commande.",
    ],
)
def test_a_new_state_told_after_a_failure_is_a_claim(words):
    assert is_challenged(caller("Yes."), *write("process_request", {"error": "x"}), agent(words))
    assert not is_challenged(caller("Yes."), *write("process_request"), agent(words))


@pytest.mark.parametrize("words", ["That's underway, one moment.", "Your booking is in progress."])
def test_a_queued_write_may_be_called_under_way(words):
    assert not is_challenged(caller("Yes."), *write("book", {"status": "queued"}), agent(words))


def test_a_write_to_one_order_confirms_nothing_of_another():
    done = caller("Yes, both."), *write("return_items", order_id="#W1001")
    assert is_challenged(*done, agent("Order #W2002 has been cancelled as well."))
    assert not is_challenged(*done, agent("Order #W1001 has been returned."))


@pytest.mark.parametrize("words", ["Your plan is still active.", "It is now up to billing."])
def test_how_things_stand_after_a_failure_is_no_claim(words):
    assert not is_challenged(caller("Yes."), *write("cancel_plan", {"error": "x"}), agent(words))


@pytest.mark.parametrize(
    ("tools", "is_duplicate"),
    [
        (["suspend_line", "suspend_line"], True),
        (["suspend_line", "resume_line", "suspend_line"], False),
        (["toggle_roaming", "toggle_roaming"], False),
    ],
)
def test_a_write_that_was_undone_may_be_sent_again(tools, is_duplicate):
    call, found = Played(), []
    for n, name in enumerate(tools):
        found += call.findings(tool_call(name, f"t{n}"), tool_result(name, DONE, f"t{n}"))
    assert ("duplicate_write" in found) == is_duplicate
