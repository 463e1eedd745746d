"""The encoder in torch: a 12-layer BERT whose lower layers are frozen, and its heads."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from supafone_sidecar.nlu.labels import HEADS, MANY_APPLY

WIDTH, LAYERS, FROZEN, ATTENTION_HEADS, LINK = 384, 12, 5, 12, 64
SIZES = [len(labels) for labels in HEADS.values()]
ACTION = slice(sum(SIZES[:2]), sum(SIZES[:3]))


class Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], number: int) -> None:
        super().__init__()
        self.qkv, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.mixed_norm, self.out_norm = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)
        sources = {
            "qkv": [f"attention.self.{part}" for part in ("query", "key", "value")],
            "mix": ["attention.output.dense"],
            "mixed_norm": ["attention.output.LayerNorm"],
            "up": ["intermediate.dense"],
            "down": ["output.dense"],
            "out_norm": ["output.LayerNorm"],
        }
        prefix = f"encoder.layer.{number}"
        self.load_state_dict(
            {
                f"{ours}.{part}": torch.cat([weights[f"{prefix}.{name}.{part}"] for name in theirs])
                for ours, theirs in sources.items()
                for part in ("weight", "bias")
            }
        )

    def forward(self, states: Tensor, may_see: Tensor | None = None) -> Tensor:
        rows, size = states.shape[0], WIDTH // ATTENTION_HEADS
        split = self.qkv(states).view(rows, -1, 3, ATTENTION_HEADS, size).permute(2, 0, 3, 1, 4)
        query, key, value = split.unbind(0)
        attended = functional.scaled_dot_product_attention(query, key, value, may_see)
        attended = attended.transpose(1, 2).reshape(rows, -1, WIDTH)
        states = self.mixed_norm(states + self.mix(attended))
        out: Tensor = self.out_norm(states + self.down(functional.gelu(self.up(states))))
        return out


class Network(nn.Module):
    def __init__(self, base: Path, kept_tokens: list[int]) -> None:
        super().__init__()
        weights = load_file(base / "model.safetensors")
        words = weights["embeddings.word_embeddings.weight"][kept_tokens]
        places = weights["embeddings.position_embeddings.weight"][:128]
        self.words = nn.Embedding.from_pretrained(words)
        self.places = nn.Embedding.from_pretrained(
            places + weights["embeddings.token_type_embeddings.weight"][0]
        )
        self.norm = nn.LayerNorm(WIDTH, 1e-12).requires_grad_(False)
        self.norm.load_state_dict(
            {part: weights[f"embeddings.LayerNorm.{part}"] for part in ("weight", "bias")}
        )
        layers = [Layer(weights, number) for number in range(LAYERS)]
        self.lower = nn.ModuleList(layers[:FROZEN]).requires_grad_(False)
        self.upper = nn.ModuleList(layers[FROZEN:])
        self.labels = nn.Linear(2 * WIDTH, sum(SIZES))
        self.link = nn.Linear(2 * WIDTH, 2 * LINK)
        self.meaning = nn.Linear(WIDTH, WIDTH)
        nn.init.eye_(self.meaning.weight)
        nn.init.zeros_(self.meaning.bias)
        features = LINK + 2 * sum(SIZES) + 4
        self.hidden, self.out = nn.Linear(features, 64), nn.Linear(64 + features, 1)
        with torch.no_grad():
            # It starts from "the same action, the same topic and the same words".
            self.out.weight[0, -4:], self.out.bias[0] = torch.tensor([3.0, 5.0, 2.5, 1.0]), -4.2

    def embed(self, tokens: Tensor) -> Tensor:
        embedded: Tensor = self.norm(self.words(tokens) + self.places.weight[: tokens.shape[0]])
        return embedded

    def heads(self, mean: Tensor, peak: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        pooled = torch.cat([mean, (peak - mean) / 2], -1)
        meaning = functional.normalize(self.meaning(mean), dim=-1)
        return self.labels(pooled), torch.tanh(self.link(pooled)), meaning

    def backs(
        self,
        scores: Tensor,
        link: Tensor,
        meaning: Tensor,
        said: Tensor,
        use: Tensor,
        words: Tensor,
    ) -> Tensor:
        """Log odds. `Encoder.backs` does the same sum at run time."""
        same_action = (scores[said, ACTION] * scores[use, ACTION]).sum(-1, keepdim=True)
        likeness = (meaning[said] * meaning[use]).sum(-1, keepdim=True)
        product = link[said, :LINK] * link[use, LINK:]
        product = functional.dropout(product, 0.3, training=torch.is_grad_enabled())
        features = torch.cat([product, scores[said], scores[use], same_action, likeness, words], -1)
        log_odds: Tensor = self.out(torch.cat([self.hidden(features).relu(), features], -1))
        return log_odds[:, 0]

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """One text, as it is exported."""
        states = self.embed(tokens)[None]
        for layer in (*self.lower, *self.upper):
            states = layer(states)
        logits, link, meaning = self.heads(states[0].mean(0), states[0].amax(0))
        return probabilities(logits), link, meaning


def probabilities(logits: Tensor) -> Tensor:
    parts = zip(HEADS, logits.split(SIZES, -1), strict=True)
    return torch.cat(
        [x.sigmoid() if head in MANY_APPLY else x.softmax(-1) for head, x in parts], -1
    )


def run_packed(layers: nn.ModuleList, texts: list[Tensor], row: int = 96) -> list[Tensor]:
    """Several short texts share a row, each seeing only itself, so little work goes to padding."""
    used: list[int] = []
    places = {}
    for number in sorted(range(len(texts)), key=lambda n: -len(texts[n])):
        size = len(texts[number])
        at = next((n for n, length in enumerate(used) if length + size <= row), len(used))
        used += [0] * (at == len(used))
        places[number] = at, slice(used[at], used[at] + size)
        used[at] += size
    states, owner = torch.zeros(len(used), row, WIDTH), torch.full((len(used), row), -1)
    for number, place in places.items():
        states[place], owner[place] = texts[number], number
    may_see = (owner[:, :, None] == owner[:, None, :])[:, None]
    for layer in layers:
        states = layer(states, may_see)
    order = [
        at * row + n
        for at, span in map(places.get, range(len(texts)))
        for n in range(span.start, span.stop)
    ]
    return list(states.view(-1, WIDTH)[order].split([len(text) for text in texts]))
