"""References, and what they say of each edge."""

from ..table import Column, Table
from .graphs import CAUSE, EFFECT, GRAPH_COLUMNS, SETUP_COLUMNS

REFERENCE = Column("reference", "text", "The name of the [reference] section.")
MATCHER = Column("matcher", "text", "How events were matched to the reference's.")

REFERENCE_PAIRS = Table(
    "reference_pairs",
    "One row per distinct edge of a reference, in lower case.",
    key=("reference", "cause", "effect"),
    columns=(
        REFERENCE,
        CAUSE,
        EFFECT,
        Column(
            "polarity",
            "text",
            "negative where the cause prevents or fails to produce; mixed where the edge's rows differ.",
            one_of=("positive", "negative", "mixed"),
        ),
        Column("statements", "integer", "How many rows of the reference state the edge.", minimum=1),
    ),
)

EVENT_MATCHES = Table(
    "event_matches",
    "One row per accepted match of a graph's event to a reference's event.",
    key=("reference", "matcher", "event", "reference_event"),
    columns=(
        REFERENCE,
        MATCHER,
        Column("event", "text", "The event as it stands in graph_edges."),
        Column("reference_event", "text", "The event as it stands in reference_pairs."),
        Column("score", "number", "Their similarity.", minimum=0, maximum=1),
    ),
)

LINK_VERDICTS = Table(
    "link_verdicts",
    "One row per edge that a model stated, reference and matcher.",
    key=("graph_id", "cause", "effect", "reference", "matcher"),
    columns=(
        *GRAPH_COLUMNS,
        CAUSE,
        EFFECT,
        REFERENCE,
        MATCHER,
        Column("mentions", "integer", "How often the graph's chains state the edge.", minimum=1),
        Column(
            "verdict",
            "text",
            "valid (the reference has a path this way only), invalid (it has one the other way) or not_verifiable.",
            one_of=("valid", "invalid", "not_verifiable"),
        ),
        Column(
            "reason",
            "text",
            "Why a link is not verifiable: unmatched (an end has no match) or no_path.",
            nullable=True,
            one_of=("unmatched", "no_path"),
        ),
    ),
)

VALIDITY_SUMMARY = Table(
    "validity_summary",
    "One row per set-up, data set, reference and matcher. Counts are of links, repeats included.",
    key=("setup_id", "dataset", "reference", "matcher"),
    columns=(
        *SETUP_COLUMNS,
        REFERENCE,
        MATCHER,
        Column("links", "integer", "Links that the chains state."),
        Column("matched", "integer", "Those with a match for both ends."),
        Column("valid", "integer", "Those that the reference supports."),
        Column("invalid", "integer", "Those that it has in reverse."),
        Column("accuracy", "number", "valid / (valid + invalid).", nullable=True),
    ),
)

TABLES = (REFERENCE_PAIRS, EVENT_MATCHES, LINK_VERDICTS)
VIEWS = (VALIDITY_SUMMARY,)
