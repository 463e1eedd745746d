"""Sets confidences on the held-back businesses, and reports how well each label is read there."""

from dataclasses import fields

import torch
from torch import Tensor
from torch.nn import functional

from supafone_sidecar.nlu.labels import HEADS, MANY_APPLY
from training.examples import Group
from training.fit import LABELS, POSITIVE_WEIGHT, SAME_QUESTION, Outputs, Trainer
from training.network import SIZES, probabilities

# What a false alarm costs beside a miss. It is 1 for any other label.
_FALSE_ALARM_COSTS = {
    "emergency": 0.6,
    "crisis": 0.5,
    "upset": 0.6,
    "override": 1.5,
    "machine": 1.5,
}


@torch.no_grad()
def held_back_outputs(trainer: Trainer, groups: list[Group]) -> Outputs:
    steps = [trainer.outputs(step) for step in trainer.steps(groups)]
    return Outputs(*(torch.cat([getattr(s, f.name) for s in steps]) for f in fields(Outputs)))


def calibration(out: Outputs) -> tuple[Tensor, Tensor, float]:
    """A scale and a shift for each label's log odds, and a scale for the backing head's.

    A head's labels share one scale, since a label alone has too few held-back examples to fit it.
    """
    scales = []
    heads = zip(HEADS, out.logits.split(SIZES, -1), out.targets.split(SIZES, -1), strict=True)
    for head, logits, targets in heads:
        scales += [_best_scale(logits, targets, head in MANY_APPLY)] * len(HEADS[head])
    costs = [
        POSITIVE_WEIGHT * _FALSE_ALARM_COSTS.get(name, 1.0) if head in MANY_APPLY else 1.0
        for head, name in LABELS
    ]
    backing = _best_scale(out.backing, out.is_backed, True)
    return torch.tensor(scales), -torch.tensor(costs).log(), backing


def _best_scale(logits: Tensor, targets: Tensor, many_apply: bool) -> float:
    known = targets >= 0

    def loss(scale: float) -> float:
        if not many_apply:
            return -float(((logits * scale).log_softmax(-1) * targets * known).sum())
        scaled = logits[known] * scale
        return float(functional.binary_cross_entropy_with_logits(scaled, targets[known]))

    return min((step / 20 for step in range(6, 31)), key=loss)


def report(out: Outputs, scale: Tensor, shift: Tensor) -> str:
    scores = probabilities(out.logits * scale + shift)
    columns = [(".".join(name), scores[:, n], out.targets[:, n]) for n, name in enumerate(LABELS)]
    rows = [f"{'label':24} found of   false of"]
    columns.append(("backs", out.backing.sigmoid(), out.is_backed))
    columns.append(("same question", out.likeness - SAME_QUESTION + 0.5, out.is_same))
    for name, score, target in columns:
        raised, true, false = score >= 0.5, target > 0, target == 0
        counts = (raised & true, true, raised & false, false)
        rows.append(f"{name:24}" + "".join(f"{int(each.sum()):5}" for each in counts))
    rows.append(f"likeness to the base model's meaning: {1 - out.drift.mean():.3f}")
    return "\n".join(rows)
