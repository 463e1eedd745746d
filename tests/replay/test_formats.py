"""One call, as each kind of system and person would have saved it."""

import io
import json

import pytest
from click.testing import CliRunner

from supafone_sidecar.cli.main import main
from supafone_sidecar.core.clock import CallClock
from supafone_sidecar.replay.recording import Recording
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.parse import parse_event
from tests.adapters.wire import hosted

ASK, SAY = "Book Tuesday at 3:30, please.", "Done. Total: $40."
TURNS = [("caller", ASK), ("agent", SAY)]
LISTED = [{"speaker": who, "text": said} for who, said in TURNS]
CHAT = [{"role": "user", "content": ASK}, {"role": "assistant", "content": SAY}]

UNTIMED = {
    "lines": f"Caller: {ASK}\nAgent: {SAY}\n",
    "a title": f"Call with Acme\nDate: 3 March\nCaller ID: 555\n---\n\nCUSTOMER: {ASK}\nAI: {SAY}",
    "wrapped lines": "User: Book Tuesday\nat 3:30, please.\nBot:\nDone.\nTotal: $40.\n",
    "markdown": f"# Call\n\n**Customer:** {ASK}\n\n- **Agent (Maya)**: {SAY}\n",
    "a caller's name": f"Jo Smith: {ASK}\nAgent: {SAY}\nJo Smith:\n",
    "a coloured log": f"\x1b[1mCaller:\x1b[0m {ASK}\nＡｇｅｎｔ: {SAY}",
    "no times in the column": f"start;who;text\nNaN;caller;{ASK}\n;agent;{SAY}",
    "brackets": f"[Caller] {ASK}\n[Virtual Agent] {SAY}\n",
    "csv": f'Speaker,Text\ncaller,"{ASK}"\nagent,{SAY}\n',
    "csv with no quotes": f"role,message\nuser,{ASK}\nassistant,{SAY}\n",
    "csv with no header": f'caller,"{ASK}"\nagent,{SAY}\n',
    "a call a row": f'Call ID,Transcript\nfile,"User: {ASK}\nAgent: {SAY}"\n',
    "turns": json.dumps(LISTED),
    "a turn a line": "\n".join(map(json.dumps, LISTED)),
    "other names": json.dumps([{"From": who, "Utterance": said} for who, said in TURNS]),
    "pairs": json.dumps(TURNS),
    "strings": json.dumps([f"{who}: {said}" for who, said in TURNS]),
    "wrapped turns": json.dumps({"ok": True, "data": {"transcript": LISTED}}),
    "wrapped text": json.dumps({"transcript": f"User: {ASK}\nAI: {SAY}"}),
    "messages": json.dumps({"messages": CHAT}),
}
TIMED = {
    "leading": f"[00:04] Caller: {ASK}\n[00:09] Agent: {SAY}",
    "after the name": f"Caller (0:04): {ASK}\nAgent [00:00:09]: {SAY}",
    "above the text": f"Caller  0:04\n{ASK}\n\nAgent  0:09\n{SAY}",
    "a span": f"00:04 - 00:08 Caller: {ASK}\n00:09 - 00:12 Agent: {SAY}",
    "seconds": f"[4.0] Caller: {ASK}\n[9s] Agent: {SAY}",
    "across midnight": f"[11:59:58 PM] Caller: {ASK}\n[12:00:03 AM] Agent: {SAY}",
    "dates": f"2026-03-01 10:00:04 Caller: {ASK}\n2026-03-01 10:00:09 Agent: {SAY}",
    "semicolons": f"Export\n\nStart (s);Who;Text\n4,5;caller;{ASK}\n;;\n9,5;agent;{SAY}\n",
    "tabs": f"text\tspeaker\tstartMs\n{ASK}\tcaller\t4000\n{SAY}\tagent\t9000\n",
    "local dates": f"time|role|text\n3/4/26 1:00:04 pm|user|{ASK}\n3/4/26 1:00:09 pm|bot|{SAY}\n",
    "srt": "1\n00:00:04,000 --> 00:00:06,000\nCaller: Book Tuesday\n\n"
    "2\n00:00:06,000 --> 00:00:08,000\nCaller: <i>at 3:30,</i>\nplease.\n\n"
    f"3\n00:00:09,000 --> 00:00:11,000\nAgent: {SAY}\n",
    "webvtt": f"WEBVTT\n\nNOTE Agent: x\n\na\n00:04.000 --> 00:08.000 line:0\n<v Caller>{ASK}\n\n"
    f"00:09.000 --> 00:11.000\n<v.loud Agent>{SAY}</v>\n",
    "milliseconds": json.dumps([{**LISTED[0], "start": 4000}, {**LISTED[1], "start": 9000}]),
}


def read(text, **options):
    found = Recording(io.BufferedReader(io.BytesIO(text.encode())), "file", **options)
    return [e if isinstance(e, EventError) else parse_event(e) for _, e in found]


def turns(events):
    return [(event.speaker, event.text) for event in events if event.type == "transcript"]


def tools(events):
    return [(event.type, event.name) for event in events if event.type.startswith("tool_")]


@pytest.mark.parametrize("form", UNTIMED | TIMED)
def test_every_form_gives_the_same_turns_and_claims_no_sight_of_tools(form):
    events = read((UNTIMED | TIMED)[form])
    assert turns(events) == TURNS
    assert {event.call_id for event in events} == {"file"}
    assert (events[0].sees_tools, events[-1].type) == (False, "call_end")


@pytest.mark.parametrize("form", TIMED)
def test_times_are_kept(form):
    clock = CallClock()
    asked, said = (clock.seconds(e.ts, 0) for e in read(TIMED[form]) if e.type == "transcript")
    assert said - asked == 5


def test_declared_tools_are_seen_even_if_none_ran():
    start, *_ = read(json.dumps({"tools": [{"name": "book"}], "messages": CHAT}))
    assert start.sees_tools and start.tools[0].name == "book"


def test_speakers_with_no_role_are_never_guessed():
    text = f"Speaker 1: {ASK}\nSpeaker 2: {SAY}\n" * 2
    (error,) = read(text)
    assert "'speaker 1' or 'speaker 2'" in str(error) and "--agent" in str(error)
    assert turns(read(text, agents=["Speaker 2"])) == TURNS * 2


def test_a_third_person_is_neither_caller_nor_agent():
    assert turns(read(TIMED["leading"] + "\n[00:20] Nurse: Is this an emergency?")) == TURNS


def test_a_file_holds_many_calls_each_with_its_metadata():
    table = "call_id,version,speaker,text\na,v1,user,Hi\nb,v2,user,Yo\na,v1,bot,Hello\nb,v2,bot,Hey"
    text = "Call ID: a\nVersion: v1\nUser: Hi\nBot: Hello\n\nCall ID: b\nVersion: v2\nUser: Yo\n"
    for events in map(read, (table, text)):
        starts = {e.call_id: e.metadata for e in events if e.type == "call_start"}
        assert starts == {"a": {"version": "v1"}, "b": {"version": "v2"}}
        assert turns(e for e in events if e.call_id == "a") == [
            ("caller", "Hi"),
            ("agent", "Hello"),
        ]


def test_livekits_own_history_and_session_report():
    llm = pytest.importorskip("livekit.agents.llm")
    history = llm.ChatContext()
    history.add_message(role="user", content=ASK, created_at=1.8e9)
    history.insert(
        [
            llm.AgentConfigUpdate(instructions="You book.", created_at=1.8e9 - 1),
            llm.FunctionCall(call_id="t", name="book", arguments="{}", created_at=1.8e9 + 1),
            llm.FunctionCallOutput(call_id="t", output="no", is_error=True, created_at=1.8e9 + 3),
        ]
    )
    history.add_message(role="assistant", content=SAY, created_at=1.8e9 + 5)
    saved = history.to_dict(exclude_timestamp=False)
    report = {"job_id": "AJ_1", "events": [{"type": "close"}], "chat_history": saved}
    for value, call_id in ((saved, "file"), (report, "AJ_1")):
        events = read(json.dumps(value, indent=2))
        assert turns(events) == TURNS and {event.call_id for event in events} == {call_id}
        assert events[0].sees_tools and events[1].instructions == "You book."
        assert [(e.ok, e.ts) for e in events if e.type == "tool_result"] == [(False, 1.8e9 + 3)]


def test_pipecats_context_where_a_result_comes_later_or_never():
    later = pytest.importorskip("pipecat.processors.aggregators.async_tool_messages")
    calls = [{"id": name, "function": {"name": name, "arguments": "{}"}} for name in "ab"]
    context = [
        CHAT[0],
        {"role": "assistant", "tool_calls": calls},
        {"role": "tool", "tool_call_id": "a", "content": "IN_PROGRESS"},
        later.build_started_message("b"),
        later.build_final_result_message("b", "booked"),
    ]
    results = [e for e in read(json.dumps(context)) if e.type == "tool_result"]
    assert [(each.name, each.result) for each in results] == [("b", "booked")]


@pytest.mark.parametrize("runtime", hosted.EXPORTS)
def test_a_vendors_call_reads_the_same_inside_a_wrapper(runtime):
    export, tag = hosted.EXPORTS[runtime], {"prompt_version": "v2"}
    bare = read(json.dumps(export))
    for wrapper in ({"body": export}, {"result": {"calls": [export]}}):
        events = read(json.dumps({**wrapper, "metadata": tag}))
        assert (turns(events), tools(events)) == (turns(bare), tools(bare))
        assert events[0].metadata["prompt_version"] == "v2"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Dear team,\nlunch is at noon.\n", "SRT; WebVTT"),
        ('{"a": 1}\n{"a": 2}\n', "SRT; WebVTT"),
        ("name,age\nJo,3\n", "SRT; WebVTT"),
        ("[]", "no calls"),
        ("speaker,text\n", "no calls"),
        ("1\n00:00:04,000 --> 00:00:06,000\nHello.\n", "names its speaker"),
    ],
)
def test_a_file_with_no_call_gets_one_message(text, cause):
    (error,) = read(text)
    assert cause in str(error)


def test_one_bad_file_does_not_stop_a_folder(tmp_path):
    for name, text in {"a.txt": "notes", ".DS_Store": "\0", "b.csv": UNTIMED["csv"]}.items():
        (tmp_path / name).write_text(text)
    result = CliRunner().invoke(main, ["replay", str(tmp_path)])
    assert result.exit_code == 1 and "calls: 1" in result.stderr and "errors: 1" in result.stderr
