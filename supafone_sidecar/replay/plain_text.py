"""`Speaker: text` transcripts, with or without times and a title, and subtitles."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import click

from supafone_sidecar.replay.messages import CALL_ID, field_name
from supafone_sidecar.replay.speakers import NOT_SPOKEN, Speakers
from supafone_sidecar.replay.times import TIME
from supafone_sidecar.replay.whole_call import WholeCall


def _stamp(name: str, opens: str = r"[\[(]?") -> str:
    seconds = r"(?<=[\[(])\d+(?:\.\d+)?(?=[\])])"
    return rf"{opens}(?P<{name}>{TIME}|{seconds})(?: ?(?:-+>?|–) ?(?:{TIME}))?[\])]?"


_BRACKET = r"[\[(]"
_LEAD = rf"[ >*#•_-]*+(?:\d+[.)] )?(?:{_stamp('before')}[ *–|-]*+)?"
_LABEL = r"[*_\[]*+(?P<label>[^\W\d][^:：\[\]*]{0,40}?)[*_\]]*+"
_AFTER = rf"[ ,–|@-]*+(?<![\w:]){_stamp('after')}[*_]*"
_COLON = r"(?:(?<!\d):|:(?!\d)|：)[*_]*"
_LINES = (
    re.compile(rf"{_LEAD}{_LABEL}{_AFTER}(?P<text>)$"),
    re.compile(
        rf"{_LEAD}{_LABEL}(?:{_AFTER})? ?{_COLON} ?(?:{_stamp('inside', _BRACKET)})?(?P<text>.*)"
    ),
    re.compile(rf"{_LEAD}\[(?P<label>[^\W\d][^\[\]]{{0,40}})\](?P<text>.*)"),
)
_ONLY_A_TIME = re.compile(_stamp("time"))
_NEXT_CALL = re.compile(r"\W*(?:call|conversation) ?#?\d+\W*", re.I)
_RULE = re.compile(r"[-=_*~ ]*")
_CUE = re.compile(rf"\s*(?:{TIME})\s*-->\s*(?:{TIME})(?:\s+\w+:\S+)*\s*")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s([^<>]+)>")
_MARKUP = re.compile(r"</?\w[^<>]{0,200}>|\{\\[^{}]{0,200}\}")
_MOST_WORDS, _LABEL_WITHIN = 4, 160
_SENTENCE_ENDS = tuple('.?!…"”।')


class Line(NamedTuple):
    number: int
    whole: str
    label: str = ""
    time: str | None = None
    text: str = ""


def labelled(number: int, line: str) -> Line:
    line = " ".join(click.unstyle(line).split())
    for pattern in _LINES:
        found = pattern.match(line[:_LABEL_WITHIN])
        if found and len(found["label"].split()) <= _MOST_WORDS:
            parts = found.groupdict()
            time = parts["before"] or parts.get("after") or parts.get("inside")
            return Line(
                number, line, found["label"].strip(), time, line[found.start("text") :].strip()
            )
    return Line(number, line)


def is_transcript(head: list[str], speakers: Speakers) -> bool:
    """Someone in it has a role, or two names take turns."""
    labels = Counter(line.label for text in head if (line := labelled(0, text)).label)
    return any(map(speakers.role, labels)) or sum(count > 1 for count in labels.values()) > 1


def is_subtitles(head: list[str]) -> bool:
    return any(_CUE.fullmatch(line) for line in head)


def transcript_calls(lines: Iterable[str], speakers: Speakers) -> Iterator[WholeCall]:
    """A heading such as `Call ID: 7` or `Call 2` begins another call."""
    taken: list[Line] = []
    has_turns, time = False, None
    for number, text in enumerate(lines, 1):
        if alone := _ONLY_A_TIME.fullmatch(text.strip()[:_LABEL_WITHIN]):
            time = alone["time"]
            continue
        line = labelled(number, text)
        is_heading = field_name(line.label) in CALL_ID or _NEXT_CALL.fullmatch(line.whole)
        if has_turns and is_heading:
            yield _call(taken, speakers)
            taken, has_turns = [], False
        has_turns = has_turns or bool(speakers.role(line.label))
        if not _RULE.fullmatch(line.whole):
            taken.append(line._replace(time=line.time or time))
            time = None
    yield _call(taken, speakers)


def subtitle_call(lines: Iterable[str], speakers: Speakers) -> WholeCall:
    """SRT or WebVTT. A sentence that runs over several cues is one turn."""
    taken: list[Line] = []
    label = ""
    for _, block in groupby(enumerate(lines, 1), lambda line: bool(line[1].strip())):
        time, cue = None, list(block)
        for position, (number, text) in enumerate(cue, 1):
            if _CUE.fullmatch(text):
                time = text.partition("-->")[0].strip()
            elif time and not (position < len(cue) and _CUE.fullmatch(cue[position][1])):
                said = html.unescape(_MARKUP.sub("", _VOICE.sub(r"\1: ", text)))
                line = labelled(number, said)._replace(time=time)
                goes_on = taken and not taken[-1].whole.endswith(_SENTENCE_ENDS)
                is_same = line.label == label and line.label
                taken.append(Line(number, line.text) if goes_on and is_same else line)
                label = line.label or label
    return _call(taken, speakers)


def _call(lines: list[Line], speakers: Speakers) -> WholeCall:
    speaking, call = _speaking(lines, speakers), WholeCall()
    for line in lines:
        if line.label in speaking:
            turn = {"speaker": line.label, "text": line.text, "ts": line.time}
            call.messages.append((line.number, turn))
        elif call.messages:
            turn = call.messages[-1][1]
            turn["text"] = f"{turn['text']} {line.whole}".strip()
        elif line.label:
            call.about[field_name(line.label)] = line.text
    # A tool's line in prose is not a record that can be judged.
    call.messages = [each for each in call.messages if each[1]["speaker"].lower() != "tool"]
    return call


def _speaking(lines: list[Line], speakers: Speakers) -> set[str]:
    """The labels that are people. Others head the file, or are part of a turn, as `Total:` is."""
    labels = [line.label for line in lines if line.label]
    roles = {label: role for label in set(labels) if (role := speakers.role(label))}
    repeated = {label for label, count in Counter(labels).items() if count > 1}
    begins = next((n for n, label in enumerate(labels) if label in roles), len(labels))
    timed = {line.label for line in lines if line.label and line.time and line.text}
    people = {*roles, *repeated, *timed, *(x for x in labels if x.lower() in NOT_SPOKEN)}
    if len(set(roles.values())) == 1 and not people - set(roles):
        people.update([label for label in labels[begins:] if label not in roles][:1])
    return people
