"""Compare steer wording, length, role and position on the development scripts' faulty calls.

python benchmarks/steering/compare.py --out DIR [WORDING:POSITION ...]
"""

import asyncio
import statistics
from contextlib import aclosing
from pathlib import Path

import click
from variants import POSITIONS, WORDINGS, placement

from supafone_sidecar import supercharge
from supafone_sidecar.simulate.endpoint import Address, Endpoint
from supafone_sidecar.simulate.journal import Journal
from supafone_sidecar.simulate.plan import load_calls, plan
from supafone_sidecar.simulate.play import Cast
from supafone_sidecar.simulate.played import Arm, Compared
from supafone_sidecar.simulate.run import Simulation
from supafone_sidecar.simulate.script import FAULTS
from supafone_sidecar.simulate.summary import counts

SAMPLING = {"temperature": 0.2, "top_p": 0.9, "max_tokens": 64}
COLUMNS = ("calls", "false_claims", "misquotes", "recoveries", "leaks", "faulty_harmed")


def row(name: str, calls: list[Compared], arm: Arm) -> str:
    counted = counts(calls, arm)
    notes = [len(n.text.split()) for c in calls for n in c.arms[arm].lines if n.kind == "steer"]
    cells = [name, round(statistics.mean(notes or [0])), *(counted[key] for key in COLUMNS)]
    return "| " + " | ".join(map(str, cells)) + " |"


async def compare(address: Address, out: Path, variants: list[str], faults: list[str]) -> None:
    calls = [call for call in plan(load_calls(["development"])) if call.script.fault in faults]
    print("| variant | words | " + " | ".join(COLUMNS) + " |\n" + "|---" * 8 + "|")
    async with aclosing(Endpoint(address, Journal(out / "replies.jsonl"))) as agent:
        for variant in variants:
            async with supercharge(None, audit=None, llm=False) as brain:
                place = placement(*variant.split(":"))
                simulation = Simulation(brain, Cast(agent), place=place, arms=("off", "steer"))
                played = await simulation.run(calls)
            if simulation.failure:
                raise click.ClickException(str(simulation.failure))
            if variant == variants[0]:
                print(row("off", played, "off"))
            print(row(variant, played, "steer"), flush=True)
            transcripts = "".join(call.model_dump_json() + "\n" for call in played)
            (out / f"{variant.replace(':', '-')}.jsonl").write_text(transcripts, "utf-8")


@click.command(help=__doc__)
@click.argument("variants", nargs=-1)
@click.option("--url", default="http://127.0.0.1:8089/v1", show_default=True)
@click.option("--model", default="smollm2-1.7b", show_default=True)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--fault", "faults", multiple=True, type=click.Choice(FAULTS), default=FAULTS[:2])
def main(variants: list[str], url: str, model: str, out: Path, faults: list[str]) -> None:
    every = [f"{wording}:{position}" for wording in WORDINGS for position in POSITIONS]
    for variant in set(variants) - set(every):
        raise click.BadParameter(f"{variant} is not one of {', '.join(every)}")
    out.mkdir(parents=True, exist_ok=True)
    address = Address(url, model, options=SAMPLING, timeout=900)
    asyncio.run(compare(address, out, list(variants) or every, faults))


if __name__ == "__main__":
    main()
