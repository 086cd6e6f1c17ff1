"""Matches each distinct event and judges each distinct link once, however many graphs state it."""

import sys
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ...adapters.lake.frames import read, scan, write_table
from ...data_contracts.tables.graphs import GRAPH_EDGES, PAIRS
from ...data_contracts.tables.validity import (
    EVENT_MATCHES,
    EVENT_OPPOSITES,
    EVIDENCE_PATHS,
    REFERENCE_PAIRS,
    REFERENCE_STATEMENTS,
)
from ...models.graphs.graph import Pair
from ...models.graphs.validity import Reference
from .chance import shuffled
from .matchers import Judge, Retrieval, Semantic

if TYPE_CHECKING:
    from ...models.graphs.signed_paths import SignedReference
    from ...models.graphs.verdicts import Judgement, Link, Matches

# Supplied on publishing.
LABELS = ("reference", "matcher")
# Kept beside the published tables, for the steps that hand verdicts out.
JUDGED_LINKS, DECIDED, PAIR_KEY_EVENTS = "judged_links", "decided_links", "pair_key_events"

_LINK = {"cause": pl.String, "effect": pl.String}


def judge_links(
    matcher: Judge,
    reference_folder: Path,
    graph_folders: Sequence[Path],
    pair_folders: Sequence[Path],
    folder: Path,
) -> None:
    from ...models.graphs.key_events import key_events

    pairs = _distinct_links([scan(pairs, PAIRS.name) for pairs in pair_folders])
    stated = [read(graphs, GRAPH_EDGES.name).filter(origin="model") for graphs in graph_folders]
    links = _distinct_links([pairs.lazy(), *(edges.lazy() for edges in stated)])
    by_chance = _distinct_links([links.lazy().clear(), *(shuffled(edges).lazy() for edges in stated)])
    every = _distinct_links([links.lazy(), by_chance.lazy(), *(scan(one, GRAPH_EDGES.name) for one in graph_folders)])
    all_links = [(sys.intern(cause), sys.intern(effect)) for cause, effect in every.iter_rows()]
    matches, reference, every_judgement = judged(all_links, matcher, reference_folder)
    judgements = {link: every_judgement[link] for link in links.rows()}
    decided = [(*link, found.is_valid) for link, found in every_judgement.items() if found.is_valid is not None]
    pl.DataFrame(decided, {**_LINK, "is_valid": pl.Boolean}, orient="row").write_parquet(folder / f"{DECIDED}.parquet")

    for table, kind in ((EVENT_MATCHES, False), (EVENT_OPPOSITES, True)):
        rows = [(e, m.reference_event, m.score) for e in sorted(matches) for m in matches[e] if m.is_opposite == kind]
        write_table(pl.DataFrame(rows, table.schema(LABELS), orient="row"), table, folder)
    write_table(evidence_frame(judgements), EVIDENCE_PATHS, folder)
    verdict_frame(judgements, reference_folder).write_parquet(folder / f"{JUDGED_LINKS}.parquet")
    keys = [(*pair, key_events(Pair(*pair), matches, reference) if reference else []) for pair in pairs.rows()]
    keyed = pl.DataFrame(keys, {**_LINK, "keys": pl.List(pl.String)}, orient="row")
    keyed.write_parquet(folder / f"{PAIR_KEY_EVENTS}.parquet")


def judged(
    links: Sequence["Link"], matcher: Judge, reference_folder: Path
) -> tuple["Matches", "SignedReference | None", dict["Link", "Judgement"]]:
    """Gives no graph of a reference that is judged by short paths alone, which therefore has no key events."""
    from ...models.graphs.signed_paths import SignedReference, edge_sign
    from ...models.graphs.verdicts import signed_verdicts, unsigned_verdicts

    if isinstance(matcher, Retrieval):
        matches, judgements = matcher.judge(links, read(reference_folder, REFERENCE_STATEMENTS.name))
        return matches, None, judgements
    edges, steps = read(reference_folder, REFERENCE_PAIRS.name), matcher.max_steps
    matches = matcher.match(sorted({event for link in links for event in link}), edges)
    rows = edges.select("cause", "effect", "polarity", "correlation").rows()
    reference = SignedReference(((cause, effect, edge_sign(*signs)) for cause, effect, *signs in rows), steps)
    if isinstance(matcher, Semantic):
        judgements = signed_verdicts(links, matches, reference)
    else:
        judgements = unsigned_verdicts(links, matches, Reference((row[:2] for row in rows), steps))
    return matches, None if steps else reference, judgements


def verdict_frame(judgements: Mapping["Link", "Judgement"], reference_folder: Path) -> pl.DataFrame:
    rows = [(*link, found.verdict, found.is_valid, found.reason) for link, found in judgements.items()]
    schema = {**_LINK, "verdict": pl.String, "is_valid": pl.Boolean, "reason": pl.String}
    verdicts = pl.DataFrame(rows, schema, orient="row")
    deciding = pl.when(pl.col("verdict").is_in(["reversed", "invalid"])).then(pl.lit("backward"))
    counts = (
        with_statements(evidence_frame(judgements), reference_folder)
        .join(verdicts.drop_nulls("is_valid"), on=list(_LINK))
        .filter(pl.col("direction") == deciding.otherwise(pl.lit("forward")))
        .group_by(*_LINK)
        .agg(statements=pl.col("number").n_unique(), documents=pl.col("document").n_unique())
    )
    verdicts = verdicts.join(counts, on=list(_LINK), how="left", maintain_order="left")
    return verdicts.with_columns(pl.col("statements", "documents").fill_null(0).cast(pl.Int64))


def with_statements(evidence: pl.DataFrame, reference_folder: Path) -> pl.DataFrame:
    """The rows of one sentence share a `number`."""
    edge = {"cause": "reference_cause", "effect": "reference_effect"}
    statements = read(reference_folder, REFERENCE_STATEMENTS.name).rename(edge).with_row_index("number")
    first = pl.col("number").min().over("statement", "document")
    statements = statements.with_columns(number=pl.when(pl.col("statement").is_null()).then("number").otherwise(first))
    return evidence.join(statements, on=list(edge.values()), maintain_order="left_right")


def evidence_frame(judgements: Mapping["Link", "Judgement"]) -> pl.DataFrame:
    rows = []
    for link, judgement in judgements.items():
        for number, path in enumerate(judgement.evidence):
            cause, effect = path.cause_match, path.effect_match
            ends = (cause.reference_event, cause.is_opposite, effect.reference_event, effect.is_opposite)
            for step, edge in enumerate(path.steps or pairwise(path.events)):
                rows.append((*link, number, path.direction, *ends, path.sign_agrees, step, *edge))
    return pl.DataFrame(rows, EVIDENCE_PATHS.schema(LABELS), orient="row")


def _distinct_links(frames: Sequence[pl.LazyFrame]) -> pl.DataFrame:
    return pl.concat(frame.select(*_LINK) for frame in frames).unique().sort(*_LINK).collect()
