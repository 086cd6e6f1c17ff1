"""References, what they say of each link, and the evidence for it."""

from dataclasses import replace

from ..table import Column, Table
from .cascades import CASCADE_SUMMARY
from .graphs import CAUSE, DATASET, EFFECT, GRAPH_COLUMNS, PAIR_ID, POLARITY, SETUP_COLUMNS

REFERENCE = Column("reference", "text", "The name of the [reference] section.")
MATCHER = Column("matcher", "text", "How events were matched to the reference's.", one_of=("semantic", "fuzzy"))
VERDICT = Column(
    "verdict",
    "text",
    "With the semantic matcher: supported, feedback (supported, with a path back too), reversed (a path the other "
    "way only) or wrong_sign. With fuzzy, which ignores signs: valid or invalid. With either: not_verifiable.",
    one_of=("supported", "feedback", "reversed", "wrong_sign", "valid", "invalid", "not_verifiable"),
)
IS_VALID = Column(
    "is_valid",
    "boolean",
    "True for supported, feedback and valid; false for reversed, wrong_sign and invalid; else null.",
    nullable=True,
)
REASON = Column(
    "reason",
    "text",
    "Why it is not verifiable: unmatched (an end has no match), same_event (both ends match one event), no_path, "
    "negative_polarity, conflicting (rows or paths disagree), unknown_sign or "
    "commonplace (stated no more often than by chance).",
    nullable=True,
    one_of=("unmatched", "same_event", "no_path", "negative_polarity", "conflicting", "unknown_sign", "commonplace"),
)
_JUDGEMENT = (
    VERDICT,
    IS_VALID,
    REASON,
    Column("statements", "integer", "The reference's distinct statements behind the verdict.", nullable=True),
    Column("documents", "integer", "The documents in which they stand.", nullable=True),
)
_STATEMENT = (
    POLARITY,
    Column(
        "correlation",
        "text",
        "positive where more of the cause gives more of the effect, negative where less; null where left blank.",
        nullable=True,
        one_of=("positive", "negative"),
    ),
    Column("statement", "text", "The source's sentence.", nullable=True),
    Column("section", "text", "Where in the source it stands.", nullable=True),
    Column("confidence", "text", "How sure the source is, in its own words.", nullable=True),
    Column("document", "text", "The document that it stands in, or else the reference's file.", nullable=True),
    Column("probability", "number", "The built-in miner's score, which is not calibrated.", nullable=True, maximum=1),
)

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
        Column(
            "correlation",
            "text",
            "The edge's sign; mixed where its rows differ, and null where all leave it blank.",
            nullable=True,
            one_of=("positive", "negative", "mixed"),
        ),
        Column("statements", "integer", "How many rows of the reference state the edge.", minimum=1),
    ),
)

REFERENCE_STATEMENTS = Table(
    "reference_statements",
    "One row per causal row of a reference, or mined statement: the source's words for an edge of reference_pairs.",
    key=(),
    columns=(REFERENCE, CAUSE, EFFECT, *_STATEMENT),
)

EVENT_MATCHES = Table(
    "event_matches",
    "One row per accepted match of an event to the same event in a reference.",
    key=("reference", "matcher", "event", "reference_event"),
    columns=(
        REFERENCE,
        MATCHER,
        Column("event", "text", "The event as it stands in graph_edges or pairs."),
        Column("reference_event", "text", "The event as it stands in reference_pairs."),
        Column("score", "number", "How well they match; comparable within one matcher.", minimum=0, maximum=1),
    ),
)

EVENT_OPPOSITES = replace(
    EVENT_MATCHES,
    name="event_opposites",
    comment="One row per event and reference event that move one variable in opposite directions.",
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
        *_JUDGEMENT,
    ),
)

PAIR_VERDICTS = Table(
    "pair_verdicts",
    "One row per input pair, reference and matcher.",
    key=("dataset", "pair_id", "reference", "matcher"),
    columns=(
        DATASET,
        PAIR_ID,
        CAUSE,
        EFFECT,
        REFERENCE,
        MATCHER,
        *_JUDGEMENT,
        Column("cause_matched", "boolean", "Whether the cause has a match or an opposite in the reference."),
        Column("effect_matched", "boolean", "Whether the effect has."),
        Column("key_events", "integer", "Reference events that lie between the two.", minimum=0),
    ),
)

EVIDENCE_PATHS = Table(
    "evidence_paths",
    "One row per step of a reference's path that bears on a link or an input pair, whichever graphs state it.",
    key=("reference", "matcher", "cause", "effect", "path", "step"),
    columns=(
        REFERENCE,
        MATCHER,
        replace(CAUSE, comment="The cause, as in link_verdicts or pair_verdicts."),
        replace(EFFECT, comment="The effect, likewise."),
        Column("path", "integer", "The path's number for this link, from 0; forward paths come first.", minimum=0),
        Column(
            "direction",
            "text",
            "forward (from the cause's match to the effect's) or backward.",
            one_of=("forward", "backward"),
        ),
        Column("cause_match", "text", "The reference event that stands for the cause."),
        Column("cause_is_opposite", "boolean", "Whether the cause is its opposite; see event_opposites."),
        Column("effect_match", "text", "The reference event that stands for the effect."),
        Column("effect_is_opposite", "boolean", "Whether the effect is its opposite."),
        Column(
            "sign_agrees",
            "boolean",
            "Whether the signs of the path and of both matches multiply to plus; null where they cannot be told.",
            nullable=True,
        ),
        Column("step", "integer", "The edge's place on the path, from 0.", minimum=0),
        Column("reference_cause", "text", "The edge's cause, as in reference_pairs."),
        Column("reference_effect", "text", "The edge's effect."),
    ),
)

KEY_EVENTS = Table(
    "key_events",
    "One row per graph, reference, matcher and reference event that lies between the pair's cause and effect.",
    key=("graph_id", "reference", "matcher", "reference_event"),
    columns=(
        *GRAPH_COLUMNS,
        REFERENCE,
        MATCHER,
        Column("reference_event", "text", "The key event, as it stands in reference_pairs."),
        Column("captured_by", "text", "The graph's intermediate event that matches it best, if any.", nullable=True),
    ),
)

CHANCE_VERDICTS = Table(
    "chance_verdicts",
    "What a reference says of a set-up's links once their effects are shuffled, summed over several shuffles.",
    key=(),
    columns=(
        *SETUP_COLUMNS,
        REFERENCE,
        MATCHER,
        Column("links", "integer", "Shuffled links, repeats included.", minimum=1),
        Column("valid", "integer", "Those that the reference supports.", minimum=0),
        Column("invalid", "integer", "Those that it has in reverse or with the other sign.", minimum=0),
        Column("distinct_valid", "integer", "The valid ones that differ in more than letter case.", minimum=0),
        Column("distinct_invalid", "integer", "The invalid ones that do.", minimum=0),
    ),
)

_TYPES = (Column("cause", "text", "The cause's event type."), Column("effect", "text", "The effect's event type."))
_KNOWN = (
    Column("statements", "integer", "The reference's statements that link the two directly.", minimum=0),
    Column("documents", "integer", "The documents in which they stand.", minimum=0),
    Column("reference_cause", "text", "One such statement's cause, as in reference_statements.", nullable=True),
    Column("reference_effect", "text", "Its effect.", nullable=True),
    Column("statement", "text", "Its sentence.", nullable=True),
    Column("section", "text", "Where it stands.", nullable=True),
)

KNOWN_CASCADES = Table(
    "known_cascades",
    "One row per reference and pair of event types that it links directly.",
    key=("reference", "cause", "effect"),
    columns=(REFERENCE, *_TYPES, *_KNOWN),
)

CASCADE_VERDICTS = Table(
    "cascade_verdicts",
    "One row per row of cascade_summary and reference: whether the reference knows the cascade.",
    key=("classifier_id", "corpus", "cause", "cause_name", "effect", "reference"),
    columns=(
        *(
            column
            for column in CASCADE_SUMMARY.columns
            if column.name in (*CASCADE_SUMMARY.key, "classifier", "tweets")
        ),
        REFERENCE,
        Column(
            "verdict",
            "text",
            "known (a direct link), unknown (the reference has both types, and no such link) or not_covered.",
            one_of=("known", "unknown", "not_covered"),
        ),
        *_KNOWN,
    ),
)


def _accuracy(prefix: str, interval: str) -> tuple[Column, ...]:
    return (
        Column(f"{prefix}accuracy", "number", f"{prefix}valid / ({prefix}valid + {prefix}invalid).", nullable=True),
        Column(f"{prefix}accuracy_low", "number", f"The low end of {interval}.", nullable=True),
        Column(f"{prefix}accuracy_high", "number", "Its high end.", nullable=True),
    )


_WILSON = "its 95% Wilson interval"

VALIDITY_SUMMARY = Table(
    "validity_summary",
    "One row per set-up, data set, reference and matcher: links with their repeats, and then each wording once.",
    key=("setup_id", "dataset", "reference", "matcher"),
    columns=(
        *SETUP_COLUMNS,
        REFERENCE,
        MATCHER,
        Column("links", "integer", "Links that the chains state, repeats included."),
        Column("matched", "integer", "Those with a match for both ends."),
        Column("valid", "integer", "Those that the reference supports."),
        Column("invalid", "integer", "Those that it has in reverse or with the other sign."),
        *_accuracy("", f"{_WILSON}, for which a repeat is no new observation"),
        Column("chance_accuracy", "number", "The accuracy of the same links with shuffled effects.", nullable=True),
        Column("support", "number", "valid / links."),
        Column("chance_support", "number", "The same, with shuffled effects.", nullable=True),
        Column("distinct_links", "integer", "Links that differ in more than letter case."),
        Column("distinct_matched", "integer", "Those with a match for both ends."),
        Column("distinct_valid", "integer", "Those that the reference supports."),
        Column("distinct_invalid", "integer", "Those that it has in reverse or with the other sign."),
        *_accuracy("distinct_", _WILSON),
        Column("distinct_chance_accuracy", "number", "The same accuracy, with shuffled effects.", nullable=True),
    ),
)

PAIR_VALIDITY_SUMMARY = Table(
    "pair_validity_summary",
    "One row per data set, reference and matcher: what the reference says of the input pairs.",
    key=("dataset", "reference", "matcher"),
    columns=(
        DATASET,
        REFERENCE,
        MATCHER,
        Column("pairs", "integer", "Input pairs."),
        Column("cause_only", "integer", "Those with a match for the cause alone."),
        Column("effect_only", "integer", "Those with a match for the effect alone."),
        Column("matched", "integer", "Those with a match for both ends."),
        Column("valid", "integer", "Those that the reference supports."),
        Column("invalid", "integer", "Those that it has in reverse or with the other sign."),
        Column("valid_with_key_events", "integer", "Valid pairs with a reference event between their ends."),
        *_accuracy("", _WILSON),
    ),
)

KEY_EVENT_SUMMARY = Table(
    "key_event_summary",
    "One row per set-up, data set, reference and matcher that has key events.",
    key=("setup_id", "dataset", "reference", "matcher"),
    columns=(
        *SETUP_COLUMNS,
        REFERENCE,
        MATCHER,
        Column("graphs", "integer", "Graphs whose pair has key events."),
        Column("key_events", "integer", "Key events, summed over those graphs."),
        Column("captured", "integer", "Those that the graph has."),
        Column("capture_rate", "number", "The mean, over those graphs, of the share that each captures."),
    ),
)

VERDICT_EVIDENCE = Table(
    "verdict_evidence",
    "One row per step of evidence_paths and statement of it. Join verdicts on reference, matcher, cause and effect.",
    key=(),
    columns=(*EVIDENCE_PATHS.columns, *_STATEMENT),
)

CHAIN_VERDICTS = Table(
    "chain_verdicts",
    "One row per chain, reference and matcher: where the chain first breaks.",
    key=("graph_id", "chain", "reference", "matcher"),
    columns=(
        *GRAPH_COLUMNS,
        Column("chain", "integer", "The chain's number in its graph; see chains."),
        REFERENCE,
        MATCHER,
        Column("links", "integer", "Links in the chain."),
        Column("valid", "integer", "Those that the reference supports."),
        Column("invalid", "integer", "Those that it has in reverse or with the other sign."),
        Column("first_unverified", "integer", "The position of the first link with no verdict.", nullable=True),
        Column("first_break", "integer", "The position of the first invalid link, from 0.", nullable=True),
        Column("break_cause", "text", "That link's cause.", nullable=True),
        Column("break_effect", "text", "Its effect.", nullable=True),
        Column("break_verdict", "text", "Its verdict.", nullable=True),
    ),
)

TABLES = (
    REFERENCE_PAIRS,
    REFERENCE_STATEMENTS,
    EVENT_MATCHES,
    EVENT_OPPOSITES,
    LINK_VERDICTS,
    PAIR_VERDICTS,
    EVIDENCE_PATHS,
    KEY_EVENTS,
    CHANCE_VERDICTS,
    KNOWN_CASCADES,
)
VIEWS = (VALIDITY_SUMMARY, PAIR_VALIDITY_SUMMARY, KEY_EVENT_SUMMARY, VERDICT_EVIDENCE, CHAIN_VERDICTS, CASCADE_VERDICTS)
