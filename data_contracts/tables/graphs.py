"""Pairs, set-ups, LLM calls and the graphs that come of them."""

from dataclasses import replace
from typing import get_args

from ..choices import Method, Mode
from ..table import Column, Table

SETUP_ID = Column("setup_id", "text", "The way in which the graph was built; see setups.")
GRAPH_ID = Column("graph_id", "text", "One set-up's graph of one pair.")
DATASET = Column("dataset", "text", "The name of the [pairs] section.")
PAIR_ID = Column("pair_id", "text", "The file's own id or, where it has none, a hash of the cause and effect.")
METHOD = Column("method", "text", "end_to_end, chains or mcts.", one_of=get_args(Method))
MODEL = Column("model", "text", "The model's or the crowd's name in the experiment file.")
MODE = Column("mode", "text", "clean (faults repaired) or paper (as published).", one_of=get_args(Mode))
CAUSE = Column("cause", "text", "The event that causes.")
EFFECT = Column("effect", "text", "The event that is caused.")
POLARITY = Column(
    "polarity",
    "text",
    "negative where the cause prevents or fails to produce.",
    one_of=("positive", "negative"),
)
CALL_ID = Column("call_id", "text", "A hash of the model's identity and the request.")
STALE = Column(
    "stale",
    "boolean",
    "True for an earlier run's graph, kept because the model gave no new one; pair_failures says why.",
    formerly=False,
)

# Repeated on graph tables, so that most questions need no join.
SETUP_COLUMNS = (SETUP_ID, DATASET, METHOD, MODEL, MODE)
GRAPH_COLUMNS = (GRAPH_ID, *SETUP_COLUMNS, PAIR_ID)

PAIRS = Table("pairs", "One row per input pair.", ("dataset", "pair_id"), (DATASET, PAIR_ID, CAUSE, EFFECT, POLARITY))

SETUPS = Table(
    "setups",
    "One row per set-up: a way of building graphs, with every setting resolved.",
    key=("setup_id",),
    columns=(
        replace(SETUP_ID, comment="A hash of the settings and of the models' names and identities."),
        METHOD,
        MODEL,
        MODE,
        Column("members", "text_list", "The names of the models that took part."),
        Column("model_name", "text", "The members' model ids, joined by ' + '.", nullable=True),
        Column(
            "model_revision",
            "text",
            "The members' revisions, joined by ' + ': a hub commit, a hash of files, or a server's revision key.",
            nullable=True,
        ),
        Column("model_key", "text", "A hash of the members' identities, which changes when any of them does."),
        Column("source", "text", "recorded, live, or mixed in a crowd.", one_of=("recorded", "live", "mixed")),
        Column(
            "crowd",
            "text",
            "post_hoc or collaborative; null for one model.",
            nullable=True,
            one_of=("post_hoc", "collaborative"),
        ),
        Column("min_agreement", "integer", "How many members had to state an edge.", minimum=1),
        Column("iterations", "integer", "Iterations of the search, for mcts.", nullable=True, minimum=1),
        Column("seed", "integer", "The seed from which each request's seed derives.", nullable=True),
        Column("prompt_hash", "text", "A hash of the prompts; null for recorded chains.", nullable=True),
        Column("settings", "text", "The hyperparameters that bear on this method, as JSON."),
        Column(
            "bans_applied",
            "boolean",
            "False if any token ban could not be applied, so repeats were filtered instead; null with no bans.",
            nullable=True,
        ),
        replace(STALE, comment="True for a set-up that the experiment no longer has, but whose stale graphs remain."),
    ),
)

LLM_CALLS = Table(
    "llm_calls",
    "One row per request behind the experiment's graphs, labels and bridged pairs, whichever run made it.",
    key=("call_id",),
    columns=(
        CALL_ID,
        replace(MODEL, comment="The model's name in the experiment file (the first, if it has several)."),
        Column("model_name", "text", "The model's id on the hub or the server."),
        Column("model_revision", "text", "Its revision.", nullable=True),
        Column("served_model", "text", "The model that the server said had answered.", nullable=True),
        Column("made_in_run_id", "text", "The run that paid for the call."),
        Column("made_at", "timestamp", "When the reply came, in UTC."),
        Column("request", "text", "The messages and the sampling settings, as JSON."),
        Column("reply", "text", "The reply as it came; empty where it was null."),
        Column("reasoning", "text", "Reasoning that the server gave apart from the reply.", nullable=True),
        Column("finish_reason", "text", "Why the reply ended; length means that it was cut off."),
        Column("prompt_tokens", "integer", "Tokens in.", nullable=True, minimum=0),
        Column("completion_tokens", "integer", "Tokens out.", nullable=True, minimum=0),
        Column("latency_seconds", "number", "Time from asking to the reply.", minimum=0),
        Column("bans_applied", "boolean", "Whether token bans were applied; null with no bans.", nullable=True),
        Column("adjustments", "text", "What the server refused, and what vLLM was told to sample with.", nullable=True),
    ),
)

GRAPH_CALLS = Table(
    "graph_calls",
    "One row per graph and call that went into it, for pairs whose replies made no graph too.",
    key=("graph_id", "call_id"),
    columns=(GRAPH_ID, SETUP_ID, CALL_ID),
)

CHAINS = Table(
    "chains",
    "One row per step of a chain, as the graph used it. An edge of an adjacency list is a chain of two.",
    key=("graph_id", "chain", "position"),
    columns=(
        GRAPH_ID,
        replace(MODEL, comment="The model that gave this step: a member, where the graph is a crowd's."),
        Column("chain", "integer", "The chain's number in its graph, from 0.", minimum=0),
        Column("position", "integer", "The step's place in its chain, from 0.", minimum=0),
        Column("event", "text", "The event."),
    ),
)

GRAPH_EDGES = Table(
    "graph_edges",
    "One row per edge of a graph.",
    key=("graph_id", "cause", "effect"),
    columns=(
        *GRAPH_COLUMNS,
        CAUSE,
        EFFECT,
        Column("support", "integer", "How many chains state the edge.", minimum=0),
        Column("mentions", "integer", "How often it is stated, counting a chain that repeats it.", minimum=0),
        Column("models", "text_list", "The models that state it."),
        Column("chains", "integer_list", "The chains that state it; see chains.chain."),
        Column("call_ids", "text_list", "The calls that state it; empty for recorded chains."),
        Column(
            "origin",
            "text",
            "model, or anchor where the edge was added to tie a chain to the given cause or effect.",
            one_of=("model", "anchor"),
        ),
        STALE,
    ),
)

GRAPH_METRICS = Table(
    "graph_metrics",
    "One row per graph.",
    key=("graph_id",),
    columns=(
        *GRAPH_COLUMNS,
        Column("nodes", "integer", "Events in the graph.", minimum=1),
        Column("edges", "integer", "Edges in the graph.", minimum=1),
        Column("density", "number", "edges / (nodes × (nodes − 1)).", minimum=0),
        Column("longest_path", "integer", "In edges; null where there is a cycle.", nullable=True, minimum=1),
        Column("connectivity", "number", "Average node connectivity over ordered pairs of nodes.", minimum=0),
        Column("has_cycle", "boolean", "Whether the graph has a cycle; a self-loop is one."),
        STALE,
    ),
)

GRAPH_REPAIRS = Table(
    "graph_repairs",
    "One row per thing that was renamed, added or dropped on the way from replies to graph.",
    key=(),
    columns=(
        *GRAPH_COLUMNS,
        Column("action", "text", "renamed, added or dropped.", one_of=("renamed", "added", "dropped")),
        Column("reason", "text", "Why."),
        Column("before", "text", "The text as the model gave it.", nullable=True),
        Column("after", "text", "The text in the graph.", nullable=True),
    ),
)

PAIR_FAILURES = Table(
    "pair_failures",
    "One row per set-up and pair with no graph.",
    key=("graph_id",),
    columns=(
        *GRAPH_COLUMNS,
        Column("reason", "text", "Why there is no graph."),
        Column(
            "will_retry",
            "boolean",
            "True where a reply is missing, which the next run asks for; false where the replies made no graph.",
        ),
    ),
)

_ACYCLIC = "over the acyclic graphs."

STRUCTURE_SUMMARY = Table(
    "structure_summary",
    "One row per set-up and data set: the shape of its graphs.",
    key=("setup_id", "dataset"),
    columns=(
        *SETUP_COLUMNS,
        Column("graphs", "integer", "Pairs that have a graph."),
        Column("cycle_ratio", "number", "The share of them with a cycle."),
        *(
            Column(f"{metric}_{suffix}", "number", f"{statistic} of {metric} {_ACYCLIC}", nullable=True)
            for metric in ("density", "longest_path", "connectivity")
            for suffix, statistic in (("mean", "Mean"), ("sd", "Sample standard deviation"))
        ),
    ),
)

TOKEN_USE = Table(
    "token_use",
    "One row per model and method: the calls behind its results, each counted once however many share it.",
    key=("model", "method"),
    columns=(
        replace(MODEL, comment="The model that answered."),
        Column("method", "text", "The way of building graphs, or labelling, bridge or classifying."),
        Column("calls", "integer", "Distinct calls."),
        Column("new_calls", "integer", "Those that the publishing run paid for."),
        Column("prompt_tokens", "integer", "Tokens in.", nullable=True),
        Column("completion_tokens", "integer", "Tokens out.", nullable=True),
    ),
)

TABLES = (
    PAIRS,
    SETUPS,
    LLM_CALLS,
    GRAPH_CALLS,
    CHAINS,
    GRAPH_EDGES,
    GRAPH_METRICS,
    GRAPH_REPAIRS,
    PAIR_FAILURES,
)
VIEWS = (STRUCTURE_SUMMARY, TOKEN_USE)
