import pytest

from tests.support.calls import Played


def speech(caller, agent, **agents_fields):
    events = [
        {"type": "speech", "speaker": speaker, "speaking": at == span[0], "ts": at, **fields}
        for speaker, span, fields in (("caller", caller, {}), ("agent", agent, agents_fields))
        for at in span
    ]
    return sorted(events, key=lambda event: event["ts"])


@pytest.mark.parametrize(
    ("caller", "agent", "says"),
    [
        ((1, 6), (3, 9), "started while"),
        ((1, 9), (3, 4.2), "started while"),
        ((4, 8), (1, 7), "talked on"),
        ((1, 5), (1.2, 6), "talked on"),
    ],
)
def test_cutting_in_and_not_giving_way_are_each_steered_once(caller, agent, says):
    (record,) = Played().play(*speech(caller, agent))
    assert record.findings == ["talk_over"] and says in record.directive.tactical_directive


@pytest.mark.parametrize(
    ("caller", "agent"),
    [((1, 4), (4.5, 8)), ((1, 4), (3.5, 8)), ((4, 8), (1, 5.2)), ((1, 5), (1.2, 2.5))],
    ids=["in turn", "a quick reply", "it gives way", "a collision"],
)
def test_ordinary_turn_taking_raises_nothing(caller, agent):
    assert Played().findings(*speech(caller, agent)) == []


def test_music_talks_over_nobody():
    assert Played().findings(*speech((1, 9), (3, 12), music=True)) == []


def test_the_contract_sets_how_long_an_overlap_may_be():
    contract = {"reflexes": {"talk_over": {"seconds": 4}}}
    assert Played(contract).findings(*speech((1, 6), (3, 9))) == []
    assert Played(contract).findings(*speech((1, 8), (3, 9))) == ["talk_over"]


def test_stops_alone_are_enough_when_they_give_their_length():
    stop = {"type": "speech", "speaking": False}
    caller = {**stop, "speaker": "caller", "ts": 6, "seconds": 5}
    agent = {**stop, "speaker": "agent", "ts": 9, "seconds": 6}
    assert Played().findings(caller, agent) == ["talk_over"]
