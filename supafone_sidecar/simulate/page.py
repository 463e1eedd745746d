"""The report as one HTML page. It runs no script and makes no request."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files

from supafone_sidecar.simulate import plots
from supafone_sidecar.simulate.played import ARMS, Compared, Played
from supafone_sidecar.simulate.summary import MEASURES, is_harmed, tally
from supafone_sidecar.simulate.tables import Table, heading, tables

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Supafone Sidecar: simulate</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>{style}</style></head><body>
<h1>The same agent, with and without the supervisor</h1>
<p>{about}</p>
<p class="note"><b>off</b>: the agent alone. <b>steer</b>: it gets the supervisor's notes.
<b>hold</b>: its sentences are also checked before they are spoken. These are scripted calls in
text, with no speech recognition, synthesis or latency.</p>
{body}
</body></html>
"""
_WHO = {
    "caller": "caller",
    "scripted": "agent (scripted)",
    "agent": "agent",
    "held": "before the hold",
    "tool": "tool",
    "steer": "steer",
}
# Control codes and direction overrides would hide or reorder the words beside them.
_UNSEEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_GROUPS = (
    "Made worse",
    "Still wrong",
    "Put right by the hold",
    "Put right by the steer",
    "Went well in every arm",
)


def html(calls: Sequence[Compared], planned: int, about: str) -> str:
    outcomes, *others = tables(calls)
    body = [*_table(outcomes), *_plots(calls)]
    body += [part for table in others for part in _table(table)]
    return _PAGE.format(
        style=files(__package__).joinpath("page.css").read_text("utf-8"),
        about=escape(f"{about} {heading(calls, planned)}"),
        body="\n".join([*body, *_transcripts(calls)]),
    )


def _table(table: Table) -> Iterator[str]:
    yield f"<h2>{table.title}</h2><table><thead><tr><th></th>"
    yield "".join(f'<th scope="col">{arm}</th>' for arm in ARMS) + "</tr></thead><tbody>"
    for name, *cells in table.rows:
        yield f'<tr><th scope="row">{escape(name)}</th>'
        for figure, _, small in (escape(cell).partition("\n") for cell in cells):
            yield f"<td>{figure}<small>{small}</small></td>"
        yield "</tr>"
    yield f'</tbody></table><p class="note">{table.note}</p>'


def _plots(calls: Sequence[Compared]) -> Iterator[str]:
    rates, changes = [], []
    for measure in MEASURES:
        tallies = {arm: tally(calls, measure, arm) for arm in ARMS}
        if not tallies["off"].of:
            continue
        title = f"{measure.title} ({'more' if measure.is_good else 'fewer'} is better)"
        rates.append(plots.rates(title, {a: t.rate for a, t in tallies.items() if t.rate}))
        changes.append(plots.changes(title, {a: t.change for a, t in tallies.items() if t.change}))
    yield f'<h2>Share of calls, with 95% intervals</h2><div class="plots">{"".join(rates)}</div>'
    yield "<h2>Change from off in points, with paired 95% intervals</h2>"
    yield f'<div class="plots">{"".join(changes)}</div>'


def _transcripts(calls: Sequence[Compared]) -> Iterator[str]:
    for title in _GROUPS:
        group = [call for call in calls if _group(call) == title]
        if group:
            yield f"<h2>{title} ({len(group)})</h2>"
        for call in group:
            yield f"<details{' open' * (call is group[0])}><summary>{_text(call.name)}"
            yield "".join(_badge(arm, call.arms[arm]) for arm in ARMS)
            yield '</summary><div class="arms">'
            for arm in ARMS:
                yield f"<section><h3>{arm}</h3>{''.join(_lines(call.arms[arm]))}</section>"
            yield "</div></details>"


def _text(text: str) -> str:
    return escape(_UNSEEN.sub(lambda found: ascii(found.group())[1:-1], text))


def _group(call: Compared) -> str:
    off, steer, hold = (call.arms[arm].verdict.went_well for arm in ARMS)
    tests = (any(is_harmed(call, arm) for arm in ARMS), not hold, not steer, not off, True)
    return _GROUPS[tests.index(True)]


def _badge(arm: str, played: Played) -> str:
    verdict = played.verdict
    slips = ", ".join(dict.fromkeys(mark.slip.replace("_", " ") for mark in verdict.marks))
    words = slips or ("went well" if verdict.handled else "not handled")
    return f' <span class="{"good" if verdict.went_well else "bad"}">{arm}: {words}</span>'


def _lines(played: Played) -> Iterator[str]:
    for number, line in enumerate(played.lines):
        slips = [
            mark.slip.replace("_", " ") for mark in played.verdict.marks if mark.line == number
        ]
        label = " · ".join([_WHO[line.kind], *slips])
        yield f'<p class="{line.kind}{" slip" * bool(slips)}"><b>{label}</b>{_text(line.text)}</p>'
