"""Flags that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from supafone_sidecar.live.adapter import runtime_names
from supafone_sidecar.replay.recording import OWN_FORMATS
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.settings import unknown

_F = TypeVar("_F", bound=Callable[..., Any])

ExistingFile = click.Path(exists=True, dir_okay=False, path_type=Path)


recordings_argument = click.argument(
    "paths", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True)
)
agent_option = click.option(
    "--agent",
    "agents",
    multiple=True,
    metavar="NAME",
    help="Who the agent is, where a transcript gives names such as `Speaker 1`.",
)


def format_option(*more: str) -> Callable[[_F], _F]:
    def checked(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
        formats = [*OWN_FORMATS, *more, *runtime_names()]
        if given is not None and given not in formats:
            raise ConfigError("--from: " + unknown("format", given, formats))
        return given

    listed = ", ".join([*OWN_FORMATS, *more])
    return click.option(
        "--from", "source", metavar="FORMAT", callback=checked, help=f"{listed} or a runtime."
    )


def supervisor_options(command: _F) -> _F:
    """Adds `contract`, `scenario`, `llm` and `reason`."""
    for option in (
        click.option(
            "--reason",
            type=click.Choice(["every_turn", "when_unsure"]),
            default="every_turn",
            show_default=True,
            help="When the model is asked.",
        ),
        click.option("--llm", metavar="PROVIDER[:MODEL]", help="Default: SUPAFONE_LLM, else none."),
        click.option("--scenario", metavar="NAME_OR_FILE", help="Default: generic."),
        click.option("--contract", type=ExistingFile, help="A JSON, YAML or TOML contract."),
    ):
        command = option(command)
    return command
