"""A live call that gives no date is judged by when it began, which its log keeps."""

import pytest

from supafone_sidecar import supercharge
from supafone_sidecar.fences.tool_fence import refusal
from supafone_sidecar.live.calls.timer import start_time
from supafone_sidecar.live.history.what_if import what_if
from tests.support.calls import Played, agent, caller, tool_call

# Monday the 4th in Denver, and already Tuesday the 5th in UTC.
LATE_ON_MONDAY = "2020-05-05T03:30:00+00:00"
DENVER = {"type": "call_start", "facts": {"timezone": "America/Denver"}}
TOMORROW = caller("Please book me in for tomorrow.")


def booking(day):
    return tool_call("book_appointment", arguments={"date": day})


def steers(*events, began=LATE_ON_MONDAY):
    call = Played()
    call.call.began = began
    found = [it for it in call.play(*events) if it.findings == ["wrong_argument"]]
    return [it.directive.tactical_directive for it in found]


@pytest.mark.parametrize("day", ["2020-05-05", "2020-05-06"])
def test_with_no_zone_tomorrow_is_right_on_either_side_of_midnight(day):
    assert steers(TOMORROW, booking(day)) == []


def test_with_no_zone_a_day_that_is_wrong_everywhere_is_found():
    [steer] = steers(TOMORROW, booking("2020-05-12"))
    assert "Tuesday, May 12, but the caller said tomorrow." in steer
    [steer] = steers(caller("Book me in for June 3rd."), booking("2018-06-03"))
    assert "in 2018; today is about May 5, 2020" in steer
    [steer] = steers(agent("That's Tuesday, June 3rd."))
    assert "June 3 is a Wednesday" in steer


def test_the_callers_zone_settles_the_date():
    assert steers(DENVER, TOMORROW, booking("2020-05-05")) == []
    [steer] = steers(DENVER, TOMORROW, booking("2020-05-06"))
    assert "the caller said May 5" in steer


@pytest.mark.parametrize("began", ["2020-05-05T05:59:59+00:00", "2020-05-05T07:00:00+00:00"])
@pytest.mark.parametrize("day", ["2020-05-05", "2020-05-06"])
def test_around_the_callers_midnight_tomorrow_may_count_from_either_day(began, day):
    assert steers(DENVER, TOMORROW, booking(day), began=began) == []


def test_a_date_that_the_call_gives_outranks_the_clock():
    start = {"type": "call_start", "facts": {"today": "2020-05-11"}}
    assert steers(start, TOMORROW, booking("2020-05-12")) == []


@pytest.mark.parametrize(("start", "is_allowed"), [(DENVER, True), ({"type": "call_start"}, False)])
def test_a_fence_takes_the_date_only_when_the_zone_is_known(start, is_allowed):
    call = Played(tools=[{"name": "book_appointment", "fence": {"confirm": True}}])
    call.call.began = LATE_ON_MONDAY
    call.play(start, agent("Shall I book you in for tomorrow?"), caller("Yes please."))
    refused = refusal("book_appointment", {"date": "2020-05-05"}, call.call.state)
    assert (refused is None) == is_allowed


async def test_a_resumed_call_and_what_if_keep_the_date_that_was_logged(monkeypatch, tmp_path):
    monkeypatch.setattr("supafone_sidecar.live.calls.call.start_time", start_time)
    path = tmp_path / "calls.db"
    async with supercharge(audit=path) as brain:
        await brain.observe({"call_id": "c1", "ts": LATE_ON_MONDAY, **TOMORROW})
    monkeypatch.setattr("supafone_sidecar.live.calls.call.start_time", lambda started: None)
    async with supercharge(audit=path) as brain:
        result = await brain.observe({"call_id": "c1", **booking("2020-05-12")})
        assert [it.findings for it in result.records] == [["wrong_argument"]]
        await brain.host.writer.flush()
        again = what_if(brain.host.writer.store, "default", "c1", brain.host.reflexes)
        assert again.reproduced and again.decisions == 1
