"""Two sides, A and B, set against each other on the same pairs.

Each view `changed_X` compares every experiment's last two published runs, and the table macro
`compare_X(a, b)` gives the same columns for any two runs or models. `experiment` and `run_id` are B's.
"""

from ..table import Column, Table
from .graphs import CAUSE, DATASET, EFFECT, PAIR_ID
from .validity import MATCHER, REFERENCE

_SIDES = (
    Column("setup_id", "text", "B's set-up."),
    Column("model", "text", "B's model or crowd."),
    Column("run_id_a", "text", "A's run."),
    Column("setup_id_a", "text", "A's set-up."),
    Column("model_a", "text", "A's model or crowd."),
)
_PAIR = (*_SIDES, DATASET, PAIR_ID)

COMPARISONS = (
    Table(
        "changed_setups",
        "One row per set-up and its nearest counterpart on the other side.",
        key=("setup_id",),
        columns=(
            *_SIDES,
            Column("method", "text", "B's method."),
            Column("mode", "text", "B's mode."),
            Column("model_differs", "boolean", "Whether the models' identities differ."),
            Column("also_differs", "text_list", "What else differs, and so muddies the comparison."),
        ),
    ),
    Table(
        "changed_graphs",
        "One row per compared set-up and pair that both sides were given.",
        key=("setup_id", "dataset", "pair_id"),
        columns=(
            *_PAIR,
            Column("pair", "text", "The pair, as cause → effect."),
            Column("graph_id_a", "text", "A's graph; null where it has none.", nullable=True),
            Column("graph_id", "text", "B's graph; null where it has none.", nullable=True),
        ),
    ),
    Table(
        "changed_edges",
        "One row per edge of the pairs that have a graph on both sides.",
        key=("setup_id", "dataset", "pair_id", "cause", "effect"),
        columns=(*_PAIR, CAUSE, EFFECT, Column("change", "text", "gained (only in B), lost (only in A) or kept.")),
    ),
    Table(
        "changed_metrics",
        "One row per compared set-up, data set and metric, over the pairs that have it on both sides.",
        key=("setup_id", "dataset", "metric"),
        columns=(
            *_SIDES,
            DATASET,
            Column("metric", "text", "A column of graph_metrics."),
            Column("pairs", "integer", "How many pairs the row rests on."),
            Column("mean_a", "number", "A's mean."),
            Column("mean_b", "number", "B's mean."),
            Column("difference", "number", "The mean of B − A."),
            Column("low", "number", "Its 95% bootstrap interval's lower end; null for one pair.", nullable=True),
            Column("high", "number", "The upper end.", nullable=True),
            Column(
                "seed_noise",
                "number",
                "The mean size of the same difference between either side and its own other seeds, if it has any.",
                nullable=True,
            ),
        ),
    ),
    Table(
        "changed_verdicts",
        "One row per verdict that flipped: a link's, or a whole graph's.",
        key=(),
        columns=(
            *_PAIR,
            REFERENCE,
            MATCHER,
            Column(
                "level",
                "text",
                "link, or graph: invalid if any of its links is, else valid if any is, else not_verifiable.",
            ),
            Column("cause", "text", "The link's cause; null for a graph.", nullable=True),
            Column("effect", "text", "The link's effect; null for a graph.", nullable=True),
            Column("verdict_a", "text", "A's verdict."),
            Column("verdict_b", "text", "B's verdict."),
        ),
    ),
)
