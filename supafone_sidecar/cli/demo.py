"""`demo`: a bundled call, live through the real server."""

import asyncio
import contextlib
import itertools
import secrets
from typing import Any

import click

from supafone_sidecar.cli.timeline import Timeline, steer_line
from supafone_sidecar.demo.client import CALLS, play
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.supercharge import supercharge
from supafone_sidecar.server.app import create_app
from supafone_sidecar.server.listener import serving
from supafone_sidecar.server.service import Service

_CALLS_AT_ONCE = 5
_SECONDS_APART = 4.0


@click.command("demo")
@click.option("--keep", is_flag=True, help="Then keep varied calls running in the console.")
@click.option(
    "--speed",
    type=click.FloatRange(0.1),
    default=6.0,
    show_default=True,
    help="Of the first call; 1 is real time.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
def command(keep: bool, speed: float, port: int) -> None:
    """Play a bundled call through the real server. Needs no key, and stores nothing."""
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_demo(keep, speed, port))


async def _demo(keep: bool, speed: float, port: int) -> None:
    brain, token = supercharge(audit=None, llm=False), secrets.token_urlsafe(12)
    async with serving(create_app(Service.of(brain, token)), port=port) as url:
        click.echo(f"Console: {url}/#token={token}")
        click.echo("The caller and the agent are scripted. The steers are decided live.")
        await _show_one(brain, url, token, speed)
        if not keep:
            click.echo("\nTo watch several calls in the console: supafone-sidecar demo --keep")
            return
        click.echo(f"\nMore calls are running at {url}/#token={token}\nCtrl-C stops them.")
        numbered = enumerate(itertools.cycle(CALLS), 1)

        async def line(position: int) -> None:
            await asyncio.sleep(position * _SECONDS_APART)
            for number, name in numbered:
                await play(url, token, name, f"{name}-{number}", speed=1.0)

        await asyncio.gather(*map(line, range(_CALLS_AT_ONCE)))


async def _show_one(brain: Brain, url: str, token: str, speed: float) -> None:
    timeline = Timeline(shows_records=False)

    def show_steer(frame: dict[str, Any]) -> None:
        if frame["type"] == "directive":
            about = ", ".join(frame["record"]["findings"]) or "lifted"
            click.echo(steer_line(frame["record"]["ts"], about, frame["text"]))

    def show_event(*seen: Any) -> None:
        # A watcher's faults are only logged. The next steer meets the closed pipe, and ends it.
        with contextlib.suppress(BrokenPipeError):
            timeline(*seen)

    brain.watch(show_event)
    await play(url, token, "failed-booking", "demo", speed, show_steer)
    brain.host.watchers.remove(show_event)
