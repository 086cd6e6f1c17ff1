"""Where labels came from, how often a review found the claims right, and the pairs that an LLM made of cascades."""

from dataclasses import replace

from ..table import Column, Table
from .graphs import CALL_ID, DATASET, PAIR_ID
from .tweets import CORPUS, TWEET_ID

_MODEL = Column("model", "text", "The model's name in the experiment file.")
_MODEL_NAME = Column("model_name", "text", "The model's id on the hub or the server.")
_MODEL_REVISION = Column("model_revision", "text", "Its revision.", nullable=True)
_CALL_ID = replace(CALL_ID, comment="The call, in llm_calls; null where the request was refused.", nullable=True)

TWEET_LABELS = Table(
    "tweet_labels",
    "One row per labelled tweet of a corpus that has a labeller or corrections: who labelled it.",
    key=("corpus", "tweet_id"),
    columns=(
        CORPUS,
        TWEET_ID,
        Column(
            "labelled_by",
            "text",
            "Who had the last word: the corpus's own file, the labeller, or a correction.",
            one_of=("file", "model", "correction"),
        ),
        Column("model_labelled", "boolean", "Whether any of its pairs rests on the labeller or a classifier alone."),
        replace(_MODEL_NAME, comment="The labeller's model, where it labelled the tweet.", nullable=True),
        _MODEL_REVISION,
        Column("events", "integer", "Its labelled events.", minimum=0),
        Column("links", "integer", "Its labelled causal links.", minimum=0),
    ),
)

LABELLERS = Table(
    "labellers",
    "One row per corpus that an LLM labelled.",
    key=("corpus",),
    columns=(
        CORPUS,
        _MODEL,
        _MODEL_NAME,
        _MODEL_REVISION,
        Column("tweets_asked", "integer", "Distinct texts in the sample.", minimum=0),
        Column("tweets_labelled", "integer", "Those of them that got a usable reply.", minimum=0),
        Column("file", "text", "The model-labelled tweets as JSON Lines, within the workspace."),
    ),
)

LABEL_REQUESTS = Table(
    "label_requests",
    "One row per tweet that the labeller was asked about.",
    key=("corpus", "tweet_id"),
    columns=(
        CORPUS,
        TWEET_ID,
        _CALL_ID,
        Column("problem", "text", "Why the tweet got no labels; null where it did.", nullable=True),
    ),
)

_CLAIM = Column("claim", "text", "That an event happened, or that one caused another.", one_of=("report", "link"))

REVIEW_ANSWERS = Table(
    "review_answers",
    "One row per claim that `knockon review --sample` drew and a person answered, as it stood at the draw.",
    key=("corpus", "tweet_id", "claim", "cause", "event_type", "by_type", "drawn_from"),
    columns=(
        CORPUS,
        TWEET_ID,
        _CLAIM,
        Column("cause", "text", "A link's cause's type; null for a report.", nullable=True),
        Column("event_type", "text", "The type reported, or a link's effect's."),
        Column("by_type", "boolean", "Whether it was drawn from that type alone."),
        Column("drawn_from", "text", "The classifier_id whose results were sampled."),
        Column("is_correct", "boolean", "Whether the person said that the post supports the claim."),
    ),
)

REVIEW_PRECISION = Table(
    "review_precision",
    "One row per corpus, kind of claim and random sample: how often the claims were right, before any correction.",
    key=("corpus", "claim", "event_type"),
    columns=(
        CORPUS,
        _CLAIM,
        Column("event_type", "text", "The type drawn (a link's effect's); null for a draw over all.", nullable=True),
        Column("answered", "integer", "The claims that have an answer.", minimum=1),
        Column("correct", "integer", "Those of them that were right.", minimum=0),
        Column("precision", "number", "correct / answered.", minimum=0, maximum=1),
        Column("low", "number", "The low end of its 95% Wilson interval.", minimum=0, maximum=1),
        Column("high", "number", "Its high end.", minimum=0, maximum=1),
        Column("reader_changed", "boolean", "Whether the model that made these claims no longer scores the corpus."),
    ),
)

CASCADE_PAIRS = Table(
    "cascade_pairs",
    "One row per cascade that an LLM was asked to restate as a pair.",
    key=("dataset", "rank"),
    columns=(
        DATASET,
        CORPUS,
        Column("rank", "integer", "The cascade's place in its corpus, from 1 for the strongest.", minimum=1),
        Column("cascade_cause", "text", "The cause's event type."),
        Column("cascade_effect", "text", "The effect's event type."),
        Column("tweets", "integer", "The tweets that state the cascade.", minimum=0),
        replace(PAIR_ID, comment="The pair that it became or repeats; null where it made none.", nullable=True),
        _MODEL,
        _CALL_ID,
        Column("problem", "text", "Why the cascade was skipped; null where it became a pair.", nullable=True),
    ),
)

TABLES = (TWEET_LABELS, LABELLERS, LABEL_REQUESTS, REVIEW_ANSWERS, REVIEW_PRECISION, CASCADE_PAIRS)
