"""A reader in the folder of a saved classifier."""

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from ...data_contracts.errors import InputError
from ..classifiers.saved import WEIGHTS_FILE, SavedClassifier
from .base import Base
from .calibration import Calibration, Curve
from .network import Network
from .reader import Reader
from .weights import packed, unpacked


def save_weights(network: Network, folder: Path) -> None:
    save_file(packed(network), folder / WEIGHTS_FILE)


def load_network(folder: Path) -> Network:
    try:
        return unpacked(load_file(folder / WEIGHTS_FILE), Network())
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise InputError(f"The reader in {folder} is damaged: {error}. Export it again.") from None


def described(calibration: Calibration) -> dict[str, Any]:
    """As fields of `SavedClassifier`."""
    curves = {"calibration": calibration.given_link, "event_curve": calibration.event, "link_curve": calibration.link}
    return {name: (*curve.weights, curve.bias) for name, curve in curves.items()} | {"threshold": calibration.threshold}


def load_calibration(folder: Path) -> Calibration:
    saved = SavedClassifier.read(folder)
    if not (saved.event_curve and saved.link_curve):
        raise InputError(f"The reader in {folder} is damaged: it has no calibration. Export it again.")
    curves = (Curve(values[:-1], values[-1]) for values in (saved.event_curve, saved.link_curve, saved.calibration))
    return Calibration(*curves, threshold=saved.threshold)


def load_reader(folder: Path, base: Base, calibration: Calibration, device: torch.device) -> Reader:
    network = load_network(folder).to(device)
    if device.type != "cpu":
        return Reader(network, base, calibration)
    from .quantised import QuantisedLayers

    layers = QuantisedLayers(network.layers)
    del network.layers[:]
    return Reader(network, base, calibration, layers)
