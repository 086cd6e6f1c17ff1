"""Unpacks what the first release wrote: see README.md."""

import tarfile
import tomllib
from pathlib import Path

from knockon.adapters.lake.workspace import Workspace


def unpack(folder):
    with tarfile.open(Path(__file__).with_name("released.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return Workspace.at(folder / "workspace")


def settings_of(folder, experiment, url):
    """An unpacked experiment file as a dict, with its models at the server `url`."""
    settings = tomllib.loads((folder / f"{experiment}.toml").read_text())
    for model in settings.get("models", {}).values():
        model["url"] = url
    return settings | {"name": experiment}
