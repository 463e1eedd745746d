"""`review`: what the supervisor would have caught in recorded calls."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click
import orjson
from rich.console import Console

from supafone_sidecar.cli.options import (
    agent_option,
    format_option,
    recordings_argument,
    supervisor_options,
)
from supafone_sidecar.cli.private_files import check_place, write_private
from supafone_sidecar.cli.progress import progress_bar
from supafone_sidecar.live.supercharge import make_setup
from supafone_sidecar.replay.files import files_in
from supafone_sidecar.review.calls import Note, RecordedCall, calls_in, place_of
from supafone_sidecar.review.judging import Outcome, judged
from supafone_sidecar.review.page import measures, page, percent
from supafone_sidecar.review.totals import Totals
from supafone_sidecar.schema.errors import ConfigError, EventError
from supafone_sidecar.schema.settings import unknown
from supafone_sidecar.text.cut import one_line, printable

_DEFAULT_PAGE = Path("review.html")
# Starting a process takes about as long as judging this many calls.
_CALLS_FOR_A_PROCESS = 10
_MOST_PROCESSES, _MOST_KEYS, _ERRORS_SHOWN, _GROUPS_SHOWN = 8, 200, 20, 12


@click.command("review")
@recordings_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The page. Default: review.html, or with --json none.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one call report a line.")
@click.option("--by", metavar="KEY", help="Compare groups: a metadata key, `folder` or `file`.")
@format_option()
@agent_option
@supervisor_options
@click.option("--jobs", type=click.IntRange(1), help="Processes. Default: one a core, up to 8.")
def command(
    paths: tuple[str, ...],
    output: Path | None,
    as_json: bool,
    by: str | None,
    source: str | None,
    agents: tuple[str, ...],
    contract: Path | None,
    scenario: str | None,
    jobs: int | None,
    **settings: Any,
) -> None:
    """Judge files or folders of recorded calls, and write one page that opens offline.

    A bad file is reported and the rest go on; the exit status is then 1.
    """
    if "-" in paths:
        raise click.UsageError("Give files or folders. Only `replay` reads standard input.")
    output = output or (None if as_json else _DEFAULT_PAGE)
    if output:
        check_place(output, (".html", ".htm"))
    setup, files = make_setup(scenario, contract), list(files_in(paths))
    settings |= {"scenario": setup.scenario, "directive_contract": setup.contract}
    totals = Totals(by)
    with progress_bar() as progress:
        task = progress.add_task("Reading", total=None)
        # A pipe can be read only once.
        can_count = all(map(os.path.isfile, files))
        count = _count(calls_in(files, source, agents), by) if can_count else None
        progress.update(task, description="Reviewing", total=count)
        outcomes = judged(calls_in(files, source, agents), settings, jobs or _processes(count))
        for outcome in outcomes:
            _take(outcome, totals, as_json, progress.console)
            progress.update(task, completed=totals.all.calls)
    if not totals.all.calls:
        raise EventError("no calls were found")
    click.echo("\n".join(map(printable, _summary(totals))), err=as_json)
    if output:
        write_private(output, page(totals, list(paths)))
        click.echo(f"\nWrote {output}", err=as_json)
    sys.exit(1 if totals.errors else 0)


def _count(found: Iterable[RecordedCall | Note], by: str | None) -> int:
    """Reading is quick beside judging, so a misspelt key is caught before the wait."""
    count, keys = 0, set[str]()
    for call in (each for each in found if isinstance(each, RecordedCall)):
        count += 1
        if by and by not in keys:
            own = {*call.metadata, *place_of(call.file)}
            keys |= own if len(keys) < _MOST_KEYS else own & {by}
    if by and count and by not in keys:
        raise ConfigError("--by: " + unknown("key", by, keys))
    return count


def _processes(calls: int | None) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    worthwhile = _MOST_PROCESSES if calls is None else calls // _CALLS_FOR_A_PROCESS
    return min(cores, _MOST_PROCESSES, worthwhile)


def _take(outcome: Outcome, totals: Totals, as_json: bool, console: Console) -> None:
    if isinstance(outcome, Note):
        totals.note(outcome)
        if outcome.is_error and totals.errors <= _ERRORS_SHOWN:
            console.out(one_line(f"{outcome.file}: {outcome.text}"), style="red", highlight=False)
        return
    totals.add(outcome)
    if as_json:
        report = outcome.report.model_dump(mode="json") | {"file": outcome.file}
        click.echo(orjson.dumps(report))


def _summary(totals: Totals) -> Iterator[str]:
    counts = totals.all
    yield f"calls: {counts.calls:,}, steers: {counts.steers:,}, errors: {totals.errors:,}"
    for name in counts.findings():
        rate = counts.rate(f"finding:{name}")
        yield f"  {name:<20}{rate.count:>7,} of them{percent(rate.value):>8}"
    if unseen := counts.calls_with["no_tools"]:
        yield f"Calls that show no tools, so that claims could not be checked: {unseen:,}"
    for measure in list(measures(counts, totals.groups(_GROUPS_SHOWN)))[:1]:
        yield f"{measure.title}, by {totals.by}:"
        for name, rate in measure.rates.items():
            low, high = map(percent, rate.interval)
            change = ("", ", better", ", worse")[measure.changes[name]]
            yield f"  {name:<20}{percent(rate.value):>7} of {rate.of:,} ({low} to {high}){change}"
