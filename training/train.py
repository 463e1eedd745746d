"""Rebuilds the encoder: `python -m training.train PUBLIC_DATA_FOLDER`.

Each round goes on from the one before. It sees the data that was written for it, after reading the
earlier round's errors, beside the earlier examples that are still hard.
"""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

import torch
from huggingface_hub import snapshot_download

from supafone_sidecar.nlu.encoder import BUNDLED
from training import public, written
from training.calibrate import calibration, held_back_outputs, report
from training.corpus import DATA
from training.examples import Group
from training.export import export
from training.fit import Trainer
from training.network import Network
from training.vocabulary import pruned

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"


@dataclass
class Round:
    rate: float
    shares: tuple[float, ...]


ROUNDS = {
    1: Round(1.5e-4, (1.0,)),
    2: Round(2e-4, (1.0, 0.45, 0.45)),
    3: Round(1.7e-4, (0.55, 0.4, 0.3)),
    4: Round(1.4e-4, (0.35, 0.3, 0.25)),
}


def groups_of(number: int, folder: Path) -> list[Group]:
    """A file named `r2-…` joins in round 2, and one with no such start in round 1."""

    def files(kind: str) -> list[Path]:
        found = sorted((DATA / kind).glob("*.txt"))
        return [path for path in found if int(re.match(r"r(\d)-|", path.name)[1] or 1) == number]

    kinds = ("scenes", "callers", "tools", "questions")
    groups = [group for kind in kinds for path in files(kind) for group in written.read(path)]
    real = list(public.labelled_calls(folder, files("labels")))
    written.forget_unlabelled(real)
    groups += [*real, *public.labelled_tools(folder, files("labels"))]
    if number == 1:
        groups += public.agent_sentences(folder)
        groups += public.crowd_turns(folder)
        groups += public.caller_intents(folder)
    if number == 3:
        groups += [*public.crowd_claims(folder), *public.small_talk(folder)]
    if number == 4:
        groups += public.crowd_facts(folder)
    return groups


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("public", type=Path, help="the folder that holds train-*.jsonl.gz")
    parser.add_argument("--out", type=Path, default=BUNDLED)
    parser.add_argument("--checkpoints", type=Path, default=Path("build/training"))
    parser.add_argument("--rounds", type=int, default=len(ROUNDS))
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.manual_seed(0)
    options.checkpoints.mkdir(parents=True, exist_ok=True)
    wanted = ["tokenizer.json", "model.safetensors"]
    base = Path(snapshot_download(BASE, revision=REVISION, allow_patterns=wanted))
    data = {number: groups_of(number, options.public) for number in range(1, options.rounds + 1)}
    tokenizer, kept = pruned(base, (e.text for group in data[1] for e in group.examples))
    network = Network(base, kept)
    trainer = Trainer(network, tokenizer)
    so_far: list[Group] = []
    for number, groups in data.items():
        plan, checkpoint = ROUNDS[number], options.checkpoints / f"round-{number}.pt"
        so_far += [group for group in groups if not group.is_held_back]
        if checkpoint.exists():
            weights, trainer.losses = torch.load(checkpoint)
            network.load_state_dict(weights, strict=False)
        else:
            trainer.fit(so_far, plan.rate, plan.shares)
            weights = {name: p for name, p in network.named_parameters() if p.requires_grad}
            torch.save((weights, trainer.losses), checkpoint)
    held_back = [group for groups in data.values() for group in groups if group.is_held_back]
    outputs = held_back_outputs(trainer, held_back)
    scale, shift, backing_scale = calibration(outputs)
    export(network, tokenizer, (scale, shift, backing_scale), options.out)
    print(report(outputs, scale, shift))


if __name__ == "__main__":
    main()
