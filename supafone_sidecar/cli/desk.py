"""`desk`: check a team file, talk to its desk, serve it over A2A, or keep its notes."""

import asyncio
import contextlib
import importlib
import logging
import os
import re
import runpy
import secrets
import sys
import threading
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from supafone_sidecar.audit.location import Default
from supafone_sidecar.cli.options import ExistingFile
from supafone_sidecar.config.text_files import decode
from supafone_sidecar.desk import Activity, Desk
from supafone_sidecar.desk.a2a.cards import with_extra
from supafone_sidecar.desk.team import checks
from supafone_sidecar.desk.team.loading import NO_POLICY, load
from supafone_sidecar.schema.errors import ConfigError, EventError

_F = TypeVar("_F", bound=Callable[..., Any])
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_DEFAULT_PORT = 8788

_team = click.argument("file", type=ExistingFile)
_policy = click.option("--policy", metavar="FILE", help="In place of the team file's own.")
_store = click.option("--store", metavar="PATH", help="For saved messages, state and notes.")
_owner = click.option("--owner", default="default", show_default=True, help="Whose those are.")


def _running(function: _F) -> _F:
    for option in (
        click.option("--db", metavar="PATH_OR_URL", envvar="SUPAFONE_DB", help="The audit store."),
        _owner,
        _store,
        click.option("--no-model", is_flag=True, help="Route on descriptions and examples."),
        click.option(
            "--register",
            metavar="MODULE_OR_FILE",
            help="Python that defines TOOLS, SPECIALISTS or LLM.",
        ),
        _policy,
        _team,
    ):
        function = option(function)
    return function


@click.group("desk")
def command() -> None:
    """Check, talk to or serve a desk of specialists."""


@command.command()
@_team
@_policy
def check(file: Path, policy: str | None) -> None:
    """Validate a team file. Nothing is run, imported or contacted."""
    loaded = load(file, policy)
    if loaded.policy_problem not in (None, NO_POLICY):
        raise ConfigError(loaded.policy_problem)
    team = loaded.team
    for warning in (loaded.policy_problem, *checks.warnings(team, loaded.policy, (), ())):
        if warning:
            _echo(f"warning: {warning}")
    counts = {"specialist": len(team.specialists), "flow": len(team.flows)}
    _echo("valid: " + ", ".join(f"{n} {what}{'s' * (n != 1)}" for what, n in counts.items()))


@command.command()
@_running
@click.option("--conversation", metavar="ID", help="Carry on a saved one. Default: a new one.")
@click.option("--verbose", "-v", is_flag=True, help="Show handoffs and results as they happen.")
def chat(conversation: str | None, verbose: bool, **settings: Any) -> None:
    """Talk to a desk, one line a turn. /reload reads the cards again, and /quit leaves."""
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    asyncio.run(_chat(_desk(**settings), conversation or uuid.uuid4().hex[:16], verbose))


@command.command()
@_running
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=_DEFAULT_PORT, show_default=True)
@click.option("--url", help="The address on the card, when clients come through a proxy.")
def serve(host: str, port: int, url: str | None, **settings: Any) -> None:
    """Serve a desk over A2A.

    The bearer token is SUPAFONE_DESK_TOKEN; when that is unset, one is made and printed.
    """
    import uvicorn

    from supafone_sidecar.server.listener import address, configure, listen

    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    server, desk = with_extra("server", "desk serve"), _desk(**settings)
    given = os.environ.get("SUPAFONE_DESK_TOKEN", "").strip()
    token = given or secrets.token_urlsafe(24)
    with listen(host, port) as bound:
        app = server.create_app(desk, url or address(bound), token)
        click.echo(f"Listening on {address(bound)}" + ("" if given else f"\nToken: {token}"))
        uvicorn.Server(configure(app)).run([bound])


@command.command()
@_team
@_store
@_owner
@click.option("--add", metavar="TEXT", help="Add a note.")
@click.option("--deprecate", type=int, metavar="ID", help="Mark a note as wrong.")
@click.option("--why", default="wrong", help="The reason for --deprecate.")
def notes(
    file: Path, store: str | None, owner: str, add: str | None, deprecate: int | None, why: str
) -> None:
    """List a named desk's notes. None is ever deleted."""
    kept = Desk(file, llm=False, store=store, owner=owner).notes
    if add is not None:
        kept.add(add)
    if deprecate is not None:
        kept.deprecate(deprecate, why)
    for note in kept.all():
        mark = f" [deprecated: {note.deprecated}]" if note.deprecated else ""
        _echo(f"{note.id} ({note.author}) {note.text}{mark}")


def _desk(file: Path, register: str | None, no_model: bool, db: str | None, **rest: Any) -> Desk:
    defined = _registered(register) if register else {}
    return Desk(
        file,
        tools=defined.get("TOOLS"),
        specialists=defined.get("SPECIALISTS"),
        llm=False if no_model else defined.get("LLM"),
        audit=db or Default.FILE,
        **rest,
    )


def _registered(source: str) -> dict[str, Any]:
    try:
        is_file = source.endswith(".py")
        defined = runpy.run_path(source) if is_file else vars(importlib.import_module(source))
    except Exception as error:
        raise ConfigError(f"--register {source}: {type(error).__name__}: {error}") from None
    if defined.keys().isdisjoint(("TOOLS", "SPECIALISTS", "LLM")):
        raise ConfigError(f"--register {source}: it defines no TOOLS, SPECIALISTS or LLM")
    return defined


async def _chat(desk: Desk, conversation: str, verbose: bool) -> None:
    async with desk:
        if desk.team.save_messages or desk.team.persistent_state:
            _echo(f"conversation {conversation}", err=True)
        while (line := await _read_line()) and (line := line.strip()) != "/quit":
            if line == "/reload":
                for name, cause in (await desk.reload()).items():
                    _echo(f"{name} is unreachable: {cause}", err=True)
            elif line:
                await _turn(desk, line, conversation, verbose)


async def _turn(desk: Desk, line: str, conversation: str, verbose: bool) -> None:
    streamed: list[str] = []

    def show(activity: Activity) -> None:
        if activity.kind == "output":
            streamed.append(activity.text)
            _echo(activity.text)
        elif verbose or activity.kind in ("reasoning", "error", "watchdog"):
            _echo(f"[{activity.kind}] {activity.specialist or 'desk'}: {activity.text}", err=True)

    try:
        answer = await desk.ask(line, conversation, on_activity=show)
    except EventError as error:
        _echo(str(error), err=True)
        return
    rest = answer.text
    for text in streamed:
        rest = rest.replace(text, "", 1)
    for refusal in answer.refusals:
        _echo(f"[refused] {refusal}", err=True)
    for text in (rest.strip(), *(f"{link['label']}: {link['url']}" for link in answer.shortcuts)):
        if text:
            _echo(text)


async def _read_line() -> str:
    """In a daemon thread: the loop must go on meanwhile, and Ctrl-C must not wait for a line."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str] = asyncio.Queue()

    def read() -> None:
        # Unbuffered: Python aborts at exit if a daemon thread holds the buffer's lock.
        source = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        text = decode(source.readline())
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(lines.put_nowait, text)

    if sys.stdin.isatty():
        click.echo("> ", nl=False)
    threading.Thread(target=read, daemon=True).start()
    return await lines.get()


def _echo(text: str, err: bool = False) -> None:
    """A specialist's text must not be able to drive the terminal."""
    click.echo(_CONTROL.sub(" ", text), err=err)
