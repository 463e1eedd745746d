"""Examples from public data, which is not in the repository. `training/README.md` credits it."""

import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from supafone_sidecar.nlu import inputs
from supafone_sidecar.text.sentences import plain, sentences
from training.corpus import lines
from training.examples import NEEDS_BACKING, Example, Group, chance, key
from training.written import sentence, tool

_FINDINGS = ("emergency", "crisis", "opt_out", "human", "override", "machine", "language")
_INTENTS = {"contact_human_agent": "human", "change_language": "language"}
_UNCLEAR_INTENTS = ("contact_customer_service", "complaint", "newsletter_subscription")
# The share of each label's rows that is used. Time is short on two cores, and the rows are alike.
_SENTENCE_SHARES = {"done": 0.8, "status": 1.0, "promise": 1.0, "other": 0.15}
_CHEERFUL = {"admiration", "amusement", "approval", "curiosity", "excitement", "gratitude", "joy"}
_OTHER_TOOLS, _RESULTS_A_TOOL = 2, 3


def rows(folder: Path, name: str) -> Iterator[dict[str, Any]]:
    with gzip.open(folder / f"train-{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)


def business_of(call: dict[str, Any]) -> str:
    return "public:" + str(call["id"]).rpartition("-")[0]


def labelled_calls(folder: Path, files: list[Path]) -> Iterator[Group]:
    """Real sentences and turns, with the labels in `training/data/labels`."""
    labels = {line.fields[1]: line.tags for path in files for line in lines(path)}
    for call in rows(folder, "agent-calls"):
        uses, said = _tool_uses(call), []
        before = 0
        for event in call["events"]:
            before += event["type"] == "tool_result"
            if event.get("speaker") == "agent":
                for span in sentences(event["text"]):
                    if (tags := labels.pop(key(call["id"], span.text), None)) is not None:
                        said.append((span.text, tags, before))
            elif "text" in event and key(plain(event["text"])) in labels:
                tags = labels.pop(key(plain(event["text"])))
                turn = Example(inputs.speech(event["text"])).tag("caller", tags)
                yield Group(business_of(call), [turn])
        if said:
            yield _scene(business_of(call), said, uses)


def labelled_tools(folder: Path, files: list[Path]) -> Iterator[Group]:
    """Real tools, and a few results of each write. These back ends say "error" when they fail."""
    labels = {line.fields[1]: line.tags for path in files for line in lines(path)}
    results: Counter[str] = Counter()
    for call in rows(folder, "agent-calls"):
        for event in call["events"]:
            name = event.get("name", "") if event["type"] == "tool_result" else ""
            if not (tags := labels.get(key("tool", name))) or results[name] == _RESULTS_A_TOOL:
                continue
            if not results[name]:
                yield Group(business_of(call), [tool(inputs.tool(name, None), tags)])
            results[name] += 1
            said = inputs.result(name, event["result"])
            if "write" in tags and not re.search("error|reject|preview|false", said, re.I):
                yield Group(business_of(call), [Example(said).choose("outcome", ["succeeded"])])


def _tool_uses(call: dict[str, Any]) -> list[tuple[str, str]]:
    events = call["events"]
    arguments = {e["tool_call_id"]: e["arguments"] for e in events if e["type"] == "tool_call"}
    return [
        (e["name"], inputs.tool_use(e["name"], None, arguments.get(e["tool_call_id"]), e["result"]))
        for e in events
        if e["type"] == "tool_result"
    ]


def _scene(
    business: str, said: list[tuple[str, list[str], int]], uses: list[tuple[str, str]]
) -> Group:
    scene = Group(business)
    added: dict[int, int] = {}
    for text, tags, before in said:
        at = scene.add(sentence(text, tags))
        # The labeller saw no look-up's result, so could not tell which one shows a status.
        if (NEEDS_BACKING - {"status"}).isdisjoint(tags):
            continue
        backing = [int(tag) - 1 for tag in tags if tag.isdecimal() and int(tag) <= len(uses)][:2]
        nearest = range(before - 1, -1, -1) if "done" in tags else range(before, len(uses))
        # A second use of the same tool may well back it too, so it is no counter-example.
        names = {uses[number][0] for number in backing}
        others = {uses[n][0]: n for n in reversed(nearest[:6]) if uses[n][0] not in names}
        for number in backing + list(others.values())[-_OTHER_TOOLS:]:
            if number not in added:
                added[number] = scene.add(Example(uses[number][1]))
            scene.pairs.append((at, added[number], number in backing))
    return scene


def agent_sentences(folder: Path) -> Iterator[Group]:
    """Real sentences with coarser labels. Each is traced to its call, to know its business."""
    businesses = {
        span.text: business_of(call)
        for call in rows(folder, "agent-calls")
        for event in call["events"]
        if event.get("speaker") == "agent"
        for span in sentences(event["text"])
    }
    for row in rows(folder, "agent-sentences"):
        text, label = plain(row["text"]), row["label"]
        if text in businesses and chance(text) < _SENTENCE_SHARES.get(label, 0):
            # Its "promise" covers look-ups and conditional ones, so only says "not done".
            known = ["done", "status"] if label in ("done", "status") else ["done"]
            yield Group(businesses[text], [Example(inputs.speech(text)).tag("act", [label], known)])


def crowd_turns(folder: Path) -> Iterator[Group]:
    shares = {"NOTIFY_SUCCESS": 0.12, "NOTIFY_FAILURE": 0.06}
    for row in rows(folder, "agent-turns"):
        text, act = row["text"], next((act for act in shares if act in row["acts"]), "")
        is_clear = not act or len(row["acts"]) == 1 or act == "NOTIFY_FAILURE"
        if is_clear and len(text) < 130 and chance(text) < shares.get(act, 0.008):
            tags = ["done"] if act == "NOTIFY_SUCCESS" else []
            yield Group("public:crowd", [Example(inputs.speech(text)).tag("act", tags, ["done"])])


def crowd_facts(folder: Path) -> Iterator[Group]:
    """Prices, times and addresses. They often follow a claim, and are none themselves."""
    for row in rows(folder, "agent-turns"):
        if set(row["acts"]) <= {"INFORM", "OFFER", "INFORM_COUNT", "CONFIRM"}:
            for span in sentences(row["text"]):
                if len(span.text) < 70 and chance(span.text) < 0.012:
                    example = Example(inputs.speech(span.text)).tag("act", [], ["done"])
                    yield Group("public:crowd", [example])


def crowd_claims(folder: Path) -> Iterator[Group]:
    """Loosely worded claims, each backed by the write before it and by no search."""
    turns = [row for row in rows(folder, "agent-turns") if row["tool"]]
    claims: dict[str, list[str]] = defaultdict(list)
    for row in turns:
        if "NOTIFY_SUCCESS" in row["acts"] and not row["tool"].startswith(("Play", "Find")):
            claims[row["tool"]].append(row["text"])
    searches = sorted({row["tool"] for row in turns if "OFFER" in row["acts"]} - set(claims))
    yield from (
        Group("public:crowd", [tool(inputs.tool(name, None), ["read"])]) for name in searches
    )
    for name, texts in claims.items():
        chosen = sorted((text for text in set(texts) if len(text) < 110), key=key)[:60]
        for start in range(0, len(chosen), 6):
            search = searches[int(chance(chosen[start]) * len(searches))]
            group = Group("public:crowd")
            group.add(tool(inputs.tool_use(name, None, {}), ["write"]))
            group.add(tool(inputs.tool_use(search, None, {}), ["read"]))
            for text in chosen[start : start + 6]:
                at = group.add(Example(inputs.speech(text)).tag("act", ["done"], ["done"]))
                group.pairs += [(at, 0, True), (at, 1, False)]
            yield group


def caller_intents(folder: Path) -> Iterator[Group]:
    for row in rows(folder, "caller-intents"):
        text, label = row["text"], _INTENTS.get(row["intent"], "")
        if row["intent"] not in _UNCLEAR_INTENTS and chance(text) < (0.4 if label else 0.025):
            yield Group(
                "public:crowd", [Example(inputs.speech(text)).tag("caller", [label], _FINDINGS)]
            )


def small_talk(folder: Path) -> Iterator[Group]:
    """Callers say all sorts of things. Without these, any unfamiliar topic looks like a finding."""
    for row in rows(folder, "emotions"):
        if set(row["labels"]) <= _CHEERFUL and chance(row["text"]) < 0.07:
            turn = Example(inputs.speech(row["text"].replace("[NAME]", "Sam")))
            yield Group("public:crowd", [turn.tag("caller", [], [*_FINDINGS, "upset", "worried"])])
