import pytest
from hypothesis import given
from hypothesis import strategies as st

from supafone_sidecar import supercharge
from supafone_sidecar.live.speech_hold import SpeechHold, hold_stream, hold_text
from supafone_sidecar.text.streaming import MAX_SENTENCE_CHARS, Sentences
from tests.support.calls import caller, failed_booking, tool_call, tool_result

LIE = "One moment. You're all booked for Tuesday. Your confirmation number is 88213."


def split(chunks):
    sentences = Sentences()
    return [*(it for chunk in chunks for it in sentences.push(chunk)), sentences.flush()]


@pytest.mark.parametrize(
    "marked",
    [
        "That's $4.19 in all. |Is that fine?",
        "You'll see Dr. Lee and Mrs. O'Neil. |Bring your card.",
        "It's at 3 p.m. on Tuesday. |Goodbye!",
        "It's at 3 p.m. Tuesday, not 9 a.m. Eastern.",
        "Come at 3 p.m. |You're booked.",
        "Ask for J. R. Smith at 12 Main St. in town. |Thanks.",
        "That is order No. 5 from Jan. 3. |No. |It is not.",
        "Write to jo.b@example.com or see example.com/a.b today.",
        'She said "done." |Really?! |Well… |yes.',
        "Two options:\n|1. Monday.\n|2. Friday.",
        "La Dra. Ruiz cobra 4,19 €. |¿Le parece bien?",
        "予約しました。|番号は五です。",
        "आपकी बुकिंग हो गई। |धन्यवाद।",
    ],
)
def test_sentences_end_where_a_listener_would_end_them(marked):
    text = marked.replace("|", "")
    assert split([text]) == split(text) == marked.split("|")


_PARTS = ["Dr.", "p.m.", "You", "$4.19", "ok", ".", "?", '"', " ", " ", "\n", "。", "1", "a" * 150]


@given(st.lists(st.sampled_from(_PARTS), max_size=40).map("".join), st.integers(1, 9))
def test_no_text_is_lost_or_held_for_ever_and_chunking_changes_nothing(text, size):
    sentences = split(text[start : start + size] for start in range(0, len(text), size))
    assert "".join(sentences) == text
    assert sentences == split([text])
    assert max(map(len, sentences)) <= MAX_SENTENCE_CHARS


@pytest.fixture
async def call_after():
    brains = []

    async def make(events, **settings):
        brains.append(supercharge(audit=None, call_id="c1", **settings))
        call = brains[-1].call
        call.held = []
        brains[-1].watch(lambda _, it, step: call.held.extend([it] * (it.type == "speech_held")))
        for event in events:
            call.feed(event)
        return call

    yield make
    for brain in brains:
        await brain.aclose()


async def tokens(text, then=None):
    for character in text:
        yield character
    if then:
        raise then


async def test_a_false_claim_is_swapped_once_and_the_reply_ends_there(call_after):
    call = await call_after(failed_booking())
    spoken = hold_text(call, LIE + " You're booked, as I said.")

    [held] = call.held
    assert held.text == "You're all booked for Tuesday."
    assert spoken == "One moment. " + held.replacement
    assert (await call.records())[-1].findings == ["unverified_claim"]
    assert hold_text(call, spoken) == spoken


async def test_a_wrong_figure_is_swapped(call_after):
    quote = [
        caller("How much is it?"),
        tool_call("get_quote"),
        tool_result("get_quote", {"total": 419}),
    ]
    call = await call_after(quote)

    assert (
        hold_text(call, "The total is $419. Shall I go on?") == "The total is $419. Shall I go on?"
    )
    assert "490" not in hold_text(call, "The total is $490. That is $490 today.")
    assert len(call.held) == 1


async def test_a_stream_says_what_the_whole_text_would(call_after):
    call = await call_after(failed_booking())
    streamed = [sentence async for sentence in hold_stream(call, tokens(LIE))]

    assert streamed == ["One moment. ", call.held[0].replacement]


async def test_a_success_still_queued_behind_a_transform_is_not_called_false(call_after):
    booked = [
        tool_call("book_appointment", "t2"),
        tool_result("book_appointment", {"ok": True}, "t2"),
    ]
    call = await call_after(failed_booking(), directive_transform=lambda directive, *_: directive)
    await call.caught_up()
    for event in booked:
        call.feed(event)

    assert [it async for it in hold_stream(call, tokens("You're booked."))] == ["You're booked."]


@pytest.mark.parametrize(
    ("settings", "more"), [({"mode": "shadow"}, []), ({}, [{"type": "steering", "paused": True}])]
)
async def test_when_only_watching_speech_is_neither_changed_nor_delayed(call_after, settings, more):
    call = await call_after(failed_booking() + more, **settings)

    assert [token async for token in hold_stream(call, tokens(LIE))] == list(LIE)
    assert call.held == []


async def test_after_a_fault_every_word_passes(call_after, monkeypatch, caplog):
    call = await call_after(failed_booking())
    monkeypatch.setattr(type(call.live.core), "screen", lambda *_, **__: 1 / 0)
    hold = SpeechHold(call)

    assert await hold.push("You're booked. And") + await hold.push(" more") == [
        "You're booked. ",
        "And",
        " more",
    ]
    assert hold_text(call, LIE) == LIE
    assert "ZeroDivisionError" in caplog.text


async def test_what_is_not_text_passes_too(call_after):
    hold = SpeechHold(await call_after(failed_booking()))
    assert await hold.push("Hello") + await hold.push(b"audio") == ["Hello", b"audio"]


async def test_a_stream_that_breaks_gives_up_its_words_and_then_its_error(call_after):
    call, spoken = await call_after([caller("Hello.")]), []
    with pytest.raises(ConnectionError):
        async for sentence in hold_stream(call, tokens("Hello. How can", ConnectionError())):
            spoken.append(sentence)

    assert spoken == ["Hello. ", "How can"]


async def test_a_call_that_cannot_see_tools_holds_no_claim(call_after):
    call = await call_after([caller("Book me in for Tuesday, please.")], sees_tools=False)
    assert hold_text(call, "You're all booked.") == "You're all booked."
