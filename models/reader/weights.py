"""Saves the network with a byte for each weight of its matrices, and a scale for each of their rows."""

from collections.abc import Mapping
from typing import TypeVar

import torch
from torch import Tensor, nn

Network = TypeVar("Network", bound=nn.Module)

_SCALES = ".scales"
# Smaller tensors are kept whole, at no cost to speak of.
_LEAST_QUANTISED = 60_000


def quantise(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """Quantising the product of the two again gives the same two."""
    scales = matrix.abs().amax(1).clamp(min=1e-8) / 127
    return (matrix / scales[:, None]).round().to(torch.int8), scales


def packed(network: nn.Module) -> dict[str, Tensor]:
    tensors = {}
    for name, value in network.state_dict().items():
        if value.ndim == 2 and value.numel() >= _LEAST_QUANTISED:
            tensors[name], tensors[name + _SCALES] = quantise(value.cpu())
        else:
            tensors[name] = value.cpu().contiguous()
    return tensors


def unpacked(tensors: Mapping[str, Tensor], network: Network) -> Network:
    state = {
        name: value * tensors[name + _SCALES][:, None] if value.dtype == torch.int8 else value.clone()
        for name, value in tensors.items()
        if not name.endswith(_SCALES)
    }
    network.load_state_dict(state, assign=True)
    return network.eval()
