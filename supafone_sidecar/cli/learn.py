"""`learn`: marks become a file of corrections."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

import click
import yaml

from supafone_sidecar.audit.board import Filter, each_call
from supafone_sidecar.audit.location import Default, open_store
from supafone_sidecar.audit.marks import labelled_calls
from supafone_sidecar.audit.sql import SqlStore, as_sql
from supafone_sidecar.audit.store import DEFAULT_TENANT
from supafone_sidecar.cli.options import ExistingFile
from supafone_sidecar.cli.private_files import check_place, write_private
from supafone_sidecar.config.loading import load_settings
from supafone_sidecar.review.marks import Mark, corrections_from, marks_in_call, marks_in_file
from supafone_sidecar.review.preview import changes
from supafone_sidecar.schema.corrections import Corrections
from supafone_sidecar.schema.errors import ConfigError, EventError
from supafone_sidecar.text.cut import one_line

_SHOWN_OF_A_KIND, _SHOWN_CHARS = 10, 140


@click.command("learn")
@click.argument("files", nargs=-1, type=ExistingFile)
@click.option("--db", metavar="PATH_OR_URL", help="With no FILES: SUPAFONE_DB, else the default.")
@click.option("--tenant", default=DEFAULT_TENANT, show_default=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="corrections.yaml",
    show_default=True,
    help="What it holds already is kept.",
)
@click.option(
    "--calls",
    type=click.IntRange(0),
    default=200,
    show_default=True,
    help="How many of the newest stored calls to try the corrections on.",
)
@click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask, at a terminal, before writing.")
def command(
    files: tuple[Path, ...],
    db: str | None,
    tenant: str,
    output: Path,
    calls: int,
    dry_run: bool,
    yes: bool,
) -> None:
    """Turn marks into a file of corrections that a contract can name.

    Marks come from the store, and from FILES: a review page's marks, or labelled calls.
    """
    check_place(output, (".yaml", ".yml"))
    known = load_settings(Corrections, output) if output.exists() else Corrections(tenant=tenant)
    if known.tenant != tenant:
        raise ConfigError(f"{output} holds the corrections of tenant {known.tenant!r}")
    with ExitStack() as opened:
        store = None
        if db or not files:
            store = as_sql(
                opened.enter_context(closing(open_store(db or Default.FILE, create=False)))
            )
        corrections = _learned(_marks(store, tenant, files), known)
        if store:
            _preview(store, corrections, calls)
        else:
            click.echo("To see what they change, give --db, or run `review` with the contract.")
    if dry_run:
        return
    if not yes and sys.stdin.isatty():
        click.confirm(f"Write {output}?", default=True, abort=True)
    written = corrections.model_dump(mode="json", exclude_none=True)
    write_private(output, yaml.safe_dump(written, allow_unicode=True, sort_keys=False, width=2000))
    click.echo(f"Wrote {output}. Name it in your contract: `corrections: {output.name}`")


def _marks(store: SqlStore | None, tenant: str, files: Iterable[Path]) -> Iterator[Mark]:
    """The oldest first, so that the latest mark on a text stands."""
    marked = [list(marks_in_call(call)) for call in labelled_calls(store, tenant)] if store else []
    for marks in reversed(marked):
        yield from marks
    for path in files:
        yield from marks_in_file(path)


def _learned(marks: Iterable[Mark], known: Corrections) -> Corrections:
    unused: Counter[str] = Counter()
    new = [each for mark in marks for each in corrections_from(mark, unused)]
    for cause, count in (+unused).items():
        click.echo(f"Marks not used, as {cause}: {count}", err=True)
    examples = {(each.finding, each.text, each.tool): each for each in (*known.examples, *new)}
    if all(each.verdict == "right" for each in examples.values()):
        raise EventError(
            "there is nothing to learn: no finding raised today is marked wrong or missed"
        )
    kinds = Counter((each.finding, each.verdict) for each in examples.values())
    for (finding, verdict), count in sorted(kinds.items()):
        click.echo(f"{finding}: {count} {verdict}")
    return load_settings(Corrections, {"tenant": known.tenant, "examples": [*examples.values()]})


def _preview(store: SqlStore, corrections: Corrections, most: int) -> None:
    kinds: Counter[tuple[str, bool]] = Counter()
    tried = 0
    click.echo("\nOn the newest stored calls:")
    for _, call in islice(each_call(store, corrections.tenant, Filter()), most):
        loaded = store.load(corrections.tenant, call["call_id"])
        tried += loaded is not None
        for change in changes(loaded[0].setup, loaded[1], corrections) if loaded else ():
            kinds[change[:2]] += 1
            if kinds[change[:2]] <= _SHOWN_OF_A_KIND:
                text = f"{change.finding} in {call['call_id']}: {change.text[:_SHOWN_CHARS]}"
                click.echo(f"  {'+' if change.is_raised else '-'} {one_line(text)}")
    for (finding, is_raised), count in sorted(kinds.items()):
        click.echo(f"{finding}: {count} {'newly' if is_raised else 'no longer'} raised")
    click.echo(f"Calls tried: {tried:,}." + ("" if kinds else " Nothing would change."))
