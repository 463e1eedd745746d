"""`serve`: the websocket, the HTTP routes and the console."""

import logging
import os
import secrets
from pathlib import Path
from typing import Any

import click
import uvicorn

from supafone_sidecar.audit.location import Default, open_store
from supafone_sidecar.audit.store import DEFAULT_TENANT
from supafone_sidecar.audit.writer import Writer
from supafone_sidecar.cli.options import supervisor_options
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.host import Host, Limits, When
from supafone_sidecar.live.supercharge import make_reasoner, make_setup
from supafone_sidecar.reflexes import built_in
from supafone_sidecar.schema.setup import Mode
from supafone_sidecar.server.app import create_app, features
from supafone_sidecar.server.listener import DEFAULT_PORT, address, configure, listen
from supafone_sidecar.server.service import Service


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True)
@click.option("--db", metavar="PATH_OR_URL", envvar="SUPAFONE_DB", help="The audit store.")
@supervisor_options
@click.option("--mode", type=click.Choice(["apply", "shadow"]), default="apply", show_default=True)
@click.option("--max-calls", type=click.IntRange(1), default=Limits().live_calls, show_default=True)
@click.option("--allow-origin", multiple=True, help="Another web origin that may open a websocket.")
def command(
    host: str,
    port: int,
    db: str | None,
    contract: Path | None,
    scenario: str | None,
    llm: str | None,
    reason: When,
    mode: Mode,
    max_calls: int,
    **flags: Any,
) -> None:
    """Serve the websocket, the HTTP routes and the console.

    The bearer token is SUPAFONE_TOKEN; when that is unset, one is made and printed.
    SUPAFONE_VIEWER_TOKEN adds a read-only one.
    """
    logging.basicConfig(level=logging.WARNING)
    setup, reasoner = make_setup(scenario, contract, mode), make_reasoner(llm)
    given = os.environ.get("SUPAFONE_TOKEN", "").strip()
    token = given or secrets.token_urlsafe(24)
    with listen(host, port) as bound:
        store = open_store(db or Default.FILE)
        shared = Host(
            DEFAULT_TENANT, setup, built_in(), Writer(store), Limits(live_calls=max_calls)
        )
        shared.reasoner, shared.reason = reasoner, reason
        service = Service.of(Brain(shared, "any"), token, os.environ.get("SUPAFONE_VIEWER_TOKEN"))
        app = create_app(service, **flags)
        click.echo(f"Listening on {address(bound)}\nAudit: {store.name}")
        if not given:
            click.echo(f"Token: {token}")
        uvicorn.Server(configure(app)).run([bound])


command.params += [option for feature in features() for option in feature.OPTIONS]
