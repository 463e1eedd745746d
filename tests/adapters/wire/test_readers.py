"""Native events to ours, with no network: the traps of each runtime."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from supafone_adapters.wire.addresses import is_allowed
from supafone_adapters.wire.budget import Budget
from supafone_adapters.wire.notes import without_note
from supafone_sidecar.core.render import HEADER
from supafone_sidecar.live.adapter import Steer, find_adapter
from supafone_sidecar.live.tools.wrapper import with_note
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.schema.errors import EventError
from tests.adapters.wire import hosted
from tests.adapters.wire.hosted import retell, retell_said, vapi_said, vapi_segment, vapi_update
from tests.adapters.wire.sockets import Nova, Realtime
from tests.adapters.wire.strict import event
from tests.support.calls import Played


def read(name, *natives):
    reader = find_adapter(name).reader()
    return [each for native in natives for each in reader.read(native)] + reader.finish()


def spoken(events, final=True):
    wanted = (e for e in events if e["type"] == "transcript" and e["final"] is final)
    return [(each["speaker"], each["text"]) for each in wanted]


def turns_after(name, webhooks, restarts=()):
    """The call's turns, with a new reader before each webhook whose position is in `restarts`."""
    played, reader = Played(), find_adapter(name).reader()
    for position, webhook in enumerate(webhooks):
        if position in restarts:
            reader = find_adapter(name).reader()
            reader.resume(played.call.seen, played.call.state.turns.all)
        for each in reader.read(webhook):
            assert each.get("id") not in played.call.seen
            played.play(each)
    return [(turn.speaker, turn.text) for turn in played.call.state.turns.all if turn.final]


def test_a_partial_never_ends_inside_a_figure():
    deltas = ["Sure", ", that is $1", ",", "200", ".", "50", " in", " all."]
    events = read(
        "openai_realtime", *(event("response.audio_transcript.delta", delta=d) for d in deltas)
    )
    assert [text for _, text in spoken(events, False)] == ["Sure", "Sure,", "".join(deltas)]


def test_a_transcription_that_failed_is_never_made_final():
    prefix = "conversation.item.input_audio_transcription."
    events = read(
        "openai_realtime",
        event(prefix + "delta", item_id="a", delta="Yes."),
        event(prefix + "failed", item_id="a"),
    )
    assert spoken(events) == []


def test_one_barge_in_is_one_interruption_and_a_cut_tool_call_is_none():
    runtime = Realtime()
    cut = {**runtime.tool_call()[0], "arguments": '{"day": "Tu'}
    events = read(
        "openai_realtime",
        event("response.created"),
        runtime.speech_started("a"),
        cut,
        event("response.done", response={"status": "cancelled"}),
        event("conversation.item.truncated", item_id="b", audio_end_ms=10),
    )
    assert events == [{"type": "interruption"}]


def test_a_sessions_tools_and_instructions_are_declared_once():
    session = {"instructions": "Book.", "tools": [{"type": "function", "name": "book"}]}
    events = read(
        "openai_realtime", *(event(f"session.{k}", session=session) for k in ("created", "updated"))
    )
    tools = [{"name": "book", "description": None}]
    assert events == [{"type": "call_start", "instructions": "Book.", "tools": tools}]


def test_live_turns_are_cut_by_speaker_and_by_gap_but_not_by_a_backchannel():
    def delta(side, text, start, end):
        return event(f"session.{side}_transcript.delta", delta=text, start_ms=start, end_ms=end)

    events = read(
        "openai_live",
        delta("input", "I need", 0, 600),
        delta("output", "Mm-hm", 400, 900),
        delta("input", " a table", 600, 1200),
        delta("output", ". For when?", 1300, 2000),
        delta("output", "Hello?", 9000, 9500),
    )
    said = [("caller", "I need a table"), ("agent", "Mm-hm. For when?"), ("agent", "Hello?")]
    assert spoken(events) == said


def test_a_long_live_steer_in_another_script_goes_in_parts_within_the_token_limit():
    directive = Directive(tactical_directive="予約は完了していません 12345 " * 40)
    steer = Steer.of(directive, "c", "r", find_adapter("openai_live"))
    parts = [frame["content"] for frame in steer.frames]
    assert len(parts) > 1 and "".join(parts) == steer.text
    assert all(
        len(part.replace(" ", "").replace(HEADER.replace(" ", ""), "").encode()) <= 500
        for part in parts
    )


def test_gemini_is_read_in_the_sdks_spelling_and_with_vertexs_missing_ids():
    call = {"tool_call": {"function_calls": [{"name": "book", "args": {}}]}}
    result = {"tool_response": {"function_responses": [{"name": "book", "response": {"a": 1}}]}}
    said = {"server_content": {"output_transcription": {"text": "Done"}, "turn_complete": True}}
    events = read("gemini_live", call, result, call, result, said)
    assert [each["type"] for each in events[:4]] == ["tool_call", "tool_result"] * 2
    assert spoken(events) == [("agent", "Done")]


def test_an_elevenlabs_correction_replaces_the_reply_with_what_was_heard():
    reply = {"type": "agent_response", "agent_response_event": {"agent_response": "One. Two."}}
    heard = {"corrected_agent_response": "One."}
    correction = {"type": "agent_response_correction", "agent_response_correction_event": heard}
    assert turns_after("elevenlabs", [reply, correction]) == [("agent", "One.")]


@pytest.mark.parametrize(
    ("flags", "ok"),
    [
        ({"is_error": True}, False),
        ({"is_blocked": True}, False),
        ({"is_called": False}, False),
    ],
)
def test_an_elevenlabs_server_tool_is_judged_by_its_flags(flags, ok):
    response = {"tool_call_id": "t", "tool_name": "book", **flags}
    (result,) = read("elevenlabs", {"type": "agent_tool_response", "agent_tool_response": response})
    assert result["ok"] is ok


def test_nova_keeps_what_was_spoken_and_not_what_was_planned():
    nova = Nova()
    events = read(
        "nova_sonic",
        *nova._block("ASSISTANT", "SPECULATIVE", "One moment. You are booked.", "PARTIAL_TURN"),
        *nova._block("ASSISTANT", "FINAL", "One moment.", "PARTIAL_TURN"),
        *nova._block("ASSISTANT", "FINAL", '{ "interrupted" : true }', "INTERRUPTED"),
    )
    assert spoken(events) == [("agent", "One moment.")]
    assert [each["type"] for each in events].count("interruption") == 1


def test_retells_last_utterance_is_partial_until_something_but_our_own_steer_follows():
    said, ours = retell_said("user", "Yes"), {"role": "injected", "content": HEADER, "time_sec": 1}
    assert turns_after("retell", [retell([said]), retell([said, ours])]) == []
    grown = [retell_said("user", "Yesterday"), ours, retell_said("agent", "I")]
    assert turns_after("retell", [retell([said]), retell(grown)]) == [("caller", "Yesterday")]


TALK = [
    ("user", "I would like to book a table"),
    ("bot", "Of course. For how many people?"),
    ("user", "Yes"),
    ("bot", "Sorry, how many?"),
    ("user", "Yes"),
    ("bot", "Thank you, that is noted."),
]
TURNS = [("caller" if role == "user" else "agent", text) for role, text in TALK]
LISTS = [vapi_update([vapi_said(*said) for said in TALK[:n]]) for n in range(1, 7)]
SEGMENTS = [
    vapi_segment(role.replace("bot", "assistant"), t, n) for n, (role, t) in enumerate(TALK)
]
restarts = st.sets(st.integers(0, 24), max_size=5)


@settings(max_examples=40)
@given(st.lists(st.integers(0, 11), max_size=12), restarts)
def test_retell_gives_the_same_turns_in_any_order_with_any_retries_and_restarts(order, restarts):
    whole = [
        retell_said(role.replace("bot", "agent"), text, n) for n, (role, text) in enumerate(TALK)
    ]
    updates = [
        retell([*whole[:n], {**whole[n], "content": whole[n]["content"][:cut]}])
        for n in range(6)
        for cut in (2, 99)
    ]
    webhooks = [*(updates[n] for n in order), retell(whole, "call_ended"), updates[0]]
    assert turns_after("retell", webhooks, restarts) == TURNS


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(["s", "l", "sl", "ls", "sls", "lsl"]), min_size=6, max_size=6),
    restarts,
)
def test_vapis_two_feeds_give_each_turn_once_whichever_comes_first_or_is_lost(feeds, restarts):
    webhooks = [
        {"s": SEGMENTS, "l": LISTS}[feed][n] for n, each in enumerate(feeds) for feed in each
    ]
    turns = turns_after(
        "vapi",
        [*webhooks, LISTS[-1], hosted.vapi_report(LISTS[-1]["message"]["messages"])],
        restarts,
    )
    assert sorted(turns) == sorted(TURNS)


@pytest.mark.parametrize("restarts", [(), range(9)])
def test_a_vapi_message_that_grows_or_merges_segments_is_not_told_twice(restarts):
    first, second = "Book a table.", "For two people please."
    short, long = (vapi_update([vapi_said("user", t)]) for t in (first, f"{first} {second}"))
    one, two = vapi_segment("user", first, 1), vapi_segment("user", second, 2)
    assert turns_after("vapi", [short, long, short, one, two], restarts) == [
        ("caller", f"{first} {second}")
    ]
    for webhooks in ([one, two, long], [one, long, two], [one, short, two, long]):
        assert turns_after("vapi", webhooks, restarts) == [("caller", first), ("caller", second)]


def test_a_vapi_partial_that_comes_after_its_final_is_dropped():
    final = vapi_segment("user", "No thanks", 2)
    final["message"]["type"] = 'transcript[transcriptType="final"]'
    events = read("vapi", final, vapi_segment("user", "Yes", 1, "partial"))
    assert (spoken(events), spoken(events, False)) == ([("caller", "No thanks")], [])


@pytest.mark.parametrize(
    "call",
    [
        {"id": "t", "function": {"name": "book", "arguments": {"day": 1}}},
        {"id": "t", "name": "book", "arguments": {"day": 1}},
        {"id": "t", "name": "book", "parameters": {"day": 1}},
    ],
)
def test_vapis_three_spellings_of_a_tool_call_are_one(call):
    event = read("vapi", vapi_update([]), hosted.vapi("tool-calls", toolCallList=[call]))[-1]
    assert (event["name"], event["arguments"]) == ("book", {"day": 1})


def test_our_steer_in_vapis_list_is_neither_speech_nor_the_prompt():
    ours = {"role": "system", "message": HEADER + " Offer a callback."}
    assert read("vapi", vapi_update([ours])) == read("vapi", vapi_update([]))


@pytest.mark.parametrize("result", ["Slot taken.", '{"error":"taken"}', {"error": "taken"}])
def test_a_note_that_rode_in_a_result_is_taken_out_of_the_evidence(result):
    assert without_note(with_note(result, HEADER + " It failed.")) == result


def test_an_error_names_the_field_and_not_the_callers_words():
    with pytest.raises(EventError) as raised:
        read("deepgram", {"type": "ConversationText", "role": "user", "content": ["my card"]})
    assert str(raised.value) == "ConversationText: content should be text, not list"


def test_steers_about_tone_leave_room_for_steers_about_truth():
    def steer(kind):
        directive = Directive(tactical_directive="word " * 12, kind=kind)
        return Steer.of(directive, "c", "r", find_adapter("vapi"))

    budget = Budget(4 * len(steer("empathy")))
    kinds = ["empathy"] * 3 + ["guardrail"] * 3
    assert [budget.spend(steer(k)) is None for k in kinds] == [True, True, False, True, True, False]


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://eu.calls.vendor.invalid/c/control", True),
        ("https://A.Vendor.invalid:443/c", True),
        ("http://127.0.0.1:9/c", True),
        ("http://a.vendor.invalid/c", False),
        ("https://a.vendor.invalid:8443/c", False),
        ("https://notvendor.invalid/c", False),
        ("https://a.vendor.invalid.other.invalid/c", False),
        ("https://a.vendor.invalid@other.invalid/c", False),
        ("https://me@a.vendor.invalid/c", False),
        ("https://other.invalid\\.vendor.invalid/c", False),
        ("https://other.invalid/#.vendor.invalid", False),
        ("http://127.0.0.1:10/c", False),
        ("https://[bad", False),
        ("/control", False),
    ],
)
def test_which_control_urls_are_allowed(url, allowed):
    assert is_allowed(url, ["*.vendor.invalid", "127.0.0.1:9"]) is allowed


def test_vapis_last_report_adds_nothing_when_it_merges_messages_that_were_told_apart():
    parts = [
        ("bot", "Hello there."),
        ("bot", "How can I help?"),
        ("user", "A table for two, please."),
    ]
    merged = [vapi_said("bot", "Hello there. How can I help?"), vapi_said(*parts[2])]
    webhooks = [vapi_update([vapi_said(*part) for part in parts]), hosted.vapi_report(merged)]
    assert [text for _, text in turns_after("vapi", webhooks)] == [text for _, text in parts]


def test_vapis_openai_formatted_list_is_read_when_it_is_the_only_one():
    listed = [
        {"role": "user", "content": "Book it."},
        {"role": "assistant", "content": None, "tool_calls": [hosted.VAPI_TOOL_CALL]},
        {"role": "tool", "tool_call_id": "t1", "content": "Slot taken."},
    ]
    events = read("vapi", hosted.vapi("conversation-update", messagesOpenAIFormatted=listed))
    assert [each["type"] for each in events[2:]] == ["transcript", "tool_call", "tool_result"]
    assert events[-1]["result"] == "Slot taken."


def test_a_vapi_segment_comes_after_the_tool_result_in_its_own_artifact():
    segment = vapi_segment("assistant", "It is done.", 5)
    segment["message"]["artifact"] = {"messages": hosted.VAPI_MESSAGES[:4]}
    assert [each["type"] for each in read("vapi", segment)][-2:] == ["tool_result", "transcript"]
