"""The Hazard Information Profiles of UNDRR and the ISC, as the rows of a reference."""

from pathlib import Path
from typing import Any

from .scan.files import file_format, head

_MARK = "/terms/hips"


def is_hazard_profiles(path: Path) -> bool:
    return file_format(path) == "json_document" and _MARK in head(path)[:2_000]


def hazard_links(document: dict[str, Any]) -> list[dict[str, Any]] | None:
    """A row for each cause and effect that a profile lists. None for any other document."""
    nodes = document.get("nodes")
    if not isinstance(nodes, list) or not all(
        isinstance(node, dict) and _MARK in str(node.get("id")) for node in nodes
    ):
        return None
    names, rows = {node["id"]: node.get("label") for node in nodes}, []
    for node in nodes:
        name = names[node["id"]]
        for key, role in (("causes", "effects"), ("causedBy", "causes")):
            for other in map(names.get, node.get(key) or ()):
                cause, effect = (name, other) if role == "effects" else (other, name)
                words = {"statement": f"The profile of {name} lists {other} among its {role}.", "section": node["id"]}
                rows.append({"cause": cause, "effect": effect, "document": name, **words})
    return rows
