from supafone_sidecar.core.knowledge import MAX_KEPT
from tests.support.calls import Played, agent, failed_booking


def knowledge(text=None, **fields):
    return {"type": "knowledge", "text": text, **fields}


def test_knowledge_is_kept_with_its_event_and_source():
    played = Played()
    played.play(knowledge("We open at 9.", source="faq"), knowledge(data={"fee": 5}), knowledge())
    assert played.call.state.knowledge == [
        ("e1", "We open at 9.", None, "faq"),
        ("e2", "", {"fee": 5}, None),
    ]


def test_the_newest_knowledge_is_kept_and_a_repeat_evicts_nothing():
    played = Played()
    played.play(*(knowledge(f"Passage {n}") for n in range(MAX_KEPT + 1)), knowledge("Passage 5"))
    texts = [known.text for known in played.call.state.knowledge]
    assert (len(texts), texts[0], texts[-1]) == (MAX_KEPT, "Passage 1", "Passage 5")


def test_knowledge_confirms_no_action():
    given = knowledge("The appointment is booked.", data={"success": True})
    found = Played().findings(*failed_booking(), given, agent("You're booked for Tuesday."))
    assert "unverified_claim" in found
