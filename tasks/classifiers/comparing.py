"""Sets two runs' or two classifiers' results on posts side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl

from ...adapters.lake.frames import read
from ...adapters.lake.records import RunRecord, read_records
from ...adapters.lake.workspace import Workspace
from ...adapters.warehouse.comparison import Comparison, first_rows
from ...adapters.warehouse.query import Answer, ask
from ...adapters.warehouse.sides import Side, runs_over_posts
from ...adapters.warehouse.statements import titled_queries
from ...data_contracts.errors import KnockonError
from ...data_contracts.tables.classifiers import CLASSIFIER_SCORES
from ...models.classifiers.intervals import bootstrap
from ...models.masking import masked
from .weighing import as_judged, tested_pairs

_PAIR = ["tweet_id", "cause_event_id", "effect_event_id", "cause", "effect", "labelled_causal"]
_SCORED = "SELECT run_id, classifier, corpus FROM history.corpus_coverage WHERE run_id IN (?, ?)"
_SEEDS = "SELECT classifier_id, seed FROM history.classifiers WHERE run_id = ?"
_TEXTS = "SELECT tweet_id, text FROM history.tweets WHERE run_id = ? AND corpus = ? AND tweet_id IN (SELECT unnest(?))"


@dataclass(frozen=True)
class _Tests:
    """One classifier's on one corpus."""

    run_id: str
    classifier: str
    corpus: str
    # For each seed, its folds' folders.
    seeds: list[list[Path]]


def compare_posts(
    connection: duckdb.DuckDBPyConnection, workspace: Workspace, a: Side, b: Side, most: int
) -> Iterator[Comparison]:
    records = {record.run_id: record for record in read_records(workspace)}
    for run_a, run_b in runs_over_posts(connection, a, b):
        tests_a, tests_b = (list(_tests(connection, workspace, records.get(run))) for run in (run_a, run_b))
        for x, y in ((x, y) for y in tests_b for x in tests_a if x.corpus == y.corpus):
            if _are_meant(a, b, x.classifier, y.classifier):
                yield _compare_tests(connection, x, y, most)

        scored = ask(connection, _SCORED, [run_a, run_b]).rows
        sides = [[(name, corpus) for run, name, corpus in scored if run == one] for one in (run_a, run_b)]
        is_named = a.name or b.name
        if any(x[1] == y[1] and (not is_named or _are_meant(a, b, x[0], y[0])) for x in sides[0] for y in sides[1]):
            given = {"a": run_a, "b": run_b, "name_a": a.name, "name_b": b.name}
            answers = {title: ask(connection, query, given) for title, query in titled_queries("compare/posts").items()}
            sections = dict(first_rows(title, answer, most) for title, answer in answers.items() if answer.rows)
            names = (f"{side.name} in {run}" if side.name else run for side, run in ((a, run_a), (b, run_b)))
            yield Comparison("A: {}   B: {}   (what the posts report)".format(*names), [], sections)


def _are_meant(a: Side, b: Side, first: str, second: str) -> bool:
    return (first, second) == (a.name or b.name or second, b.name or a.name or first)


def _tests(connection: duckdb.DuckDBPyConnection, workspace: Workspace, run: RunRecord | None) -> Iterator[_Tests]:
    if run is None:
        return
    seed_of = dict(ask(connection, _SEEDS, [run.run_id]).rows)
    found: dict[tuple[str, str], dict[int, list[Path]]] = {}
    for part in (part for part in run.parts if part.table == CLASSIFIER_SCORES.name):
        seeds = found.setdefault((part.labels["corpus"], part.labels["classifier"]), {})
        seeds.setdefault(seed_of[part.labels["classifier_id"]], []).append((workspace.root / part.path).parent)
    for (corpus, classifier), seeds in sorted(found.items()):
        yield _Tests(run.run_id, classifier, corpus, list(seeds.values()))


def _compare_tests(connection: duckdb.DuckDBPyConnection, a: _Tests, b: _Tests, most: int) -> Comparison:
    title = f"A: {a.classifier} in {a.run_id}   B: {b.classifier} in {b.run_id}   (tested on {a.corpus})"
    if a.seeds == b.seeds:
        return Comparison(title, [], {})
    try:
        sides = [[_named_pairs(folds) for folds in one.seeds] for one in (a, b)]
    except (OSError, pl.exceptions.PolarsError) as error:
        raise KnockonError(f"A test of {a.corpus} has lost its files ({error}). Run its experiment again.") from None
    both = pl.concat(seeds[0].select(_PAIR).unique() for seeds in sides)
    unlike = both.filter(both.is_unique())["tweet_id"].unique()
    sides = [[pairs.filter(~pl.col("tweet_id").is_in(unlike.implode())) for pairs in seeds] for seeds in sides]
    tweets = sides[0][0]["tweet_id"].n_unique()
    left_out = [f"the test posts or their labels ({len(unlike):,} are left out, and {tweets:,} compared)"]
    sections = {}
    if tweets:
        sections[f"Scores on {tweets:,} posts"] = _scores(sides, tweets)
        sections |= _differing(connection, b, sides[0][0], sides[1][0], most)
    return Comparison(title, left_out if len(unlike) else [], sections)


def _named_pairs(folds: Sequence[Path]) -> pl.DataFrame:
    ends = ["cause_event_id", "effect_event_id"]
    words = pl.concat(read(folder, "causal_links", *ends, "cause", "effect") for folder in folds).unique(ends)
    return tested_pairs(folds).join(words, on=ends, maintain_order="left")


def _scores(sides: Sequence[Sequence[pl.DataFrame]], tweets: int) -> Answer:
    a, b = bootstrap([list(map(as_judged, seeds)) for seeds in sides], tweets)
    rows = []
    for metric in a:
        gap = (b[metric] - a[metric]).interval()
        estimates = (round(side[metric].estimate, 3) for side in (a, b))
        rows.append((metric, *estimates, f"{gap.estimate:+.3f}", f"{gap.low:+.3f} to {gap.high:+.3f}"))
    return Answer(["metric", "A", "B", "B − A", "95% interval"], rows)


def _differing(
    connection: duckdb.DuckDBPyConnection, tests: _Tests, a: pl.DataFrame, b: pl.DataFrame, most: int
) -> dict[str, Answer]:
    """By each one's first seed. The sides take turns, so that a short list shows the mistakes of both."""
    pairs = a.join(b, on=_PAIR, suffix="_b").filter(pl.col("is_causal") != pl.col("is_causal_b")).sort(_PAIR)
    if pairs.is_empty():
        return {}
    pairs = pairs.with_columns(
        found=pl.when("is_causal").then(pl.lit("A")).otherwise(pl.lit("B")),
        right=pl.when(pl.col("is_causal") == pl.col("labelled_causal")).then(pl.lit("A")).otherwise(pl.lit("B")),
    )
    shown = pairs.sort(pl.int_range(pl.len()).over("right"), "right").head(most)
    texts = dict(ask(connection, _TEXTS, [tests.run_id, tests.corpus, shown["tweet_id"].to_list()]).rows)
    rows = [
        (tweet_id, masked(f"{cause} → {effect}"), found, right, masked(texts.get(tweet_id, "")))
        for tweet_id, cause, effect, found, right in shown.select(
            "tweet_id", "cause", "effect", "found", "right"
        ).rows()
    ]
    wins = int((pairs["right"] == "B").sum())
    title = (
        f"They differ on {len(pairs):,} pairs in {pairs['tweet_id'].n_unique():,} posts: "
        f"the labels side with A on {len(pairs) - wins:,}, and with B on {wins:,}"
    )
    return {title: Answer(["post", "link", "found by", "right", "text"], rows)}
