"""`doctor`: is this machine ready to supervise a call? It creates and changes nothing."""

from dataclasses import asdict
from pathlib import Path

import click
import orjson

from supafone_sidecar.cli import checkups
from supafone_sidecar.cli.checkups import Check
from supafone_sidecar.cli.store_checkup import check_store

_COLOURS = {"ok": "green", "off": None, "warning": "yellow", "problem": "red"}


@click.command("doctor")
@click.option("--contract", type=click.Path(path_type=Path), help="A JSON, YAML or TOML contract.")
@click.option("--scenario", metavar="NAME_OR_FILE", help="Default: generic.")
@click.option("--llm", metavar="PROVIDER[:MODEL]", help="Default: SUPAFONE_LLM, else none.")
@click.option("--db", metavar="PATH_OR_URL", envvar="SUPAFONE_DB", help="The audit store.")
@click.option("--extra", "needed", metavar="NAME", multiple=True, help="An extra that you need.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    contract: Path | None,
    scenario: str | None,
    llm: str | None,
    db: str | None,
    needed: tuple[str, ...],
    as_json: bool,
) -> None:
    """Check configuration, extras, store and model. Exits 1 on a problem.

    A configured model is sent one short request, which holds nothing of any call.
    """
    checks = [
        checkups.check_contract(contract),
        checkups.check_scenario(scenario),
        checkups.check_reflexes(),
        checkups.check_adapters(),
        check_store(db),
        checkups.check_model(llm),
        *checkups.check_extras(needed),
    ]
    problems = sum(check.status == "problem" for check in checks)
    if as_json:
        click.echo(orjson.dumps({"ok": not problems, "checks": [asdict(it) for it in checks]}))
    else:
        _print(checks, problems)
    if problems:
        raise SystemExit(1)


def _print(checks: list[Check], problems: int) -> None:
    width = max(len(check.name) for check in checks)
    for check in checks:
        status = click.style(f"{check.status:<8}", fg=_COLOURS[check.status])
        click.echo(f"{status} {check.name:<{width}}  {' '.join(check.detail.split())}")
    click.echo(f"\n{problems or 'No'} problem{'' if problems == 1 else 's'}.")
