"""Knockon's Python API: build, measure and verify one graph, with no Prefect. Nothing outside `__all__` is public."""

from ..data_contracts.errors import InputError, KnockonError
from ..models.graphs.findings import Finding, ReferencePath, Statement
from ..models.graphs.graph import Chain, Edge, Graph, Repair
from ..models.graphs.metrics import Metrics
from .graphs import build_graph, measure, to_networkx
from .verdicts import verify

__all__ = [
    "Chain",
    "Edge",
    "Finding",
    "Graph",
    "InputError",
    "KnockonError",
    "Metrics",
    "ReferencePath",
    "Repair",
    "Statement",
    "build_graph",
    "measure",
    "to_networkx",
    "verify",
]
