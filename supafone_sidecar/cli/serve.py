"""`serve`: the websocket, the HTTP routes and the console."""

import asyncio
import logging
import os
import secrets
from pathlib import Path
from typing import Any

import click

from supafone_sidecar.audit.location import Default, open_store
from supafone_sidecar.audit.store import DEFAULT_TENANT
from supafone_sidecar.audit.writer import Writer
from supafone_sidecar.cli.options import (
    ExistingFile,
    load_reflex,
    reflex_option,
    supervisor_options,
)
from supafone_sidecar.live.calls.host import Host, Limits, When
from supafone_sidecar.live.calls.setups import with_reasoner
from supafone_sidecar.live.supercharge import make_reasoner, make_setup
from supafone_sidecar.live.warm_up import warm_up
from supafone_sidecar.nlu import batches
from supafone_sidecar.reflexes import with_built_in
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.setup import Mode, Setup
from supafone_sidecar.server.app import create_app, features
from supafone_sidecar.server.assembly import LEASE_SECONDS, assemble
from supafone_sidecar.server.configuration import Configuration
from supafone_sidecar.server.listener import (
    DEFAULT_PORT,
    address,
    configure,
    listen,
    serve_until_signalled,
)

# The loop that feeds them has one core, and cannot keep more than this busy.
_MOST_THREADS = 8


@click.command("serve", context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="0.0.0.0 for every interface.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, help="0 for any free one."
)
@click.option(
    "--db",
    metavar="PATH_OR_URL",
    envvar="SUPAFONE_DB",
    help="The audit store. Default: SUPAFONE_DB, else a file in your data folder.",
)
@click.option(
    "--redis",
    metavar="URL",
    envvar="SUPAFONE_REDIS",
    help="Join other nodes. Default: SUPAFONE_REDIS.",
)
@supervisor_options
@click.option(
    "--mode",
    type=click.Choice(["apply", "shadow"]),
    default="apply",
    help="shadow records and alerts, but sends no steer.",
)
@click.option("--tenants", type=ExistingFile, help="Tenants, with their tokens and limits.")
@click.option("--profiles", type=ExistingFile, help="Named setups that a call or a hook picks.")
@reflex_option
@click.option(
    "--max-calls",
    type=click.IntRange(1),
    default=Limits().live_calls,
    help="Live calls at once, for each tenant.",
)
@click.option("--allow-origin", multiple=True, help="Another web origin that may open a websocket.")
@click.option(
    "--encoder-threads",
    type=click.IntRange(1),
    help="Cores for the encoder. Default: all that the process may use, up to 8.",
)
@click.option(
    "--drain-seconds",
    type=click.FloatRange(0),
    default=2.0,
    help="How long live calls get to end after SIGTERM.",
)
@click.option(
    "--lease-seconds",
    type=click.FloatRange(0.5),
    default=LEASE_SECONDS,
    help="How long a dead node's calls wait for another.",
)
def command(
    host: str,
    port: int,
    db: str | None,
    redis: str | None,
    contract: Path | None,
    scenario: str | None,
    llm: str | None,
    reason: When,
    mode: Mode,
    tenants: Path | None,
    profiles: Path | None,
    own: tuple[str, ...],
    max_calls: int,
    encoder_threads: int | None,
    drain_seconds: float,
    lease_seconds: float,
    **flags: Any,
) -> None:
    """Serve the websocket, the HTTP routes and the console.

    The bearer token is SUPAFONE_TOKEN; when that is unset, one is made and printed.
    SUPAFONE_VIEWER_TOKEN adds a read-only one.
    """
    logging.basicConfig(level=logging.WARNING)
    if redis and not db:
        raise ConfigError("--redis needs --db: every node must use the very same store")
    if redis and db and "://" not in db:
        logging.warning("--redis with a SQLite file is only for nodes on one machine")
    reasoner, reflexes = make_reasoner(llm), [load_reflex(name) for name in own]

    def from_flags() -> Setup:
        setup = make_setup(scenario, contract, mode, reflexes=reflexes)
        return with_reasoner(setup, reasoner is not None)

    given = os.environ.get("SUPAFONE_TOKEN", "").strip()
    made = "" if given or tenants else secrets.token_urlsafe(24)
    viewer = os.environ.get("SUPAFONE_VIEWER_TOKEN", "").strip() or None
    default = DEFAULT_TENANT if given or made else None
    configuration = Configuration(from_flags, default, tenants, profiles, reflexes)
    batches.shared.threads = encoder_threads or min(_usable_cores(), _MOST_THREADS)
    warm_up()
    with listen(host, port) as bound:
        store = open_store(db or Default.FILE)
        limits = Limits(live_calls=max_calls)
        shared = Host(DEFAULT_TENANT, Setup(), with_built_in(reflexes), Writer(store), limits)
        shared.reasoner, shared.reason = reasoner, reason
        tokens = (given or made, viewer) if given or made else None
        service = assemble(shared, tokens, tenants, redis, lease_seconds, configuration)
        app = create_app(service, **flags)
        lines = [f"Listening on {address(bound)}", f"Audit: {store.name}"]
        banner = "\n".join([*lines, f"Token: {made}"] if made else lines)
        with asyncio.Runner(loop_factory=configure(app).get_loop_factory()) as runner:
            runner.run(serve_until_signalled(app, bound, drain_seconds, lambda: click.echo(banner)))


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


command.params += [option for feature in features() for option in feature.OPTIONS]
