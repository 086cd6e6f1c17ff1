"""What the bundled example ends on: its brief, and its best-checked graph."""

from ..adapters.brief.composing import compose
from ..adapters.brief.content import Cell
from ..adapters.brief.writing import write_brief
from ..adapters.lake.workspace import Workspace
from ..adapters.warehouse.lookup import find_graph
from ..adapters.warehouse.query import ask, reading
from .explanation import show_published
from .terminal import print_table, say

_CORPUS = "flood"
_SECTIONS, _LISTS, _ITEMS = 2, 3, 2
_BEST_CHECKED = """
SELECT pairs.cause, pairs.effect FROM link_verdicts JOIN pairs USING (experiment, run_id, dataset, pair_id)
WHERE experiment = ? GROUP BY ALL ORDER BY count(is_valid) DESC, 1, 2 LIMIT 1
"""


def show_example(workspace: Workspace, experiment: str) -> None:
    brief = compose(workspace, [_CORPUS], None, experiment, False)
    say(f"\n{brief.title}", "bold underline")
    say(brief.subjects[0].extent)
    for section in brief.sections[:_SECTIONS]:
        rows = [(row.title, cell.count, _details(cell)) for row in section.rows for cell in row.cells if cell.count]
        print_table(["what", "posts", "details"], rows, section.title)
    say("\nWhat led to what", "bold")
    for chain in brief.subjects[0].chains:
        say(f"{' → '.join(chain.events)} ({chain.caption})")

    with reading(workspace) as connection:
        best = ask(connection, _BEST_CHECKED, [experiment]).rows
    wanted: dict[str, object] = {"model": None, "method": None, "mode": None, "iterations": None, "seed": None}
    if best and (found := find_graph(workspace, best[0][0], best[0][1], wanted)):
        say("\nA small model's graph, checked against a reference", "bold underline")
        show_published(found)

    page = workspace.reports / f"{experiment}-brief.html"
    write_brief(workspace, [_CORPUS], page, None, experiment, False)
    say(f"\nThe whole brief, with its posts, is {page}")


def _details(cell: Cell) -> str:
    lists = [(label, ", ".join(claim.text for claim in claims[:_ITEMS])) for label, claims in cell.lists().items()]
    return ". ".join(f"{label}: {items}" if label else items for label, items in lists[:_LISTS])
