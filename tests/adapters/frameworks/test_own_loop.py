"""The own-loop messages, and the two sockets that are own loops: Twilio's and Retell's."""

import copy

import pytest
from pydantic import TypeAdapter

from supafone_adapters.own_loop import anthropic_messages, openai_messages
from supafone_adapters.retell_custom_llm import RetellCustomLLM
from supafone_adapters.twilio_relay import text_frames
from supafone_sidecar import Directive, supercharge
from tests.support.calls import failed_booking
from tests.support.needs import needs

DIRECTIVE = Directive(tactical_directive="Offer another time.")
NOTE = "Note (do not read aloud): Offer another time."
BLOCK = {"type": "text", "text": NOTE}
_OUTPUT = {"type": "function_call_output", "call_id": "t"}


def conforms(kind, messages):
    """The SDKs type lists as iterables, which pydantic checks only as they are read."""
    adapter = TypeAdapter(list[kind])
    return (
        adapter.dump_python(adapter.validate_python(messages), mode="json", warnings=False)
        == messages
    )


def test_openai_gets_the_note_at_the_end_of_what_the_agent_is_answering():
    from openai.types.chat import ChatCompletionToolMessageParam as Tool
    from openai.types.chat import ChatCompletionUserMessageParam as Chat
    from openai.types.responses import EasyInputMessageParam as Input
    from openai.types.responses.response_input_param import FunctionCallOutput

    said, part = {"type": "text", "text": "Hi"}, {"type": "input_text", "text": "Hi"}
    for kind, fields, key, given, expected in [
        (Chat, {"role": "user"}, "content", "Hi", f"Hi\n\n{NOTE}"),
        (Tool, {"role": "tool", "tool_call_id": "t"}, "content", "no", f"no\n\n{NOTE}"),
        (Chat, {"role": "user"}, "content", [said], [said, BLOCK]),
        (Input, {"role": "user"}, "content", [part], [part, {**part, "text": NOTE}]),
        (FunctionCallOutput, _OUTPUT, "output", "no", f"no\n\n{NOTE}"),
    ]:
        history = [{"role": "system", "content": "Be brief."}, {**fields, key: given}]
        before = copy.deepcopy(history)
        sent = openai_messages(history, DIRECTIVE)

        assert sent == [history[0], {**fields, key: expected}]
        assert history == before
        # A list of parts is an iterable to the SDK, so it is checked by reading it.
        checked = TypeAdapter(kind).validate_python(sent[1])[key]
        assert list(checked) == list(expected)


@pytest.mark.parametrize(
    "last",
    [{"role": "assistant", "content": "Hello."}, {"role": "user", "content": [{"type": "file"}]}],
)
def test_openai_gets_a_system_message_when_there_is_no_text_to_end(last):
    assert openai_messages([last], DIRECTIVE) == [last, {"role": "system", "content": NOTE}]


def test_openai_can_get_a_system_message_after_the_tool_result():
    from openai.types.chat import ChatCompletionMessageParam
    from openai.types.responses import EasyInputMessageParam

    history = [
        {"role": "user", "content": "Hi"},
        {"role": "tool", "tool_call_id": "t", "content": "no"},
    ]
    sent = openai_messages(history, DIRECTIVE, as_system=True)

    assert sent == [*history, {"role": "system", "content": NOTE}]
    assert len(history) == 2
    assert conforms(ChatCompletionMessageParam, sent)
    assert conforms(EasyInputMessageParam, sent[-1:])


_RESULT = {"type": "tool_result", "tool_use_id": "t", "content": "no"}
_HI = {"type": "text", "text": "Hi"}
_PREFILL = {"role": "assistant", "content": "Well,"}


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([{"role": "user", "content": "Hi"}], [{"role": "user", "content": [_HI, BLOCK]}]),
        ([{"role": "user", "content": [_RESULT]}], [{"role": "user", "content": [_RESULT, BLOCK]}]),
        (
            [{"role": "user", "content": "Hi"}, _PREFILL],
            [{"role": "user", "content": [_HI, BLOCK]}, _PREFILL],
        ),
        ([{"role": "user", "content": ""}], [{"role": "user", "content": [BLOCK]}]),
        ([], [{"role": "user", "content": [BLOCK]}]),
    ],
)
def test_anthropic_gets_a_last_block_in_the_last_user_message(history, expected):
    from anthropic.types import MessageParam, TextBlockParam

    before = copy.deepcopy(history)
    sent = anthropic_messages(history, DIRECTIVE)

    assert sent == expected
    assert history == before
    assert conforms(TextBlockParam, sent[0]["content"][-1:])
    assert conforms(MessageParam, sent)


@pytest.mark.parametrize("put", [openai_messages, anthropic_messages])
async def test_no_directive_changes_nothing_and_a_missing_await_is_named(put):
    history = [{"role": "user", "content": "Hi"}]
    assert put(history, None) == history
    async with supercharge(audit=None) as brain:
        forgotten = brain.guidance("c1")
        with pytest.raises(TypeError, match=r"await call\.guidance"):
            put(history, forgotten)
        forgotten.close()


@pytest.fixture
async def brain(no_faults):
    async with supercharge(audit=None) as brain:
        yield brain


async def turns(call):
    await call.caught_up()
    return [(it.speaker, it.text, it.final) for it in call.live.core.state.turns.all]


async def stream(*tokens):
    for token in tokens:
        yield token


SETUP = {"type": "setup", "callSid": "CA1", "from": "+15550100", "sessionId": "VX1"}
PARTIAL = {"type": "prompt", "voicePrompt": "When are", "lang": "en-US", "last": False}
PROMPT = {"type": "prompt", "voicePrompt": "When are you open?", "lang": "en-US", "last": True}
INTERRUPT = {
    "type": "interrupt",
    "utteranceUntilInterrupt": "From nine",
    "durationUntilInterruptMs": 460,
}


def test_these_frames_are_twilios():
    voice = needs("tac.models.voice")
    for frame in (SETUP, PARTIAL, PROMPT, INTERRUPT):
        parsed = TypeAdapter(voice.VoiceMessage).validate_python(frame)
        assert parsed.model_dump(by_alias=True, exclude_none=True) == frame


async def test_a_twilio_reply_becomes_what_the_caller_heard_of_it(brain):
    call = brain.attach(call_id="CA1", runtime="twilio_relay")
    for frame in (SETUP, PARTIAL, PROMPT):
        call.feed_native(frame)
    sent = [frame async for frame in text_frames(call, stream("From nine", " to five."))]
    assert (await turns(call))[-1] == ("agent", "From nine to five.", True)
    call.feed_native(INTERRUPT)

    assert sent == [
        {"type": "text", "token": "From nine", "last": False},
        {"type": "text", "token": " to five.", "last": False},
        {"type": "text", "token": "", "last": True},
    ]
    assert await turns(call) == [
        ("caller", "When are you open?", True),
        ("agent", "From nine", True),
    ]


async def test_a_twilio_loop_is_steered_in_its_prompt_and_never_on_the_socket(brain):
    call = brain.attach(call_id="CA1", runtime="twilio_relay")
    for event in failed_booking():
        call.feed(event)
    [note] = openai_messages([], await call.guidance())
    sent = [it["token"] async for it in text_frames(call, "You're booked. It's 88213.", hold=True)]

    warning, held = await call.records()
    assert (warning.steer, warning.delivery) == ([note], "sent")
    assert held.findings == ["unverified_claim"]
    assert sent == [(await turns(call))[-1][1], ""]
    assert "88213" not in sent[0]


def retell(kind, *utterances, **fields):
    transcript = [{"role": role, "content": text} for role, text in utterances]
    return {"interaction_type": kind, "transcript": transcript, **fields}


async def test_retells_cumulative_transcript_is_reported_once_and_final_only_when_over(brain):
    call, events = brain.attach(call_id="r1"), []
    brain.watch(lambda _, event, step: events.append(event))
    socket, hello = RetellCustomLLM(call), ("agent", "Hello.")
    asked = retell("response_required", hello, ("user", "Yes, but later."), response_id=1)

    assert not socket.hear(retell("update_only", hello, ("user", "Yes")))
    assert await turns(call) == [("agent", "Hello.", True), ("caller", "Yes", False)]
    assert socket.hear(asked)
    assert not socket.hear({**asked, "interaction_type": "update_only"})
    assert not socket.hear({"interaction_type": "ping_pong", "timestamp": 1})
    assert (await turns(call))[1] == ("caller", "Yes, but later.", True)
    assert len(events) == 3

    response = {"response_type": "response", "response_id": 1}
    assert [frame async for frame in socket.response_frames(asked, stream("Of ", "course."))] == [
        {**response, "content": "Of ", "content_complete": False},
        {**response, "content": "course.", "content_complete": False},
        {**response, "content": "", "content_complete": True},
    ]
    assert len(await turns(call)) == 2


async def test_a_bad_retell_transcript_is_counted_and_the_reply_is_still_due():
    async with supercharge(audit=None, call_id="r1") as brain:
        request = {"interaction_type": "response_required", "transcript": [{"role": "user"}]}
        assert RetellCustomLLM(brain.call).hear(request)
        assert brain.call.malformed == 1
