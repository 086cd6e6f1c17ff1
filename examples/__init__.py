"""The bundled example and the starter experiment."""

from pathlib import Path

EXAMPLE = Path(__file__).with_name("example.toml")
STARTER = Path(__file__).with_name("starter.toml")
