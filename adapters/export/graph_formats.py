"""One graph as GraphML, DOT or node-link JSON. Whatever an event holds, it stays text."""

import io
import json
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

import networkx

# XML has no spelling for these, and Graphviz copies them into its SVG.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"})
# Graphviz refuses a quoted string of more than 16 kB, and joins shorter ones that have a plus between them.
_DOT_PIECE_CHARACTERS = 2000


def node_link_json(graph: "networkx.DiGraph[str]") -> str:
    # With no "<" in it, the file can be pasted into a page's script.
    return json.dumps(networkx.node_link_data(graph), ensure_ascii=False, indent=1).replace("<", "\\u003c") + "\n"


def graphml(graph: "networkx.DiGraph[str]") -> str:
    flat: networkx.DiGraph[str] = networkx.DiGraph(**_flat(graph.graph))
    flat.add_nodes_from((node, _flat(facts)) for node, facts in graph.nodes(data=True))
    flat.add_edges_from((cause, effect, _flat(facts)) for cause, effect, facts in graph.edges(data=True))
    written = io.BytesIO()
    networkx.write_graphml_xml(flat, written)
    # A parser would read a bare carriage return as a line feed.
    return written.getvalue().decode().replace("\r", "&#13;")


def dot(graph: "networkx.DiGraph[str]") -> str:
    # To Graphviz, `model` and `mode` are settings of the layout.
    about = {f"knockon_{name}": value for name, value in graph.graph.items()}
    lines = [f"graph {_dot_list({'rankdir': 'LR', **about})}", 'node [shape="box", style="rounded"]']
    for node, facts in graph.nodes(data=True):
        look = {} if facts["role"] == "step" else {"style": "rounded,bold"}
        lines.append(f"{node} {_dot_list(facts | look)}")
    for cause, effect, facts in graph.edges(data=True):
        width = round(1 + math.log2(max(facts["support"], 1)), 2)
        look = {"penwidth": width, "style": "dashed" if facts["origin"] == "anchor" else "solid"}
        lines.append(f"{cause} -> {effect} {_dot_list(facts | look)}")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _flat(facts: Mapping[str, Any]) -> dict[str, Any]:
    """GraphML and DOT have no lists."""
    values = {key: json.dumps(v, ensure_ascii=False) if isinstance(v, list) else v for key, v in facts.items()}
    return {key: _UNWRITABLE.sub("\ufffd", v) if isinstance(v, str) else v for key, v in values.items()}


def _dot_list(facts: Mapping[str, Any]) -> str:
    return "[" + ", ".join(f"{_dot_text(key)}={_dot_text(str(value))}" for key, value in _flat(facts).items()) + "]"


def _dot_text(text: str) -> str:
    pieces = [text[start : start + _DOT_PIECE_CHARACTERS] for start in range(0, len(text), _DOT_PIECE_CHARACTERS)]
    return " + ".join(f'"{piece.translate(_DOT_ESCAPES)}"' for piece in pieces or [""])


FORMATS: dict[str, Callable[["networkx.DiGraph[str]"], str]] = {"graphml": graphml, "dot": dot, "json": node_link_json}
