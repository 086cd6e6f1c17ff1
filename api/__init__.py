"""Knockon's Python API: read posts, build and verify one graph, or run an experiment. Only `__all__` is public."""

from ..data_contracts.errors import InputError, KnockonError
from ..models.graphs.findings import Finding, ReferencePath, Statement
from ..models.graphs.graph import Chain, Edge, Graph, Repair
from ..models.graphs.metrics import Metrics
from .experiments import Results, run
from .graphs import build_graph, measure, to_networkx
from .posts import Event, Link, Post, read
from .verdicts import verify

__all__ = [
    "Chain",
    "Edge",
    "Event",
    "Finding",
    "Graph",
    "InputError",
    "KnockonError",
    "Link",
    "Metrics",
    "Post",
    "ReferencePath",
    "Repair",
    "Results",
    "Statement",
    "build_graph",
    "measure",
    "read",
    "run",
    "to_networkx",
    "verify",
]
