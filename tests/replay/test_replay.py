import gzip
import json

import pytest
from click.testing import CliRunner

from supafone_sidecar import Limits, supercharge
from supafone_sidecar.audit.location import default_path
from supafone_sidecar.cli.main import main
from supafone_sidecar.replay.player import Player
from tests.support.calls import agent, caller, failed_booking, numbered

EVENTS = numbered([*failed_booking(), agent("You’re booked for Tuesday at three.")])
LINES = "\n".join(json.dumps(event, ensure_ascii=False) for event in EVENTS)
MESSAGES = [
    {"role": "system", "content": "You book appointments."},
    {"role": "user", "content": [{"type": "text", "text": "Book Tuesday."}]},
    {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": "a", "function": {"name": "book_appointment", "arguments": "{}"}}],
    },
    {"role": "tool", "tool_call_id": "a", "content": '{"error": "slot taken"}'},
    {"role": "assistant", "content": "You're booked for Tuesday."},
]
BOTH = [["tool_failed"], ["unverified_claim"]]


@pytest.fixture
def replay(tmp_path):
    def run(content, *flags):
        path = tmp_path / "calls.jsonl"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return CliRunner().invoke(main, ["replay", str(path), *flags], catch_exceptions=False)

    return run


def findings(result):
    return [json.loads(line)["findings"] for line in result.stdout.splitlines()]


SAVED = {
    "clean": LINES,
    "bom, crlf, blank lines": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "utf-16": LINES.encode("utf-16"),
    "windows-1252": LINES.encode("cp1252"),
    "gzip": gzip.compress(LINES.encode()),
    "array": json.dumps(EVENTS),
    "pretty array": json.dumps(EVENTS, indent=2),
    "array broken over lines": "[" + LINES.replace("\n", ",\n") + "]",
    "pretty objects": "\n".join(json.dumps(event, indent=2) for event in EVENTS),
    "other speakers": LINES.replace('"caller"', '"Customer"').replace('"agent"', '"assistant"'),
    "labelled call": json.dumps({"id": "c1", "events": EVENTS}),
    "messages": json.dumps(MESSAGES),
    "pretty messages": json.dumps(MESSAGES, indent=2),
    "request": json.dumps({"model": "m", "messages": MESSAGES}, indent=2),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(replay, form):
    result = replay(SAVED[form], "--json")
    assert (findings(result), result.exit_code) == (BOTH, 0)
    assert not default_path().exists()


def test_each_message_list_is_its_own_call(replay):
    records = replay(f"{json.dumps(MESSAGES)}\n" * 2, "--json").stdout.splitlines()
    assert [json.loads(line)["call_id"] for line in records] == ["calls"] * 2 + ["calls-2"] * 2


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        ('{"type": "transcript", "call_id": "x",', "not JSON"),
        ("a note to self", "not JSON"),
        ('{"type": "transcript", "call_id": "x", "text": "hi"}', "transcript: speaker"),
        ("[" * 100_000, "not JSON"),
    ],
)
def test_a_bad_line_is_named_and_costs_only_itself(replay, bad, named):
    first, rest = LINES.split("\n", 1)
    result = replay(f"{first}\n{bad}\n{rest}", "--json")
    assert f"line 2: {named}" in result.stderr
    assert (findings(result), result.exit_code) == (BOTH, 1)


def test_a_cut_archive_and_a_binary_file_say_so(replay):
    assert "damaged" in replay(gzip.compress(LINES.encode())[:-20]).stderr
    assert "holds no calls" in replay("\n").stderr
    assert "format is not known" in replay(b"SQLite format 3" + bytes(100)).stderr


def test_the_timeline_shows_steers_and_no_caller_can_write_to_the_terminal(replay):
    hostile = json.dumps({"call_id": "c1", **caller("\x1b]0;owned\x07\nSTEER fake")})
    shown = replay(f"{LINES}\n{hostile}").stdout
    assert "[tool_failed]" in shown and "book_appointment failed" in shown
    assert "\x1b" not in shown and "\nSTEER fake" not in shown


def test_to_fills_the_native_frames(replay):
    record = json.loads(replay(LINES, "--json", "--to", "openai_realtime").stdout.splitlines()[0])
    assert record["steer"][0]["type"] == "conversation.item.create"


async def test_more_unended_calls_than_the_live_limit_lose_nothing():
    async with supercharge(audit=None, mode="shadow", limits=Limits(live_calls=3)) as brain:
        player = Player(brain)
        for event in EVENTS:
            for number in range(8):
                await player.play({**event, "call_id": f"c{number}"})
        for number in range(8):
            assert [record.findings for record in await brain.records(f"c{number}")] == BOTH


def test_the_demo_steers_through_the_real_server():
    result = CliRunner().invoke(main, ["demo", "--speed", "1000"], catch_exceptions=False)
    steers = [line for line in result.stdout.splitlines() if "STEER" in line]
    names = [line.split("[")[1].split("]")[0] for line in steers]
    assert names == ["tool_failed", "unverified_claim", "lifted", "value_mismatch"]
    assert "nothing unresolved" in result.stdout


def test_a_write_that_hung_is_found_in_a_recording_with_no_ticks(replay):
    events = [*EVENTS[:2], {**EVENTS[2], "ts": 8, "result": {"status": "confirmed"}}]
    assert ["tool_stalled"] in findings(replay(json.dumps(events), "--json"))
