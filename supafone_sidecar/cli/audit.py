"""`audit`: read, export, purge and re-judge stored calls."""

import functools
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, get_args

import click
import orjson

from supafone_sidecar.audit import export as exporting
from supafone_sidecar.audit.board import (
    OUTCOMES,
    Filter,
    Summary,
    check_filter,
    each_call,
    named_calls,
)
from supafone_sidecar.audit.kept_audio import unseen_folders
from supafone_sidecar.audit.location import Default, open_store
from supafone_sidecar.audit.marks import mark_missed
from supafone_sidecar.audit.moments import duration, moment
from supafone_sidecar.audit.purge import calls_under, count_older, purge_calls, purge_older
from supafone_sidecar.audit.sql import SqlStore, as_sql
from supafone_sidecar.audit.store import DEFAULT_TENANT
from supafone_sidecar.cli import audit_copy, audit_text
from supafone_sidecar.cli.options import ExistingFile, load_reflex, reflex_option
from supafone_sidecar.live.history.what_if import what_if
from supafone_sidecar.live.supercharge import make_setup
from supafone_sidecar.reflexes import with_built_in
from supafone_sidecar.schema.errors import ConfigError, UnknownCallError
from supafone_sidecar.text.cut import one_line

Command = Callable[..., None]
NOT_REPRODUCED = 3


@dataclass(frozen=True, slots=True)
class Trail:
    store: SqlStore
    tenant: str

    def calls(self, call_ids: tuple[str, ...], wanted: Filter) -> Iterable[tuple[int, Summary]]:
        if call_ids and wanted != Filter():
            raise click.UsageError("Give call ids or filters, not both.")
        if call_ids:
            return named_calls(self.store, self.tenant, call_ids)
        return each_call(self.store, self.tenant, wanted)


def with_trail(run: Command) -> Command:
    """Adds `--db` and `--tenant`, and passes the open `trail`. It never creates a store."""

    @click.option(
        "--db", metavar="PATH_OR_URL", help="Default: SUPAFONE_DB, else the default file."
    )
    @click.option("--tenant", default=DEFAULT_TENANT, show_default=True)
    @functools.wraps(run)
    def opened(db: str | None, tenant: str, **options: Any) -> None:
        group = click.get_current_context().parent
        where = db or (group and group.params["db"]) or Default.FILE
        with closing(open_store(where, create=False)) as store:
            run(Trail(as_sql(store), tenant), **options)

    return opened


def with_filter(run: Command) -> Command:
    @click.option("--finding", metavar="NAME", help="Calls with this finding.")
    @click.option("--outcome", type=click.Choice(OUTCOMES), help="Calls with this outcome.")
    @click.option("--since", metavar="WHEN", help="Started since: 24h, 7d or 2026-03-01.")
    @click.option("--until", metavar="WHEN", help="Started before.")
    @click.option("--search", metavar="TEXT", help="Words of an id, of metadata or of speech.")
    @click.option("--metadata", multiple=True, metavar="KEY=VALUE", help="Calls with this value.")
    @functools.wraps(run)
    def filtered(trail: Trail, since: str | None, until: str | None, **options: Any) -> None:
        now = time.time()
        wanted = Filter(
            finding=options.pop("finding"),
            outcome=options.pop("outcome"),
            since=None if since is None else moment(since, now),
            until=None if until is None else moment(until, now),
            search=options.pop("search"),
            metadata=tuple(map(_pair, options.pop("metadata"))),
        )
        check_filter(trail.store, trail.tenant, wanted)
        run(trail, wanted=wanted, **options)

    return filtered


@click.group("audit")
@click.option("--db", metavar="PATH_OR_URL", envvar="SUPAFONE_DB", help="The audit store.")
def command(db: str | None) -> None:
    """List, show, export, purge, copy and re-judge stored calls."""


command.add_command(audit_copy.command)


@command.command("list")
@with_trail
@with_filter
@click.option("--limit", type=click.IntRange(0), default=50, show_default=True, help="0 for all.")
@click.option("--json", "as_json", is_flag=True, help="One call a line.")
def list_calls(trail: Trail, wanted: Filter, limit: int, as_json: bool) -> None:
    """List calls, newest first."""
    calls = (summary for _, summary in trail.calls((), wanted))
    shown = islice(calls, limit or None)
    if as_json:
        _write_out(exporting.as_json_lines(shown))
    else:
        audit_text.print_calls(shown)
    if next(calls, None):
        click.echo(f"These are the newest {limit}; --limit 0 lists all.", err=True)


@command.command()
@click.argument("call_id")
@with_trail
@click.option("--json", "as_json", is_flag=True, help="The report, events and records.")
def show(trail: Trail, call_id: str, as_json: bool) -> None:
    """Show one call: what was said, what was decided, and why."""
    calls = named_calls(trail.store, trail.tenant, [call_id])
    if as_json:
        events, records = (
            list(exporting.items(trail.store, calls, what)) for what in ("events", "records")
        )
        _write_out(exporting.as_json_lines([{**calls[0][1], "events": events, "records": records}]))
        return
    loaded = trail.store.load(trail.tenant, call_id)
    if loaded is None:
        raise UnknownCallError(call_id)
    records_made = trail.store.all_records(trail.tenant, call_id)
    audit_text.print_call(calls[0][1], loaded[0].setup, loaded[1], records_made)


@command.command()
@click.argument("call_ids", nargs=-1)
@with_trail
@with_filter
@click.option(
    "--what",
    type=click.Choice(get_args(exporting.What)),
    default="records",
    show_default=True,
    help="`marks` gives labelled calls for `eval`.",
)
@click.option("--format", "form", type=click.Choice(["jsonl", "csv"]), help="Default: by suffix.")
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="A new file. Default: stdout."
)
def export(
    trail: Trail,
    call_ids: tuple[str, ...],
    wanted: Filter,
    what: exporting.What,
    form: str | None,
    output: Path | None,
) -> None:
    """Export the given calls, or all of them, as JSON Lines or CSV."""
    is_csv = form == "csv" if form else output is not None and output.suffix.lower() == ".csv"
    if is_csv and what == "marks":
        raise click.UsageError("Labelled calls are JSON Lines only.")
    items = exporting.items(trail.store, trail.calls(call_ids, wanted), what)
    lines = exporting.as_csv(items, what) if is_csv else exporting.as_json_lines(items)
    if output is None or str(output) == "-":
        _write_out(lines)
    else:
        _write_new(output, lines)


@command.command()
@click.argument("call_ids", nargs=-1)
@with_trail
@click.option("--older-than", metavar="AGE", help="Calls last heard of before this: 12h, 30d.")
@click.option("--dry-run", is_flag=True, help="Count them, and delete nothing.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask, at a terminal, before a purge by age.")
def purge(
    trail: Trail, call_ids: tuple[str, ...], older_than: str | None, dry_run: bool, yes: bool
) -> None:
    """Delete calls for good, by id or by age."""
    if bool(call_ids) == (older_than is not None):
        raise click.UsageError("Give call ids or --older-than, but not both.")
    store, tenant = trail.store, trail.tenant
    if older_than is None:
        if dry_run:
            count = len(calls_under(store, tenant, call_ids))
        else:
            count = purge_calls(store, tenant, call_ids)
    else:
        before = time.time() - duration(older_than)
        count = count_older(store, tenant, before)
        if not dry_run:
            if count and not yes and sys.stdin.isatty():
                click.confirm(f"Delete {audit_text.counted(count, 'call')} for good?", abort=True)
            count = sum(purge_older(store, tenant, before))
    click.echo(f"{'Would purge' if dry_run else 'Purged'} {audit_text.counted(count, 'call')}.")
    for folder in () if dry_run else unseen_folders(store):
        click.echo(f"{folder} is not on this machine; its own node deletes the audio.", err=True)


@command.command()
@click.argument("call_id")
@click.argument("finding")
@click.argument("words")
@with_trail
@click.option("--undo", is_flag=True, help="Take the mark back.")
def missed(trail: Trail, call_id: str, finding: str, words: str, undo: bool) -> None:
    """Mark the turn that holds WORDS as a FINDING that was missed, for `learn` and `eval`."""
    turn = mark_missed(trail.store, trail.tenant, call_id, finding, words, not undo)
    click.echo(f"{'Unmarked' if undo else 'Marked'}: {one_line(turn)}")


@command.command("what-if")
@click.argument("call_ids", nargs=-1)
@with_trail
@with_filter
@click.option("--contract", type=ExistingFile, help="Default: each call's own.")
@reflex_option
@click.option("--reread", is_flag=True, help="Read the text afresh, with today's encoder.")
@click.option("--json", "as_json", is_flag=True, help="One call a line.")
def what_if_command(
    trail: Trail,
    call_ids: tuple[str, ...],
    wanted: Filter,
    contract: Path | None,
    own: tuple[str, ...],
    reread: bool,
    as_json: bool,
) -> None:
    """Show which decisions another contract would change. No model is called.

    With no --contract it checks that every stored decision is reproduced, and exits 3 if not.
    """
    own_reflexes = [load_reflex(name) for name in own]
    loaded = make_setup(contract=contract, reflexes=own_reflexes).contract if contract else None
    reflexes, totals = with_built_in(own_reflexes), audit_text.WhatIfTotals()
    for _, summary in trail.calls(call_ids, wanted):
        try:
            call_id = summary["call_id"]
            result = what_if(trail.store, trail.tenant, call_id, reflexes, loaded, reread)
        except UnknownCallError:
            continue  # Purged since it was listed.
        totals.add(result)
        if as_json:
            _write_out([orjson.dumps(result, default=lambda model: model.model_dump()), b"\n"])
        else:
            audit_text.print_what_if(result)
    click.echo(totals.summary(has_contract=loaded is not None), err=as_json)
    if totals.not_reproduced and loaded is None:
        raise SystemExit(NOT_REPRODUCED)


def _pair(given: str) -> tuple[str, str]:
    key, has_sign, value = given.partition("=")
    if not (key and has_sign):
        raise click.UsageError("--metadata takes KEY=VALUE.")
    return key, value


def _write_out(lines: Iterable[bytes]) -> None:
    sys.stdout.buffer.writelines(lines)
    sys.stdout.buffer.flush()


def _write_new(path: Path, lines: Iterator[bytes]) -> None:
    try:
        # Private like the store, and never over another file, which could be the store itself.
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            with open(descriptor, "wb") as file:
                file.writelines(lines)
        except BaseException:
            path.unlink()
            raise
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}; nothing was exported") from None
