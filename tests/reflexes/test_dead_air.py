import pytest

from tests.support.calls import Played, agent, caller, tool_call, tool_result

ASKS = caller("Do you have anything on the weekend?", ts=10)


def tick(ts):
    return {"type": "tick", "ts": ts}


def speech(speaker, speaking, ts):
    return {"type": "speech", "speaker": speaker, "speaking": speaking, "ts": ts}


def fires(*events, **setup):
    return Played(**setup).findings(*events).count("dead_air")


def test_it_fires_once_when_the_caller_has_waited_eight_seconds():
    call = Played()
    assert call.findings(ASKS, tick(17.9)) == []
    assert call.call.deadline() == 18
    (record,) = call.play(tick(18))
    assert (record.findings, record.evidence) == (["dead_air"], ["e1", "e3"])
    assert "waited 8 seconds" in record.directive.tactical_directive
    assert (call.findings(tick(60)), call.call.deadline()) == ([], None)


def test_the_wait_is_the_contracts():
    contract = {"reflexes": {"dead_air": {"seconds": 3}}}
    assert fires(ASKS, tick(13), contract=contract) == 1
    assert fires(ASKS, tick(99), contract={"reflexes": {"dead_air": False}}) == 0


@pytest.mark.parametrize(
    "events",
    [
        [ASKS, agent("We do.", ts=40)],
        [ASKS, agent("We do", ts=12, final=False), tick(40)],
        [agent("Which day suits you?", ts=1), tick(40)],
        [ASKS, caller("or maybe", ts=16, final=False), tick(20)],
        [agent("We do.", ts=12), ASKS, tick(40)],
        [caller("Hang on, let me find my diary.", ts=10), tick(40)],
        [caller("Thanks, bye!", ts=10), tick(40)],
        [ASKS, {"type": "call_end", "ts": 11}, tick(40)],
        [ASKS, tool_call("transfer_call"), tool_result("transfer_call", {"ok": True}), tick(40)],
        [ASKS, speech("agent", True, 12), tick(40)],
        [ASKS, speech("caller", True, 12), tick(40)],
        [
            speech("agent", True, 5),
            speech("caller", True, 6),
            speech("caller", False, 7),
            speech("agent", False, 9),
            caller("mm-hm", ts=10),
            tick(40),
        ],
        [
            speech("caller", False, 5),
            speech("agent", True, 6),
            speech("agent", False, 9),
            ASKS,
            tick(40),
        ],
    ],
)
def test_silence_in_which_the_caller_is_not_waiting_raises_nothing(events):
    assert fires(*events) == 0


def test_with_audio_alone_the_wait_starts_when_the_caller_stops():
    heard = speech("caller", True, 1), speech("caller", False, 20)
    assert (fires(*heard, tick(27)), fires(*heard, tick(28))) == (0, 1)


def test_asking_whether_anyone_is_there_does_not_restart_the_wait():
    assert fires(ASKS, caller("Hello? Are you there?", ts=16), tick(18)) == 1


def test_a_caller_who_was_asked_to_hold_waits_twice_as_long():
    held = ASKS, agent("One moment.", ts=11)
    assert (fires(*held, tick(26)), fires(*held, tick(28))) == (0, 1)


def test_a_yes_transcribed_after_its_answer_leaves_nobody_waiting():
    def waits(caller_ts):
        booked = {"type": "call_start", "sees_tools": False}, agent("You're booked.", ts=5)
        later = caller("Yes, go ahead and book it.", ts=caller_ts), {"type": "tick", "ts": 30}
        return "dead_air" in Played().findings(*booked, *later)

    assert (waits(5.2), waits(9)) == (False, True)
