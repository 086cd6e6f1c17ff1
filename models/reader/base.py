"""The pretrained encoder that the reader starts from, and whose vocabulary and embeddings it keeps."""

from collections.abc import Callable
from itertools import product
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor

from .network import LAYERS, Batch, Network
from .words import Passage, Vocabulary

_LAYER_PARTS = {
    "mix": "attention.output.dense",
    "first_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "second_norm": "output.LayerNorm",
}


class Base:
    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder / "tokenizer.json")
        self._file = safe_open(folder / "model.safetensors", "pt")
        self._embeddings = self._file.get_tensor("embeddings.word_embeddings.weight")

    def batch(self, passages: list[Passage], device: torch.device) -> Batch:
        return Batch.of(passages, self.vocabulary, self._embeddings, device)

    def untrained_network(self) -> Network:
        network, get = Network(), self._file.get_tensor
        state = pretrained_start(get, len(network.positions)) | pretrained_layers(get, "layers", range(LAYERS))
        network.load_state_dict(network.state_dict() | state)
        return network


def pretrained_start(get: Callable[[str], Tensor], length: int) -> dict[str, Tensor]:
    """`get` gives a BERT encoder's tensors by name."""
    positions = get("embeddings.position_embeddings.weight")[:length]
    state = {"positions": positions + get("embeddings.token_type_embeddings.weight")[0]}
    return state | {f"norm.{kind}": get(f"embeddings.LayerNorm.{kind}") for kind in ("weight", "bias")}


def pretrained_layers(get: Callable[[str], Tensor], name: str, layers: range) -> dict[str, Tensor]:
    state = {}
    for (number, layer), kind in product(enumerate(layers), ("weight", "bias")):
        theirs = f"encoder.layer.{layer}"
        projections = [get(f"{theirs}.attention.self.{part}.{kind}") for part in ("query", "key", "value")]
        state[f"{name}.{number}.attend.{kind}"] = torch.cat(projections)
        state |= {
            f"{name}.{number}.{ours}.{kind}": get(f"{theirs}.{part}.{kind}") for ours, part in _LAYER_PARTS.items()
        }
    return state
