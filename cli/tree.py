"""Draws a graph in the terminal, as a tree that grows from the cause."""

from collections.abc import Sequence

from rich.text import Text
from rich.tree import Tree

from ..adapters.warehouse.lookup import DrawnEdge
from ..models.graphs.findings import Finding
from .terminal import plain
from .verdicts import verdict_of


def trees(links: Sequence[DrawnEdge], found: Sequence[Finding] = ()) -> list[Tree]:
    """Each link appears once. A clean graph makes one tree; a graph with several sources makes several."""
    onward: dict[str, list[DrawnEdge]] = {}
    for link in sorted(links, key=lambda link: -link.support):
        onward.setdefault(link.cause, []).append(link)
    causes, effects = set(onward), {link.effect for link in links}

    verdicts: dict[tuple[str, str], list[str]] = {}
    for finding in found:
        if finding.is_valid is not None:
            verdicts.setdefault((finding.cause, finding.effect), []).append(verdict_of(finding))

    roots: list[Tree] = []
    for source in sorted(onward, key=effects.__contains__):
        if source not in onward:
            continue
        roots.append(Tree(plain(source, "bold")))
        stack = [(roots[-1], link) for link in reversed(onward.pop(source))]
        while stack:
            parent, link = stack.pop()
            drawn = link.effect in causes and link.effect not in onward
            said = ", ".join(verdicts.get((link.cause, link.effect), ()))
            branch = parent.add(_label(link, said, is_end=link.effect not in causes, drawn=drawn))
            stack += [(branch, child) for child in reversed(onward.pop(link.effect, []))]
    return roots


def _label(link: DrawnEdge, verdicts: str, is_end: bool, drawn: bool) -> Text:
    notes = [
        f"{link.support} chains" if link.support > 1 else None,
        "added, not stated" if link.origin == "anchor" else None,
        verdicts,
        "goes on as above" if drawn else None,
    ]
    label = plain(link.effect, "bold" if is_end else "")
    return label + plain(f"  ({'; '.join(filter(None, notes))})", "dim") if any(notes) else label
