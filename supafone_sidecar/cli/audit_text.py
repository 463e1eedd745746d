"""How `audit` prints calls for a person to read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice
from typing import Any

import click
import orjson

from supafone_sidecar.audit.board import Summary
from supafone_sidecar.audit.history import History
from supafone_sidecar.live.history.timeline import Note, Timeline
from supafone_sidecar.live.history.what_if import Change, WhatIf
from supafone_sidecar.schema import events
from supafone_sidecar.schema.directive import Candidate, Directive
from supafone_sidecar.schema.record import Record
from supafone_sidecar.schema.setup import Setup

_JSON_CHARS = 200
_INDENT = " " * 19
_CALL_ROW = "{:<16}  {:>6}  {:<18}  {:>6}  {}  {}"
# The list streams, so its id column is as wide as the first rows need.
_ROWS_MEASURED = 200


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def print_calls(calls: Iterable[Summary]) -> None:
    calls = iter(calls)
    first = list(islice(calls, _ROWS_MEASURED))
    if not first:
        click.echo("No calls match.", err=True)
        return
    width = max(len("CALL"), *(len(call["call_id"]) for call in first))
    _say(
        _CALL_ROW.format("STARTED", "LENGTH", "STANDING", "STEERS", "CALL".ljust(width), "FINDINGS")
    )
    for call in chain(first, calls):
        when, findings = (_local(call), _clock(call["seconds"])), ", ".join(call["findings"])
        call_id = call["call_id"].ljust(width)
        _say(_CALL_ROW.format(*when, _standing(call), call["steers"], call_id, findings))


def print_call(
    call: Summary,
    setup: Setup,
    history: History,
    records: list[Record],
) -> None:
    _say(f"{call['call_id']}  {_local(call)}  {_standing(call)}", bold=True)
    how = f"scenario {setup.scenario.name}, runtime {setup.runtime}, mode {setup.mode}"
    _say(f"{how}, contract {setup.contract.hash}")
    click.echo()
    raised: dict[str | None, list[Record]] = defaultdict(list)
    for record in records:
        raised[record.trigger].append(record)
    cited = {event_id for record in records for event_id in record.evidence}
    for event, note in Timeline(call["call_id"], setup).notes(history.steps()):
        who, what = _describe(event, note)
        if what or event.id in cited:
            _say(
                f"{_clock(note['t']):>6}  {who:<9}  {what}"
                + f"  [{event.id}]" * (event.id in cited)
            )
        for record in raised.pop(event.id, ()):
            _print_record(record)
    for record in (record for rest in raised.values() for record in rest):
        _print_record(record)
    click.echo()
    if call.get("summary"):
        _say(call["summary"])
    for item in call["unresolved"]:
        _say(f"Unresolved: {item['finding']} ({item['record_id']})", fg="red")
    if not call["unresolved"]:
        _say("Nothing is unresolved" + ("." if call["ended"] else " so far."))


def print_what_if(result: WhatIf) -> None:
    if result.changes or not result.reproduced:
        _say(result.call_id, bold=True)
    if result.missing_reflexes:
        _say(
            f"  Not reproduced: it used the reflex {', '.join(result.missing_reflexes)}, which is"
            " not loaded. Pass --reflex MODULE:CLASS.",
            fg="yellow",
        )
    elif not result.reproduced:
        _say(
            "  Not reproduced: it ran with other reflexes than these, the application's own"
            " (pass --reflex MODULE:CLASS) or another release's.",
            fg="yellow",
        )
    for change in result.changes:
        _print_change(change)
    if result.untransformed and result.changes:
        _say(f"  The transform never saw {result.untransformed} of these; taken as unchanged.")


@dataclass(slots=True)
class WhatIfTotals:
    calls: int = 0
    decisions: int = 0
    changes: int = 0
    steers_before: int = 0
    steers_after: int = 0
    not_reproduced: int = 0

    def add(self, result: WhatIf) -> None:
        self.calls += 1
        self.decisions += result.decisions
        self.changes += len(result.changes)
        self.steers_before += result.steers_before
        self.steers_after += result.steers_after
        self.not_reproduced += not result.reproduced

    def summary(self, has_contract: bool) -> str:
        text = f"{counted(self.calls, 'call')}, {counted(self.decisions, 'decision')}: "
        if has_contract or self.not_reproduced:
            steers = f"steers {self.steers_before:,} -> {self.steers_after:,}"
            text += f"{self.changes:,} would change; {steers}."
        else:
            text += "all reproduced exactly." if self.calls else "nothing to replay."
        if self.not_reproduced:
            text += f" {counted(self.not_reproduced, 'call')} could not be reproduced."
        return text


def _print_record(record: Record) -> None:
    is_steer = record.outcome == "accepted"
    _say(
        f"{_INDENT}{_verdict(record)}: {_about(record)}  {record.id}",
        fg="cyan" if is_steer else None,
    )
    lines = list(_packet(record.directive or record.candidate))
    lines += [f"why: {record.detail}"] if record.detail else []
    lines += [f"enforced: {change}" for change in record.changes]
    lines.append("evidence: " + ", ".join(record.evidence))
    if is_steer:
        lines.append(f"delivery: {record.delivery}; effect: {record.effect}")
    for line in lines:
        _say(f"{_INDENT}  {line}", dim=not is_steer)


def _print_change(change: Change) -> None:
    before, after = _verdict(change.before), _verdict(change.after)
    if change.before and change.after and before == after:
        after = "other words" if change.after.directive else "another alert"
    _say(f"  {_clock(change.record.ts):>6}  {_about(change.record)}: {before} -> {after}")
    old, new = (list(_packet(r.directive)) if r else [] for r in (change.before, change.after))
    for sign, colour, lines, others in (("-", "red", old, new), ("+", "green", new, old)):
        for line in (line for line in lines if line not in others):
            _say(f"            {sign} {line}", fg=colour)


def _verdict(record: Record | None) -> str:
    if record is None:
        return "not proposed"
    return f"suppressed ({record.reason})" if record.reason else "steer"


def _about(record: Record) -> str:
    return ", ".join(record.findings) or (
        "lifting a prohibition" if record.lifts else record.source
    )


def _packet(packet: Directive | Candidate | None) -> Iterator[str]:
    if packet is not None:
        yield from filter(None, (packet.empathy_directive, packet.tactical_directive))
        yield from (f"fact: {fact}" for fact in packet.surface_facts)
        yield from (f"rule: {rule}" for rule in packet.guardrails)


def _describe(event: events.Event, note: Note) -> tuple[str, str]:
    """Who and what. Nothing, for the events that only matter when a record cites them."""
    match event:
        case events.Transcript():
            return event.speaker, event.text if event.final else ""
        case events.ToolCall():
            return "tool", f"{event.name} {_brief(event.arguments)}"
        case events.ToolResult():
            return "result", f"{event.name or 'tool'} {note.get('state')} {_brief(event.result)}"
        case events.Stage():
            return "stage", event.stage
        case events.Whisper():
            return "whisper", f"{event.author or event.source}: {event.text}"
        case events.Steering():
            return "steering", "paused" if event.paused else "resumed"
        case events.SpeechHeld():
            return "held", f"{event.text} -> {event.replacement}"
        case events.Refusal():
            return "refused", f"{event.subject}: {event.cause}"
        case events.DeskActivity():
            return "desk", f"{event.specialist or ''} {event.kind}: {event.text}".strip()
        case events.CallEnd():
            return "end", event.reason or "the call ended"
    return event.type, ""


def _standing(call: Summary) -> str:
    if call["needs_person"]:
        return "needs person" if call["clean"] else "unresolved, person"
    if not call["ended"]:
        return "live"
    return "clean" if call["clean"] else "unresolved"


def _brief(value: Any) -> str:
    text = orjson.dumps(value).decode()
    return text if len(text) <= _JSON_CHARS else text[:_JSON_CHARS] + "…"


def _local(call: Summary) -> str:
    return f"{datetime.fromisoformat(call['started_at']).astimezone():%Y-%m-%d %H:%M}"


def _clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def _say(line: str, **style: Any) -> None:
    """One line. A caller's escape codes and line breaks are shown, not obeyed."""
    shown = (
        c if c.isprintable() else c.encode("unicode_escape").decode() for c in line.rstrip(" ")
    )
    click.secho("".join(shown), **style)
