"""What the graph explorer shows: the pairs, each pair's links, and the evidence for their verdicts."""

from ..warehouse.query import ask
from .packing import pack, pack_text
from .source import Source

MAX_EDGES = 500_000
MAX_PAIRS = 10_000


def explorer_blocks(source: Source) -> dict[str, str]:
    """Each pair is packed by itself, so that opening the page unpacks one."""
    source.answer("setups")
    source.answer("pairs", MAX_EDGES, MAX_PAIRS)
    pairs = ask(source.connection, "FROM shown_pairs ORDER BY pair").named_rows()
    setups = ask(source.connection, "FROM shown_setups ORDER BY setup").named_rows()
    if not pairs:
        return {}
    return {
        "pairs": pack({"pairs": pairs, "setups": setups}),
        "evidence": pack({"paths": source.rows("evidence"), "statements": source.rows("statements")}),
        **{f"pair-{number}": pack_text(links) for number, (links,) in enumerate(source.answer("links").rows)},
    }
