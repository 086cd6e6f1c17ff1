"""What the graph explorer shows: the pairs, each pair's links, and the evidence for their verdicts."""

from ..warehouse.query import ask
from .packing import pack, pack_text
from .source import Source

MAX_EDGES = 500_000
MAX_PAIRS = 10_000

# With the set-ups whose graph of the pair is stale. A set-up that has only stale graphs says so in its name.
_PAIRS = """
SELECT shown_pairs.*, coalesce(stale_setups, []) AS stale, coalesce(failures, []) AS failures
FROM shown_pairs
LEFT JOIN (
    SELECT dataset, pair_id, list(setup) AS stale_setups
    FROM graph_metrics JOIN setups USING (experiment, setup_id) JOIN shown_setups USING (setup_id)
    WHERE experiment = $1 AND graph_metrics.stale AND setups.stale IS NOT TRUE
    GROUP BY ALL
) USING (dataset, pair_id)
LEFT JOIN (
    SELECT dataset, pair_id, list({setup: setup, reason: plain_reason(reason, will_retry)} ORDER BY setup) AS failures
    FROM pair_failures JOIN shown_setups USING (setup_id)
    WHERE experiment = $1
    GROUP BY ALL
) USING (dataset, pair_id)
ORDER BY pair
"""


def explorer_blocks(source: Source) -> dict[str, str]:
    """Each pair is packed by itself, so that opening the page unpacks one."""
    source.answer("setups")
    source.answer("pairs", MAX_EDGES, MAX_PAIRS)
    pairs = ask(source.connection, _PAIRS, [source.experiment]).named_rows()
    setups = ask(source.connection, "FROM shown_setups ORDER BY setup").named_rows()
    if not pairs:
        return {}
    return {
        "pairs": pack({"pairs": pairs, "setups": setups}),
        "evidence": pack({"paths": source.rows("evidence"), "statements": source.rows("statements")}),
        **{f"pair-{number}": pack_text(links) for number, links in source.answer("links").rows},
        "pair-links": pack(dict(source.answer("pair_links").rows)),
    }
