"""`audit copy`: move a trail to another store."""

from contextlib import closing

import click
from rich.console import Console

from supafone_sidecar.audit.copying import Copied, copy_trail
from supafone_sidecar.audit.location import open_store
from supafone_sidecar.audit.sql import as_sql


@click.command("copy")
@click.argument("source")
@click.argument("target")
def command(source: str, target: str) -> None:
    """Copy every call from SOURCE to TARGET.

    Each is a file or a PostgreSQL URL, and SOURCE is only read.
    An interrupted copy carries on when it is run again.
    """
    copied = Copied()
    with (
        closing(open_store(source, create=False)) as old,
        closing(open_store(target)) as new,
        Console(stderr=True).status("Copying") as status,
    ):
        for copied in copy_trail(as_sql(old), as_sql(new)):
            status.update(f"Copied {copied.calls:,} calls")
    click.echo(
        f"Calls copied: {copied.calls:,} ({copied.events:,} events). "
        f"Already there: {copied.already_there:,}."
    )
    if copied.renamed:
        click.echo(f"Kept as ID~KEY, because the target had the same id: {copied.renamed:,}.")
