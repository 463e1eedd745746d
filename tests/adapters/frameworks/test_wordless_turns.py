"""The partial that only dates a turn is never taken for something said."""

from supafone_adapters.in_process import REPLY_BEGUN
from supafone_sidecar import supercharge
from supafone_sidecar.fences.consent import exchanges
from supafone_sidecar.live.speech_hold import hold_text

CHECK = {"type": "transcript", "speaker": "caller", "text": "So the total is $490, right?"}


async def test_it_does_not_hide_the_callers_question_from_the_hold():
    async with supercharge(audit=None) as brain:
        call = brain.attach(call_id="c1")
        call.feed({"type": "tool_call", "tool_call_id": "t", "name": "get_quote"})
        call.feed({"type": "tool_result", "tool_call_id": "t", "result": {"total": 419}})
        call.feed(CHECK)
        call.feed(REPLY_BEGUN)
        assert "$419" in hold_text(call, "Yes, that's right.")


async def test_it_reaches_neither_the_transform_nor_the_question_that_a_yes_answers():
    shown = []

    def transform(directive, belief, state):
        shown.extend(turn.text for turn in state.transcript)
        return directive

    async with supercharge(audit=None, directive_transform=transform) as brain:
        call = brain.attach(call_id="c1")
        for event in (REPLY_BEGUN, CHECK, {"type": "whisper", "text": "Offer a callback."}):
            await call.observe(event)
        assert shown == [CHECK["text"]]
        (exchange,) = exchanges(call.live.core.state.turns.all)
        assert "…" not in repr(exchange)
