"""Checks links against a reference, for notebooks and scripts."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..adapters.lake.workspace import Workspace
from ..adapters.readers.experiment_file import given_reference, validated
from ..data_contracts.errors import InputError
from ..data_contracts.experiment.experiment import Experiment
from ..data_contracts.experiment.graphs import GraphsSpec, Matcher
from ..flows.single import check_links
from ..models.graphs.findings import Finding
from ..models.graphs.graph import Graph
from .notices import as_warnings


def verify(
    links: Graph | Iterable[tuple[str, str]],
    reference: str | Path,
    *,
    columns: Mapping[str, str] | None = None,
    matcher: Matcher = "semantic",
    home: str | Path | None = None,
    mined: bool | None = None,
    max_steps: int | None = None,
) -> list[Finding]:
    """What the reference file says of each distinct (cause, effect), or of each edge of a graph that a model stated.

    HTML, PDF and Markdown are documents to mine, and so is plain text if `mined` says so.
    With `home`, statements, embeddings and matches are kept in that workspace and never computed twice.
    """
    given = [(e.cause, e.effect) for e in links.edges if e.origin == "model"] if isinstance(links, Graph) else [*links]
    for link in given:
        if not (isinstance(link, tuple | list) and len(link) == 2 and all(isinstance(end, str) for end in link)):
            raise InputError(f"{link!r} is not a link. Give a graph, or a list of (cause, effect) pairs of texts.")
    if not isinstance(reference, str | Path):
        raise InputError(f"{reference!r} is not a path. Give one reference: a file, a folder or a glob.")
    spec = given_reference(reference, mined) | ({"columns": columns} if columns else {})
    spec |= {} if max_steps is None else {"max_steps": max_steps}
    name = Path(reference).stem or "reference"
    experiment = validated(Experiment, {"name": "verify", "reference": {name: spec}}, "verify")
    matchers = validated(GraphsSpec, {"models": ["any"], "matchers": [matcher]}, "verify").chosen_matchers
    with tempfile.TemporaryDirectory(prefix="knockon-") as scratch, as_warnings():
        pairs = [(cause, effect) for cause, effect in given]
        return check_links(pairs, experiment, matchers, Workspace.at(home or scratch))
