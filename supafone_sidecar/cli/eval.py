"""`eval`: score the supervisor on labelled calls."""

import asyncio
import io
import math
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import orjson
from rich.console import Console

from supafone_sidecar.cli.options import ExistingFile, supervisor_options
from supafone_sidecar.cli.progress import progress_bar
from supafone_sidecar.evaluation import LabelledCall, Score, evaluate, plot, read_labelled, terminal
from supafone_sidecar.evaluation.as_json import as_json
from supafone_sidecar.evaluation.limits import EVERY_FINDING, Limits
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.findings import FINDINGS
from supafone_sidecar.schema.settings import snake_case, unknown
from supafone_sidecar.text.cut import printable

_PLOTS = {".svg": plot.svg, ".html": plot.html, ".htm": plot.html}
# Apart from 1 (bad input) and 2 (bad flags), so that a build can tell a regression from a fault.
_LIMIT_MISSED = 3


def _finding(name: str) -> str:
    if snake_case(name) not in FINDINGS:
        raise click.BadParameter(unknown("finding", name, FINDINGS))
    return snake_case(name)


def _number(given: str, most: float) -> float:
    try:
        number = float(given)
    except ValueError:
        number = math.nan
    if not 0 <= number <= most:
        raise click.BadParameter(f"{given!r} should be a number from 0 to {most:g}")
    return number


def _limits(given: Iterable[str], most: float) -> dict[str, float]:
    parts = (each.rpartition("=") for each in given)
    return {_finding(name) if name else EVERY_FINDING: _number(n, most) for name, _, n in parts}


def _plot_path(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in _PLOTS:
        raise click.BadParameter("the name should end in .svg or .html")
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}")
    return path


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=ExistingFile)
@supervisor_options
@click.option("--json", "is_json", is_flag=True, help="Print one JSON report, with every mistake.")
@click.option("--sweep/--no-sweep", default=True, help="Show figures at each threshold.")
@click.option(
    "--plot",
    "plot_path",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_plot_path,
    help="Write the sweep to a .svg, or with every mistake to a .html.",
)
@click.option(
    "--misses",
    type=click.IntRange(min=0),
    default=5,
    show_default=True,
    help="Misses, and false alarms, to print for each finding.",
)
@click.option(
    "--finding",
    "findings",
    multiple=True,
    metavar="NAME",
    callback=lambda _, __, names: set(map(_finding, names)),
    help="Score only this finding. Repeatable.",
)
@click.option(
    "--half",
    type=click.Choice(["a", "b"]),
    help="Score half of the calls, split by id: tune on one, and check on the other.",
)
@click.option(
    "--min-recall",
    multiple=True,
    metavar="[FINDING=]N",
    callback=lambda _, __, given: _limits(given, 1),
    help="Exit with 3 below this recall. Repeatable.",
)
@click.option(
    "--max-false-alarms",
    multiple=True,
    metavar="[FINDING=]N",
    callback=lambda _, __, given: _limits(given, 100),
    help="Exit with 3 above this many per 100. Repeatable.",
)
@click.option(
    "--max-steers",
    metavar="N",
    callback=lambda _, __, given: None if given is None else _number(given, 1000),
    help="Exit with 3 above this many per healthy call.",
)
def command(
    files: tuple[Path, ...],
    contract: Path | None,
    is_json: bool,
    sweep: bool,
    plot_path: Path | None,
    misses: int,
    findings: set[str],
    half: str | None,
    min_recall: dict[str, float],
    max_false_alarms: dict[str, float],
    max_steers: float | None,
    **settings: Any,
) -> None:
    """Score the supervisor on labelled calls: recall, false alarms and steers per healthy call.

    Each line of a FILE is one call, {"id", "events", "expect", "silent"}; it may be gzipped.
    """
    settings["directive_contract"] = contract
    scores = asyncio.run(_score([_checked(path, half) for path in files], settings))
    if findings:
        scores = [_only(findings, score) for score in scores]
    failures = Limits(min_recall, max_false_alarms, max_steers).failures(scores)
    if is_json:
        click.echo(orjson.dumps(as_json(scores, failures)))
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Callers speak in scripts that an old Windows console cannot show.
            sys.stdout.reconfigure(errors="replace")
        terminal.show(Console(highlight=False), scores, misses, sweep)
    if plot_path:
        try:
            plot_path.write_text(_PLOTS[plot_path.suffix.lower()](scores), encoding="utf-8")
        except OSError as error:
            raise click.FileError(str(plot_path), error.strerror) from None
    for failure in failures:
        click.echo("Failed: " + printable(failure), err=True)
    if failures:
        sys.exit(_LIMIT_MISSED)


_Checked = tuple[str, int, Iterable[LabelledCall]]


def _checked(path: Path, half: str | None) -> _Checked:
    """Read a file through once, so that a bad line is met before any model is paid."""

    def read() -> Iterator[LabelledCall]:
        return (call for call in read_labelled(path) if half in (None, call.half))

    # A pipe can be read only once.
    held = None if path.is_file() else list(read())
    count = sum(1 for _ in read()) if held is None else len(held)
    if not count:
        raise EventError(f"{path}: no calls" + (f" in half {half}" if half else ""))
    return click.format_filename(path), count, held or read()


async def _score(files: list[_Checked], settings: dict[str, Any]) -> list[Score]:
    with progress_bar() as bar:
        task = bar.add_task("Scoring calls", total=sum(count for _, count, _ in files))
        return [
            await evaluate(calls, name=name, on_call=lambda: bar.advance(task), **settings)
            for name, _, calls in files
        ]


def _only(findings: set[str], score: Score) -> Score:
    kept = {name: each for name, each in score.findings.items() if name in findings}
    return replace(score, findings=kept)
