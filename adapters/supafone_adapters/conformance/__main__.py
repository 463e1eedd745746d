"""`python -m supafone_adapters.conformance`."""

from pathlib import Path
from typing import Any

import click

from supafone_adapters.conformance import problems
from supafone_adapters.conformance.table import support_table
from supafone_sidecar.config.text_files import read_text
from supafone_sidecar.live.adapter import find_adapter, runtime_names
from supafone_sidecar.replay.json_values import json_values
from supafone_sidecar.schema.errors import EventError, SidecarError


@click.command()
@click.argument("runtimes", nargs=-1)
@click.option("--sample", type=click.Path(path_type=Path), help="One call's native events.")
@click.option("--table", is_flag=True, help="Print the support table instead.")
def main(runtimes: tuple[str, ...], sample: Path | None, table: bool) -> None:
    """Check installed adapters: those named, or all. Exits 1 if any has a problem."""
    if sample and len(runtimes) != 1:
        raise click.UsageError("--sample belongs to one runtime; name it")
    try:
        chosen = [find_adapter(name) for name in runtimes or runtime_names()]
        events = _events(sample) if sample else []
    except SidecarError as error:
        raise click.ClickException(str(error)) from None
    if table:
        click.echo(support_table(chosen))
        return
    found = {adapter.name: problems(adapter, events) for adapter in chosen}
    for name, own in found.items():
        click.echo("\n  ".join([f"{name}: {'fails' if own else 'passes'}", *own]))
    raise SystemExit(any(found.values()))


def _events(path: Path) -> list[Any]:
    """JSON Lines, or one JSON array."""
    try:
        text = read_text(path)
    except (OSError, EOFError, UnicodeError) as error:
        raise EventError(f"{path}: cannot be read: {error}") from None
    values = []
    for line, value in json_values(text.split("\n")):
        if isinstance(value, EventError):
            raise EventError(f"{path}, line {line}: {value}")
        values += value if isinstance(value, list) else [value]
    if not values or not all(isinstance(value, dict) for value in values):
        raise EventError(f"{path}: should hold native events, each a JSON object")
    return values


if __name__ == "__main__":
    main()
