"""The entry point. Each command is `command` in the module of its name, imported on first use."""

import importlib
import io
import sys
from typing import Any

import click

from supafone_sidecar.schema.errors import SidecarError

COMMANDS = {
    "demo": "Play a bundled call through the real server.",
    "replay": "Run recorded calls through the supervisor.",
    "review": "Sum up a folder of recorded calls on one page.",
    "learn": "Turn marked findings into corrections.",
    "serve": "Serve the websocket, the HTTP routes and the console.",
    "audit": "List, show, export, purge, copy and re-judge stored calls.",
    "eval": "Score the supervisor on labelled calls.",
    "simulate": "Run your agent with and without the supervisor.",
    "desk": "Check, talk to or serve a desk of specialists.",
    "doctor": "Check configuration, extras, store and model.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__package__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SidecarError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="supafone-sidecar")
def main() -> None:
    """A supervisor that listens beside live voice agents and steers them silently."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A caller's words may be in a script that this terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
