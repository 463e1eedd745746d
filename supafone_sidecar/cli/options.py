"""Flags that several commands share."""

import importlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from supafone_sidecar.core.reflex import Reflex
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
reflex_option = click.option(
    "--reflex", "own", multiple=True, metavar="MODULE:CLASS", help="Load your own reflex."
)


def load_reflex(name: str) -> type[Reflex]:
    module, _, attribute = name.partition(":")
    # A console script, unlike `python`, does not look in the working folder.
    sys.path.append(os.getcwd())
    try:
        kind = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise ConfigError(f"--reflex {name}: should be MODULE:CLASS; {error}") from None
    if not (isinstance(kind, type) and issubclass(kind, Reflex)):
        raise ConfigError(f"--reflex {name}: not a subclass of Reflex")
    return kind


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
