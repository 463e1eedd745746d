"""Writes the folder that the product loads: the int8 graph, tokenizer and backing head."""

import copy
import hashlib
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer
from torch import Tensor, nn

from training.network import Network


class ByteWords(nn.Module):
    """Word vectors as bytes. A scale for each keeps a few large ones from blurring the rest."""

    def __init__(self, words: Tensor) -> None:
        super().__init__()
        self.scales = nn.Buffer(words.abs().amax(1, keepdim=True) / 127)
        self.bytes = nn.Buffer((words / self.scales).round().to(torch.int8))

    def forward(self, tokens: Tensor) -> Tensor:
        return self.bytes[tokens].float() * self.scales[tokens]


@torch.no_grad()
def export(
    network: Network, tokenizer: Tokenizer, calibration: tuple[Tensor, Tensor, float], folder: Path
) -> None:
    scale, shift, backing_scale = calibration
    network = copy.deepcopy(network).eval()
    network.labels.weight *= scale[:, None]
    network.labels.bias.mul_(scale).add_(shift)
    network.set_submodule("words", ByteWords(network.words.weight))
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        full = Path(scratch) / "full.onnx"
        torch.onnx.export(
            network,
            (torch.tensor(tokenizer.encode("An example.").ids),),
            full,
            input_names=["tokens"],
            output_names=["scores", "link", "meaning"],
            dynamic_axes={"tokens": {0: "length"}},
            opset_version=17,
            dynamo=False,
        )
        in_layers = [node.name for node in onnx.load(full).graph.node if "er." in node.name]
        # Seven-bit weights, because eight overflow on processors with no VNNI instructions.
        quantize_dynamic(
            full,
            folder / "encoder.onnx",
            op_types_to_quantize=["MatMul"],
            nodes_to_quantize=in_layers,
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
    model = onnx.load(folder / "encoder.onnx")
    model.doc_string = "minilm-" + hashlib.sha256(model.SerializeToString()).hexdigest()[:8]
    onnx.save(model, folder / "encoder.onnx")
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    np.savez(
        folder / "backing.npz",
        hidden=network.hidden.weight.numpy(),
        hidden_bias=network.hidden.bias.numpy(),
        out=(network.out.weight * backing_scale).numpy(),
        out_bias=(network.out.bias * backing_scale).numpy(),
    )
