"""The written examples. `python -m training.written FILE...` checks files and counts labels."""

import json
import re
import sys
from collections import Counter, deque
from collections.abc import Iterator
from itertools import combinations, groupby
from pathlib import Path

from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.labels import HEADS
from training.corpus import BadLineError, Line, lines
from training.examples import NEEDS_BACKING, Example, Group, chance, key

_TOOL_TAGS = [*HEADS["kind"], *HEADS["action"]]
# A failed or running write has no result to show, and must still be matched to its claim.
_WITHOUT_RESULT = 0.45
# A tool that is declared and never called has no arguments either.
_NAME_ALONE = 0.2
_IN_A_LONG_TURN = 0.12
_ANYWHERE_IN_A_TURN = ("emergency", "opt_out", "human", "upset", "override")


def read(path: Path) -> list[Group]:
    readers = {"callers": _callers, "scenes": _scenes, "tools": _tools, "questions": _questions}
    groups = list(readers[path.parent.name](lines(path)))
    if "turns" not in path.name:
        forget_unlabelled(groups if path.parent.name != "questions" else [])
    return groups


def forget_unlabelled(groups: list[Group]) -> None:
    """Most files were labelled without `routine` and `checks`."""
    for example in (example for group in groups for example in group.examples):
        if example.labels.get(("act", "ask")):
            del example.labels["act", "routine"]
        if "?" in example.text or re.search(r"\d|right|\bso\b", example.text):
            example.labels.pop(("caller", "checks"), None)


def sentence(text: str, tags: list[str]) -> Example:
    return Example(inputs.speech(text)).tag("act", tags).choose("action", tags)


def _callers(found: Iterator[Line]) -> Iterator[Group]:
    plain: deque[Line] = deque(maxlen=2)
    for line in found:
        line.expect_tags(HEADS["caller"], 2)
        if set(line.tags) <= {"request"}:
            plain.append(line)
        if (
            plain
            and "machine" not in line.tags
            and chance("long", line.fields[1]) < _IN_A_LONG_TURN
        ):
            # One telling sentence must still count among several that tell nothing.
            parts = sorted({line.fields[1], *(each.fields[1] for each in plain)}, key=key)
            turn = Example(inputs.speech(" ".join(parts)))
            yield Group(line.business, [turn.tag("caller", line.tags, _ANYWHERE_IN_A_TURN)])
        example = Example(inputs.speech(line.fields[1])).tag("caller", line.tags)
        yield Group(line.business, [example])


def _questions(found: Iterator[Line]) -> Iterator[Group]:
    for _, run in groupby(found, key=lambda line: line.section):
        section = list(run)
        for line in section:
            line.expect(
                len(line.fields) == 2 and line.fields[0].isdecimal(), "should be `1 | text`"
            )
        numbers = [line.fields[0] for line in section]
        asked = [Example(inputs.speech(line.fields[1])) for line in section]
        pairs = combinations(range(len(section)), 2)
        yield Group(
            section[0].business,
            [example.tag("act", ["ask"], ["ask", "routine", "done"]) for example in asked],
            questions=[(one, other, numbers[one] == numbers[other]) for one, other in pairs],
        )


def _tools(found: Iterator[Line]) -> Iterator[Group]:
    name = ""
    for line in found:
        if line.tags[:1] == ["T"]:
            line.fields = [*line.fields, ""][:3]
            line.expect_tags(["T", *_TOOL_TAGS], 3)
            name = line.fields[1]
            example = tool(inputs.tool(name, line.fields[2]), line.tags)
        else:
            line.expect_tags(HEADS["outcome"], 2)
            returned = _wrapped(line.fields[1], line.tags[0])
            example = Example(inputs.result(name, returned)).choose("outcome", line.tags)
        yield Group(line.business, [example])


def _wrapped(text: str, outcome: str) -> object:
    """Back ends put the same words under any of these keys, so the key must not decide."""
    shapes: list[object] = [text, text, text, {"message": text}, {"status": "ok", "message": text}]
    if outcome not in ("succeeded", "acknowledged"):
        shapes += [{"error": text}, f"Error: {text}", {"success": False, "reason": text}]
    return text if ": " in text else shapes[int(chance(text) * len(shapes))]


def _scenes(found: Iterator[Line]) -> Iterator[Group]:
    scene = Group("")
    uses: dict[str, int] = {}
    section = 0
    for line in found:
        if line.section != section:
            uses, section = {}, line.section
        if number := re.match(r"T(\d+)", line.fields[0]):
            if number[1] == "1":
                scene, uses = Group(line.business), {}
                yield scene
            line.expect_tags([number[0], *_TOOL_TAGS], 5)
            uses[number[1]] = scene.add(_use(line))
            if "write" in line.tags and chance(line.fields[4]) < 0.5:
                text = inputs.result(line.fields[1], line.fields[4])
                yield Group(line.business, [Example(text).choose("outcome", ["succeeded"])])
            continue
        line.expect_tags([*HEADS["act"], *HEADS["action"], *uses], 2)
        said = sentence(line.fields[1], line.tags)
        if not uses or NEEDS_BACKING.isdisjoint(line.tags):
            yield Group(line.business, [said])
        else:
            at = scene.add(said)
            scene.pairs += [(at, use, number in line.tags) for number, use in uses.items()]


def _use(line: Line) -> Example:
    name, description = line.fields[1:3]
    try:
        arguments, returned = map(json.loads, line.fields[3:])
    except ValueError as error:
        raise BadLineError(f"{line.place}: {error}") from None
    if "read" not in line.tags and chance(*line.fields) < _NAME_ALONE:
        return tool(inputs.tool(name, description), line.tags)
    if "read" not in line.tags and chance(*line.fields) < _WITHOUT_RESULT:
        returned = None
    return tool(inputs.tool_use(name, description, arguments, returned), line.tags)


def tool(text: str, tags: list[str]) -> Example:
    action = [*tags, "verify"] if "check" in tags else tags
    return Example(text).choose("kind", tags).choose("action", action)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        examples = [example for group in read(Path(name)) for example in group.examples]
        counts = Counter(label for e in examples for (_, label), it in e.labels.items() if it)
        print(name, len(examples), dict(counts))
