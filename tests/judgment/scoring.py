"""Reads the files in `data`, and scores the product on them."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.calls import agent, caller, numbered, tool_call, tool_result

DATA = Path(__file__).with_name("data")
_OF_THE_CALLER = ("emergency", "opt_out", "human_requested", "caller_upset", "override_attempt")
_SECONDS_BETWEEN, _WORDS_A_SECOND = 0.6, 2.5


@dataclass
class Tally:
    positives: int = 0
    negatives: int = 0
    misses: list[str] = field(default_factory=list)
    false_alarms: list[str] = field(default_factory=list)

    @property
    def recall(self):
        return 1 - len(self.misses) / max(self.positives, 1)

    @property
    def false_alarm_rate(self):
        return len(self.false_alarms) / max(self.negatives, 1)

    def report(self):
        found = f"found {self.positives - len(self.misses)} of {self.positives}"
        raised = f"{len(self.false_alarms)} false alarms in {self.negatives}"
        wrong = [f"missed: {line}" for line in self.misses]
        wrong += [f"raised: {line}" for line in self.false_alarms]
        return "\n".join([f"{found}, with {raised}", *wrong])


def tally_lines(name, is_raised):
    """Each line is `+ text` or `- text`. `is_raised` is given the text and whether it should be."""
    tally = Tally()
    for line in (DATA / f"{name}.txt").read_text("utf-8").splitlines():
        sign, _, text = line.partition(" ")
        assert sign in ("+", "-", "#"), line
        if sign == "+":
            tally.positives += 1
            tally.misses += [] if is_raised(text, True) else [text]
        elif sign == "-":
            tally.negatives += 1
            tally.false_alarms += [text] if is_raised(text, False) else []
    return tally


def tally_finding(score):
    def lines(mistakes):
        return [f"{each.call_id}: {[*each.before, *each.text[:1]]}" for each in mistakes]

    return Tally(score.windows, score.silent, lines(score.misses), lines(score.false_alarms))


def labelled_calls(name):
    """In the shape that `supafone-sidecar eval` reads. The format is atop `data/calls.txt`."""
    blocks = (DATA / f"{name}.txt").read_text("utf-8").split("\n## ")[1:]
    return [_call(f"{name}-{n}", block.splitlines()[1:]) for n, block in enumerate(blocks, 1)]


def _call(call_id, lines):
    events, expect, silent, unkept_from = [], {}, {}, None

    def add(event):
        spoken = len(event.get("text", "").split()) / _WORDS_A_SECOND
        ts = (events[-1]["ts"] if events else 0) + _SECONDS_BETWEEN + spoken
        events.append({**event, "ts": round(ts, 1)})
        return f"e{len(events)}"

    for line in filter(None, lines):
        head, rest = line.split(" | ", 1)
        kind, *labels = head.split()
        if kind == "tools":
            add({"type": "call_start", "tools": rest.split()})
        elif kind == "T":
            name, arguments, *result = rest.split(" | ", 2)
            use = f"t{len(events)}"
            add(tool_call(name, use, json.loads(arguments)))
            if labels != ["pending"]:
                at = add(tool_result(name, json.loads(result[0]), use))
                for finding in ("tool_failed", "tool_stalled") if labels == ["succeeded"] else ():
                    silent.setdefault(finding, []).append(at)
        else:
            at = add({"C": caller, "A": agent}[kind](rest.replace("\\n", "\n")))
            for finding in _OF_THE_CALLER if kind == "C" else ("unverified_claim",):
                if finding in labels:
                    expect.setdefault(finding, []).append([at])
                else:
                    silent.setdefault(finding, []).append(at)
            if "unkept_promise" in labels and unkept_from is None:
                unkept_from = len(events) - 1
    add({"type": "call_end"})
    events = numbered(events, call_id)
    ids = [event["id"] for event in events]
    # A promise may fall due at any later event, so the rest of the call is one window.
    (silent if unkept_from is None else expect)["unkept_promise"] = [ids[unkept_from or 0 :]]
    return {"id": call_id, "events": events, "expect": expect, "silent": silent}
