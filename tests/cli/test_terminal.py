"""The commands at a terminal, and in a pipe."""

import subprocess
import sys

from supafone_sidecar.cli.audit_text import print_calls


def test_the_demo_ends_quietly_when_its_reader_has_gone():
    command = [sys.executable, "-m", "supafone_sidecar", "demo", "--speed", "20"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as demo:
        assert demo.stdout.readline().startswith(b"Console: ")
        demo.stdout.readline()
        demo.stdout.close()
        assert demo.stderr.read() == b""


def test_listed_calls_line_up_whatever_the_length_of_their_ids(capsys):
    call = {"started_at": "2026-03-01", "seconds": 1, "steers": 1, "findings": {"loop": 1}}
    call |= {"unresolved": [], "ended": True, "clean": True, "needs_person": False}
    print_calls({**call, "call_id": call_id} for call_id in ("a", "b" * 36))
    header, *rows = capsys.readouterr().out.splitlines()
    assert [row.index("loop") for row in rows] == [header.index("FINDINGS")] * 2
