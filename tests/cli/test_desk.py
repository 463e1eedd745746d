"""`desk check`, `chat`, `serve` and `notes`, and the example."""

import subprocess
import sys
from pathlib import Path

import httpx2
from click.testing import CliRunner

from supafone_sidecar.cli.main import main
from tests.support.needs import needs

EXAMPLE = Path(__file__).parents[2] / "examples" / "desk"
NEWSROOM = Path(__file__).parents[1] / "desk" / "newsroom.yaml"
CLINIC = [str(EXAMPLE / "team.yaml"), "--register", str(EXAMPLE / "clinic.py")]


def desk(*arguments, typed=None):
    return CliRunner().invoke(main, ["desk", *map(str, arguments)], input=typed)


def test_check_warns_of_tools_to_register_and_of_no_policy(tmp_path):
    result = desk("check", NEWSROOM)
    assert (result.exit_code, result.stdout.splitlines()) == (
        0,
        [
            "warning: there is no policy, so nothing is allowed",
            "warning: tools still to be registered: archive_search",
            "valid: 2 specialists, 0 flows",
        ],
    )
    assert list(tmp_path.iterdir()) == []


def test_check_says_what_a_policy_leaves_out_and_fails_on_a_bad_one(tmp_path):
    policy = tmp_path / "policy.yaml"
    policy.write_text("specialists: [reporter, writter]\nmodels: [local]")
    said = desk("check", NEWSROOM, "--policy", policy).stdout
    for part in ("did you mean 'writer'", "not in providers", "these tools: archive", "no model"):
        assert part in said
    policy.write_text("\nspecialist: []")
    result = desk("check", NEWSROOM, "--policy", policy)
    assert result.exit_code == 1
    assert "policy.yaml:2: specialist: unknown key" in result.stderr


def test_chat_holds_a_conversation():
    typed = "Book Friday\n\nyes\n/reload\nWhat is the price?\nA limerick\n/quit\nhello\n"
    assert desk("chat", *CLINIC, typed=typed).stdout.splitlines() == [
        "Shall I book Friday at 10 am?",
        "You're booked for Friday at 10 am.",
        "A cleaning costs $90, and most insurance plans cover it.",
        "Sorry, that is not something I can help with.",
    ]
    assert "ModuleNotFoundError" in desk("chat", CLINIC[0], "--register", "no_such").stderr


def test_notes_are_added_deprecated_and_listed(tmp_path):
    path = tmp_path / "team.yaml"
    path.write_text(NEWSROOM.read_text() + "keep_notes: true\n")
    desk("notes", path, "--add", "Sport goes to the writer")
    listed = desk("notes", path, "--deprecate", 1, "--why", "No sport").stdout
    assert listed == "1 (owner) Sport goes to the writer [deprecated: No sport]\n"
    assert "keep_notes" in desk("notes", NEWSROOM, "--add", "x").stderr


def test_without_the_extra_a_local_desk_works_and_serve_says_what_to_install():
    script = f"""
import sys
sys.modules["a2a"] = None
from supafone_sidecar.cli.main import main
main(["desk", "chat", *{CLINIC!r}], standalone_mode=False)
main(["desk", "serve", *{CLINIC!r}])
"""
    ran = subprocess.run(
        [sys.executable, "-c", script], input="The price?\n", capture_output=True, text=True
    )
    assert "$90" in ran.stdout
    assert 'needs the desk extra: pip install "supafone-sidecar[desk]"' in ran.stderr


def test_serve_listens_on_loopback_behind_a_token():
    needs("a2a")
    command = [sys.executable, "-m", "supafone_sidecar", "desk", "serve", *CLINIC, "--port", "0"]
    message = {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "The price?"}]}
    body = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, token = (process.stdout.readline().split()[-1] for _ in range(2))
            assert url.startswith("http://127.0.0.1:")
            with httpx2.Client(trust_env=False, timeout=60, headers={"A2A-Version": "1.0"}) as http:
                assert http.post(url, json=body).status_code == 401
                headers = {"Authorization": f"Bearer {token}"}
                assert "$90" in http.post(url, json=body, headers=headers).text
        finally:
            process.kill()


def test_the_example_runs_a_whole_call_with_no_key():
    ran = subprocess.run(
        [sys.executable, EXAMPLE / "whole_call.py"], capture_output=True, text=True, check=True
    )
    assert [line.strip() for line in ran.stdout.splitlines()[1:]] == [
        'ledger: "You\'re booked for Tuesday at 3 pm." is unverified',
        "desk: question, confirmed []",
        "agent: Shall I book Tuesday at 3 pm?",
        "caller: Yes, please.",
        "desk: answer, confirmed ['book_appointment']",
        'ledger: "You\'re booked for Tuesday at 3 pm." is confirmed',
        "agent: You're booked for Tuesday at 3 pm.",
        "report: clean",
    ]
