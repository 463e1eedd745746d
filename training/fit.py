"""Fine-tunes the upper layers and the heads."""

import copy
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.labels import HEADS, MANY_APPLY
from supafone_sidecar.text.words import content_stems
from training.examples import Group, chance
from training.network import SIZES, Network, probabilities, run_packed

LABELS = [(head, label) for head, labels in HEADS.items() for label in labels]
SAME_QUESTION = 0.75
POSITIVE_WEIGHT = 2.0
"""Most labels are rare, and are learned slowly unless their examples count for more."""
_STEP_TOKENS, _WARM_UP = 720, 0.03
# On this share of the texts the meaning vector is held to the base model's, to keep it general.
_DISTILLED = 0.3


@dataclass
class Outputs:
    logits: Tensor
    targets: Tensor
    """-1 where the label is unknown."""
    backing: Tensor
    is_backed: Tensor
    likeness: Tensor
    is_same: Tensor
    paired: Tensor
    """The first text of each pair, and then of each two questions."""
    drift: Tensor


class Trainer:
    def __init__(self, network: Network, tokenizer: Tokenizer) -> None:
        """`network` must still have the base model's weights."""
        self.network, self._tokenizer = network, tokenizer
        self._base_upper = copy.deepcopy(network.upper)
        self.losses: dict[str, float] = {}
        """Each group's, when it was last seen."""
        self._random = random.Random(0)
        self._lower: dict[str, Tensor] = {}
        self._base_meaning: dict[str, Tensor] = {}

    def fit(self, groups: list[Group], rate: float, shares: tuple[float, ...]) -> None:
        """One pass for each share, over that share of the groups: mostly the new and the hard."""
        network = self.network
        heads = (network.labels, network.link, network.hidden, network.out)
        optimiser = torch.optim.AdamW(
            [
                {"params": [*network.upper.parameters(), *network.meaning.parameters()]},
                {"params": [p for head in heads for p in head.parameters()], "lr": 12 * rate},
            ],
            lr=rate,
            betas=(0.9, 0.99),
            fused=True,
        )
        rates = [settings["lr"] for settings in optimiser.param_groups]
        began = time.monotonic()
        for number, share in enumerate(shares):
            steps, total = list(self.steps(self._hardest(groups, share))), 0.0
            for at, step in enumerate(steps, 1):
                done = (sum(shares[:number]) + share * (at - 0.5) / len(steps)) / sum(shares)
                for settings, full in zip(optimiser.param_groups, rates, strict=True):
                    settings["lr"] = full * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
                total += self._learn(step)
                optimiser.step()
                optimiser.zero_grad()
                if at % 50 == 0:
                    seconds = time.monotonic() - began
                    print(f"{done:.0%}  loss {total / 50:.3f}  {seconds:.0f} s", flush=True)
                    total = 0.0

    def _hardest(self, groups: list[Group], share: float) -> list[Group]:
        """With luck an easy one is seen again too, so that it is not forgotten."""

        def need(group: Group) -> float:
            return (self.losses.get(group.key, 100.0) + 0.02) * self._random.expovariate(1) ** 1.5

        return sorted(groups, key=need, reverse=True)[: round(share * len(groups))]

    def _learn(self, step: list[Group]) -> float:
        out = self.outputs(step)
        losses = _losses(out)
        loss = losses.mean() + 4 * out.drift.sum() / len(losses)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0, foreach=True)
        by_group = losses.detach().split([len(group.examples) for group in step])
        self.losses |= {g.key: float(each.mean()) for g, each in zip(step, by_group, strict=True)}
        return loss.item()

    def steps(self, groups: list[Group]) -> Iterator[list[Group]]:
        step, tokens = [], 0
        for group in self._random.sample(groups, len(groups)):
            step.append(group)
            tokens += sum(len(self._tokenizer.encode(each.text)) for each in group.examples)
            if tokens >= _STEP_TOKENS:
                yield step
                step, tokens = [], 0
        if step:
            yield step

    def outputs(self, step: list[Group]) -> Outputs:
        network = self.network
        examples = [example for group in step for example in group.examples]
        texts = [example.text for example in examples]
        self._run_frozen([text for text in dict.fromkeys(texts) if text not in self._lower])
        lower = [self._lower[text].float() for text in texts]
        if torch.is_grad_enabled():
            lower = [functional.dropout(states, 0.1) for states in lower]
        states = run_packed(network.upper, lower)
        logits, link, meaning = network.heads(
            torch.stack([each.mean(0) for each in states]),
            torch.stack([each.amax(0) for each in states]),
        )
        pairs, questions, first = [], [], 0
        for group in step:
            pairs += [(first + said, first + use, backs) for said, use, backs in group.pairs]
            questions += [(first + one, first + other, it) for one, other, it in group.questions]
            first += len(group.examples)
        said, use, is_backed = torch.tensor(pairs, dtype=torch.long).view(-1, 3).T
        one, other, is_same = torch.tensor(questions, dtype=torch.long).view(-1, 3).T
        shared = [
            inputs.tool_stems(texts[use]).shared_with(content_stems(texts[said]))
            for said, use, _ in pairs
        ]
        words = torch.tensor(shared).view(-1, 2)
        drift = [
            1 - meaning[number] @ self._base_meaning[text]
            for number, text in enumerate(texts)
            if text in self._base_meaning
        ]
        return Outputs(
            logits,
            torch.tensor([[each.labels.get(label, -1.0) for label in LABELS] for each in examples]),
            network.backs(probabilities(logits).detach(), link, meaning.detach(), said, use, words),
            is_backed.float(),
            (meaning[one] * meaning[other]).sum(-1),
            is_same.float(),
            torch.cat([said, one]),
            torch.stack(drift) if drift else torch.zeros(1),
        )

    @torch.no_grad()
    def _run_frozen(self, texts: list[str]) -> None:
        if not texts:
            return
        tokens = [torch.tensor(self._tokenizer.encode(text).ids) for text in texts]
        states = run_packed(self.network.lower, list(map(self.network.embed, tokens)))
        self._lower |= {text: each.half() for text, each in zip(texts, states, strict=True)}
        if chosen := [text for text in texts if chance("meaning", text) < _DISTILLED]:
            base = run_packed(self._base_upper, [self._lower[text].float() for text in chosen])
            for text, each in zip(chosen, base, strict=True):
                self._base_meaning[text] = functional.normalize(each.mean(0), dim=0)


def _losses(out: Outputs) -> Tensor:
    """One for each text."""
    error = partial(functional.binary_cross_entropy_with_logits, reduction="none")
    of_questions = 0.4 * error(15 * (out.likeness - SAME_QUESTION), out.is_same)
    of_pairs = torch.cat([1.5 * error(out.backing, out.is_backed), of_questions])
    losses = torch.zeros(len(out.logits)).index_add(0, out.paired, of_pairs)
    heads = zip(HEADS, out.logits.split(SIZES, -1), out.targets.split(SIZES, -1), strict=True)
    for head, logits, targets in heads:
        known = targets >= 0
        if head in MANY_APPLY:
            weights = torch.tensor([2.0 if label == "done" else 1.0 for label in HEADS[head]])
            weights = weights * torch.where(targets > 0, POSITIVE_WEIGHT, 1.0) * known
            losses = losses + (error(logits, targets.clamp(min=0)) * weights).sum(-1)
        else:
            losses = losses - (logits.log_softmax(-1) * targets * known).sum(-1)
    return losses
