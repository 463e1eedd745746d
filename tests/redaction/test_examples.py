"""Whole exchanges, from `examples.txt`: what must not be stored, and what must."""

import re
from pathlib import Path

import pytest

from supafone_sidecar.redaction.redactor import Redactor
from supafone_sidecar.schema.parse import parse_event
from tests.support.calls import agent, caller, tool_result

LINES = Path(__file__).with_name("examples.txt").read_text("utf-8").splitlines()
EVENTS = {"a": agent, "c": caller, "t": lambda text: tool_result("look_up", text)}
PIECE = re.compile(r"[^\W_]{3,}")
MARK = re.compile(r"\[[\w ]+\]")


def stored(redactor, speaker, text):
    event = parse_event({"call_id": "c1", **EVENTS[speaker](text)})
    redactor.mask(event)
    return event.result if speaker == "t" else event.text


@pytest.mark.parametrize("line", [line for line in LINES if line and line[0] != "#"])
def test_secrets_are_hidden_and_other_figures_kept(line):
    redactor = Redactor()
    for turn in line.replace("\\n", "\n").split(" | "):
        text = stored(redactor, turn[0], re.sub("[«»‹›]", "", turn[3:]))
        rest, bare = re.sub("«.*?»", " ", turn), MARK.sub(" ", text)
        for secret in re.findall("«(.*?)»", turn):
            pieces = [secret, *(piece for piece in PIECE.findall(secret) if piece not in rest)]
            assert not any(piece in bare for piece in pieces), text
        assert all(kept in text for kept in re.findall("‹(.*?)›", turn)), text
