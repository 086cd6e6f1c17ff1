"""Knockon's Python API: build and measure one graph, with no Prefect. Nothing outside `__all__` is public."""

from ..data_contracts.errors import InputError, KnockonError
from ..models.graphs.graph import Chain, Edge, Graph, Repair
from ..models.graphs.metrics import Metrics
from .graphs import build_graph, measure, to_networkx

__all__ = [
    "Chain",
    "Edge",
    "Graph",
    "InputError",
    "KnockonError",
    "Metrics",
    "Repair",
    "build_graph",
    "measure",
    "to_networkx",
]
