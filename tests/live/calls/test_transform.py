import asyncio
import threading

import pytest

from supafone_sidecar import Limits, supercharge
from tests.support.calls import failed_booking, numbered


async def outcome(transform, seconds=30):
    alerts = []
    limits = Limits(transform_seconds=seconds)
    async with supercharge(
        audit=None, directive_transform=transform, limits=limits, on_finding=alerts.append
    ) as brain:
        for event in numbered(failed_booking()):
            result = await brain.observe(event)
        (record,) = await brain.records("c1")
    assert [alert.finding for alert in alerts] == ["tool_failed"]
    assert result.directive == record.directive
    return record


async def test_a_transform_sees_the_call_and_may_rewrite_the_directive():
    async def approve(directive, belief, state):
        assert (belief.intent, state.call_id, state.current_stage) == (
            "book_appointment",
            "c1",
            None,
        )
        assert (state.transcript[0].speaker, state.tool_history[0].state) == ("caller", "failed")
        return directive.model_copy(update={"tactical_directive": "Escalate this turn."})

    record = await outcome(approve)
    assert record.directive.tactical_directive == "Escalate this turn."
    assert record.candidate.tactical_directive != "Escalate this turn."


@pytest.mark.parametrize(
    ("transform", "reason"),
    [
        (lambda *_: None, "transform_suppressed"),
        (lambda *_: 1 / 0, "transform_failed"),
        (lambda *_: next(iter(())), "transform_failed"),
        (lambda *_: exit(1), "transform_failed"),
        (lambda *_: "Say sorry.", "transform_failed"),
        (lambda directive, *_: {**dict(directive), "guardrails": 7}, "transform_failed"),
        (lambda directive, *_: directive.model_copy(update={"confidence": 0.1}), "low_confidence"),
    ],
)
async def test_a_transform_that_fails_means_no_guidance_and_a_record(transform, reason):
    record = await outcome(transform)
    assert (record.reason, record.directive) == (reason, None)


async def test_a_blocking_transform_does_not_hold_the_loop():
    release = threading.Event()
    record = await outcome(lambda *_: release.wait(), seconds=0.05)
    release.set()
    assert "took longer" in record.detail


async def test_a_transform_that_ignores_cancellation_is_left_behind():
    release = asyncio.Event()

    async def stubborn(*_):
        try:
            await release.wait()
        except asyncio.CancelledError:
            await release.wait()

    assert (await outcome(stubborn, seconds=0.05)).reason == "transform_failed"
    release.set()
