"""The miner's network. A BERT encoder's lower layers find the cues, and its upper ones read the sentence once for each.

Shapes: B passages, C cues, T pieces, H the encoder's width.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import safe_open
from tokenizers import Encoding, Tokenizer
from torch import Tensor, nn

from ..reader.base import pretrained_layers, pretrained_start
from ..reader.network import EPSILON, WIDTH, Layers
from .statements import SIGNS, STATUSES

PASSAGE_PIECES = 128
OUTSIDE, CAUSE_BEGINS, IN_CAUSE, EFFECT_BEGINS, IN_EFFECT = TAGS = range(5)
_OVERLAP_PIECES = 40
_LAYERS, _LOWER_LAYERS = 6, 4
_FARTHEST = 16
Run = Callable[[Tensor, Tensor], Tensor]


class CueLogits(NamedTuple):
    tags: Tensor  # [C, T, tags]
    signs: Tensor  # [C, signs]
    statuses: Tensor  # [C, statuses]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.zeros(PASSAGE_PIECES, WIDTH))
        self.norm = nn.LayerNorm(WIDTH, EPSILON)
        self.lower, self.upper = Layers(_LOWER_LAYERS), Layers(_LAYERS - _LOWER_LAYERS)
        # Tells each piece where the cue is: exactly, and on which side.
        self.distances = nn.Parameter(0.02 * torch.randn(2 * _FARTHEST + 1, WIDTH))
        self.sides = nn.Parameter(torch.tensor([[0.1], [0.4], [0.1]]) * torch.randn(3, WIDTH))
        self.of_cue = nn.Linear(WIDTH, WIDTH)
        self.cue_head, self.tag_head = _head(1), _head(len(TAGS))
        self.kind_head = _head(len(SIGNS) + len(STATUSES))

    def read(self, vectors: Tensor, lengths: Tensor, lower: Run | None = None) -> tuple[Tensor, Tensor]:
        """The states [B, T, H], and whether each piece starts a cue. `lower` stands in for the network's own."""
        states = (lower or self.lower)(self.norm(vectors + self.positions[: vectors.shape[1]]), lengths)
        return states, self.cue_head(states)[..., 0].float()

    def read_cues(
        self, states: Tensor, lengths: Tensor, rows: Tensor, at: Tensor, upper: Run | None = None
    ) -> CueLogits:
        offsets = torch.arange(states.shape[1], device=at.device) - at[:, None]
        marks = self.distances[offsets.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST] + self.sides[offsets.sign() + 1]
        read = (upper or self.upper)(states[rows] + marks, lengths[rows])
        cues = read[torch.arange(len(at), device=at.device), at]
        signs, statuses = self.kind_head(cues).float().split([len(SIGNS), len(STATUSES)], -1)
        return CueLogits(self.tag_head(read + self.of_cue(cues)[:, None]).float(), signs, statuses)


def _head(outputs: int) -> nn.Module:
    return nn.Sequential(nn.Dropout(0.1), nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, outputs))


class Base:
    """The pretrained encoder that the miner starts from, and whose vocabulary and embeddings it keeps."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(PASSAGE_PIECES, stride=_OVERLAP_PIECES)
        self._file = safe_open(folder / "model.safetensors", "pt")
        self._embeddings = self._file.get_tensor("embeddings.word_embeddings.weight")

    def passages(self, text: str) -> list[Encoding]:
        """One, unless the sentence is very long."""
        encoding = self.tokenizer.encode(text)
        return [encoding, *encoding.overflowing]

    def batch(self, pieces: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
        padded = nn.utils.rnn.pad_sequence([torch.tensor(one) for one in pieces], batch_first=True)
        return self._embeddings[padded].to(device), torch.tensor([*map(len, pieces)], device=device)

    def untrained_network(self) -> Network:
        network, get = Network(), self._file.get_tensor
        state = pretrained_start(get, PASSAGE_PIECES) | pretrained_layers(get, "lower", range(_LOWER_LAYERS))
        state |= pretrained_layers(get, "upper", range(_LOWER_LAYERS, _LAYERS))
        network.load_state_dict(network.state_dict() | state)
        return network
