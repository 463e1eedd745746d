"""A call as coloured lines in a terminal."""

import click
import orjson

from supafone_sidecar.core.decisions import Step
from supafone_sidecar.core.render import HEADER, render
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.record import CallReport, Record
from supafone_sidecar.text.cut import one_line, shortened

_TOOL_COLOURS = {"succeeded": "green", "failed": "red"}
_VALUE_CHARS = 160


class Timeline:
    """A watcher. Everything printed goes through `one_line`, so no text can steer the terminal."""

    def __init__(self, shows_records: bool = True) -> None:
        self._shows_records = shows_records
        self._call_id: str | None = None

    def __call__(self, call: LiveCall, event: Event, step: Step) -> None:
        lines = [self._event(call, event)] if event.type != "call_end" else []
        lines += [record_line(record) for record in step.records if self._shows_records]
        if event.type == "call_end":
            lines.append(_ending(call.core.report()))
        if not any(lines):
            return
        if call.call_id != self._call_id:
            self._call_id = call.call_id
            click.secho(f"\nCall {one_line(call.call_id)}", bold=True)
        click.echo("\n".join(filter(None, lines)))

    def _event(self, call: LiveCall, event: Event) -> str:
        state = call.core.state
        if event.type == "transcript" and event.final:
            colour = "cyan" if event.speaker == "caller" else "blue"
            return line(state.event_ts, event.speaker, event.text, colour)
        if event.type == "tool_call":
            return line(
                state.event_ts, "tool", f"{event.name} {_short(event.arguments)}", "magenta"
            )
        if event.type == "tool_result" and state.tool:
            text = f"{state.tool.name} {state.tool.state}: {_short(event.result)}"
            return line(
                state.event_ts, "result", text, _TOOL_COLOURS.get(state.tool.state, "yellow")
            )
        if event.type == "stage":
            return line(state.event_ts, "stage", event.stage, "magenta")
        if event.type == "interruption":
            return line(state.event_ts, "cut in", "the caller interrupts", "magenta")
        return ""


def line(seconds: float, label: str, text: str, colour: str, bold: bool = False) -> str:
    clock = click.style(f"{int(seconds // 60):>3}:{seconds % 60:04.1f}", dim=True)
    said = click.style(one_line(text), fg=colour) if bold else one_line(text)
    return f"{clock} {click.style(f'{label:<6}', fg=colour, bold=bold)} {said}"


def steer_line(seconds: float, about: str, note: str) -> str:
    return line(seconds, "STEER", f"[{about}] {note.removeprefix(HEADER)}", "yellow", bold=True)


def record_line(record: Record) -> str:
    about = ", ".join(record.findings) or ("lifted" if record.lifts else record.source)
    about += f" ({record.rule})" if record.rule else ""
    if record.directive:
        return steer_line(record.ts, about, render(record.directive))
    return line(record.ts, "quiet", f"[{about}] {record.reason}: {record.detail}", "bright_black")


def _ending(report: CallReport) -> str:
    if report.clean:
        return line(report.seconds, "end", "nothing unresolved", "green")
    names = ", ".join(dict.fromkeys(each.finding for each in report.unresolved))
    return line(report.seconds, "end", f"unresolved: {names}", "red")


def _short(value: object) -> str:
    text = value if isinstance(value, str) else orjson.dumps(value).decode()
    return shortened(text, _VALUE_CHARS)
