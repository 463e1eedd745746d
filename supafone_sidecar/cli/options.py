"""Flags that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

_F = TypeVar("_F", bound=Callable[..., Any])

ExistingFile = click.Path(exists=True, dir_okay=False, path_type=Path)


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
