"""`simulate`: run an agent through scripted calls, with and without the supervisor."""

import asyncio
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import click
import orjson
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from supafone_sidecar.cli.options import ExistingFile, supervisor_options
from supafone_sidecar.live.supercharge import supercharge
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.simulate import page, terminal
from supafone_sidecar.simulate.endpoint import Address, Endpoint
from supafone_sidecar.simulate.folder import RunFolder
from supafone_sidecar.simulate.limits import Limit
from supafone_sidecar.simulate.plan import PlannedCall, load_calls, plan, read_prompt
from supafone_sidecar.simulate.play import Cast
from supafone_sidecar.simulate.played import Compared
from supafone_sidecar.simulate.run import Simulation, fingerprint
from supafone_sidecar.simulate.summary import as_json, counts
from supafone_sidecar.simulate.tool_definitions import read_tools

_F = TypeVar("_F", bound=Callable[..., Any])
_BUNDLED_CALLS = 40
_UNFINISHED, _LIMIT_MISSED, _INTERRUPTED = 1, 3, 130
_ROLES = {
    "agent": "The agent's OpenAI-compatible base URL.",
    "caller": "Have a model word the caller's lines.",
    "judge": "Have a model judge, in place of the rules.",
}


def _endpoint_options(command: _F) -> _F:
    for role, purpose in reversed(_ROLES.items()):
        needed = role == "agent"
        for option in (
            click.option(
                f"--{role}-option",
                metavar="KEY=JSON",
                multiple=True,
                help="A field for each request; null removes it.",
            ),
            click.option(f"--{role}-key-env", metavar="NAME", help="The variable with its key."),
            click.option(f"--{role}-model", metavar="NAME", required=needed),
            click.option(f"--{role}-url", metavar="URL", required=needed, help=purpose),
        ):
            command = option(command)
    return command


@click.command("simulate", context_settings={"show_default": True})
@_endpoint_options
@click.option(
    "--calls",
    type=click.IntRange(1, 100_000),
    metavar="N",
    help=f"Half faulty, half healthy. Default: {_BUNDLED_CALLS}, or all of --scripts.",
)
@click.option(
    "--scripts",
    metavar="PATH_OR_SET",
    multiple=True,
    help="A file, a folder, development or held_out. Default: both bundled sets.",
)
@click.option("--prompt", type=ExistingFile, help="Your agent's system prompt.")
@click.option("--tools", type=ExistingFile, help="Your agent's tool definitions.")
@click.option(
    "--tool-calls",
    type=click.Choice(["script", "agent"]),
    default="script",
    help="Who makes the tool calls.",
)
@click.option("--seed", default=0)
@supervisor_options
@click.option("--parallel", type=click.IntRange(1, 64), default=4, help="Calls at a time.")
@click.option("--timeout", type=click.IntRange(1), default=120, help="Seconds for one reply.")
@click.option("--retries", type=click.IntRange(0, 20), default=3)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The run's folder. Default: a new one in your data folder.",
)
@click.option("--reuse", is_flag=True, help="Take the replies of the last run in that folder.")
@click.option("--json", "prints_json", is_flag=True, help="Print one JSON object.")
@click.option("--max", "most", metavar="ARM.MEASURE=SHARE", multiple=True, help="Exit 3 above it.")
@click.option("--min", "least", metavar="ARM.MEASURE=SHARE", multiple=True, help="Exit 3 below it.")
def command(prints_json: bool, most: Sequence[str], least: Sequence[str], **flags: Any) -> None:
    """Run your agent through scripted calls in three arms: off, steer and hold."""
    limits = [Limit.parse(text, False) for text in most] + [Limit.parse(t, True) for t in least]
    calls = _planned(flags)
    run = _Run(calls, flags)
    try:
        asyncio.run(run.play())
    except KeyboardInterrupt:
        run.stop = "interrupted", _INTERRUPTED
    finished = run.report(prints_json)
    if run.stop:
        cause, status = run.stop
        click.echo(f"Error: {cause}", err=True)
        kept = f"{len(finished)} of {len(calls)} calls are kept."
        click.echo(f"{kept} Run the same command to carry on.", err=True)
        sys.exit(status)
    failures = [failure for limit in limits if (failure := limit.failure(finished))]
    for failure in failures:
        click.echo(f"Limit missed: {failure}", err=True)
    if failures:
        sys.exit(_LIMIT_MISSED)


class _Run:
    def __init__(self, calls: list[PlannedCall], flags: dict[str, Any]) -> None:
        self._calls, self._flags = calls, flags
        self._addresses = {role: found for role in _ROLES if (found := _address(role, flags))}
        self._begun: tuple[Simulation, RunFolder] | None = None
        self.stop: tuple[str, int] | None = None
        """Why the run is unfinished, and the exit status."""

    async def play(self) -> None:
        flags = self._flags
        async with AsyncExitStack() as stack:
            brain = await stack.enter_async_context(
                supercharge(
                    scenario=flags["scenario"],
                    directive_contract=flags["contract"],
                    llm=flags["llm"],
                    reason=flags["reason"],
                    audit=None,
                )
            )
            agent = flags["agent_url"], flags["agent_model"]
            settings = {
                "supervisor": brain.host.setup.model_dump(mode="json"),
                "reasoner": brain.host.reasoner and (brain.host.reasoner.name, flags["reason"]),
                "endpoints": [
                    asdict(each) | {"timeout": None, "retries": None, "key_env": None}
                    for each in self._addresses.values()
                ],
                "tool_calls": flags["tool_calls"],
                # With a folder named, --calls may grow between one attempt and the next.
                "calls": None if flags["out"] else [fingerprint(call) for call in self._calls],
            }
            folder = RunFolder(flags["out"], agent, settings, flags["reuse"])
            models = {r: Endpoint(each, folder.replies) for r, each in self._addresses.items()}
            for model in models.values():
                stack.push_async_callback(model.aclose)
            if folder.replies:
                click.echo(f"Carrying on with {len(folder.replies)} kept replies.", err=True)
            cast = Cast(models["agent"], models.get("caller"), flags["tool_calls"] == "script")
            simulation = Simulation(brain, cast, models.get("judge"), kept=folder.calls)
            self._begun = simulation, folder
            with _progress(len(self._calls)) as advance:
                await simulation.run(self._calls, flags["parallel"], advance)
            if simulation.failure:
                self.stop = str(simulation.failure), _UNFINISHED

    def report(self, prints_json: bool) -> list[Compared]:
        """Report on whatever has finished."""
        if self._begun is None or not self._begun[0].finished:
            return []
        simulation, folder = self._begun
        finished, planned = simulation.finished, len(self._calls)
        summary = orjson.dumps(as_json(finished), option=orjson.OPT_APPEND_NEWLINE)
        if prints_json:
            click.echo(summary, nl=False)
        else:
            terminal.show(Console(), finished, planned)
        about = " ".join(f"{r.title()}: {each.model}." for r, each in self._addresses.items())
        folder.finish(page.html(finished, planned, about), summary, is_whole=self.stop is None)
        if silent := counts(finished, "off")["silent"]:
            click.echo(f"Warning: the agent said nothing in {silent} of the calls.", err=True)
        click.echo(f"Report: {folder.page}", err=True)
        return finished


def _planned(flags: dict[str, Any]) -> list[PlannedCall]:
    prompt = read_prompt(flags["prompt"]) if flags["prompt"] else None
    tools = read_tools(flags["tools"]) if flags["tools"] else ()
    count = flags["calls"] or (None if flags["scripts"] else _BUNDLED_CALLS)
    return plan(load_calls(flags["scripts"], prompt, tools), count, flags["seed"])


def _address(role: str, flags: dict[str, Any]) -> Address | None:
    url, model, key_env, pairs = (
        flags[f"{role}_{name}"] for name in ("url", "model", "key_env", "option")
    )
    if role != "agent" and not (url or model or key_env or pairs):
        return None
    if not (url and model):
        raise ConfigError(f"the {role} needs both --{role}-url and --{role}-model")
    options = {}
    for name, equals, text in (pair.partition("=") for pair in pairs):
        if not (name and equals):
            raise ConfigError(f"--{role}-option: should be KEY=JSON, as in temperature=0.2")
        try:
            options[name] = orjson.loads(text)
        except ValueError:
            options[name] = text
    return Address(url, model, role, key_env, options, flags["timeout"], flags["retries"])


@contextmanager
def _progress(total: int) -> Iterator[Callable[[Compared], None]]:
    """A bar on a terminal. In a CI log, a line at every tenth."""
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Calls", total=total)

        def advance(_: Compared) -> None:
            bar.advance(task)
            done = int(bar.tasks[0].completed)
            if bar.disable and done * 10 // total > (done - 1) * 10 // total:
                click.echo(f"{done}/{total} calls", err=True)

        yield advance
