"""Matches each distinct event and judges each distinct link once, however many graphs state it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ...adapters.lake.frames import read, scan, write_table
from ...data_contracts.tables.graphs import GRAPH_EDGES, PAIRS
from ...data_contracts.tables.validity import EVENT_MATCHES, EVENT_OPPOSITES, EVIDENCE_PATHS, REFERENCE_PAIRS
from ...models.graphs.graph import Pair
from ...models.graphs.validity import Reference
from .matchers import Fuzzy, Semantic

if TYPE_CHECKING:
    from ...models.graphs.signed_paths import SignedReference
    from ...models.graphs.verdicts import Judgement, Link, Matches

# Supplied on publishing.
LABELS = ("reference", "matcher")
# Kept beside the published tables, for the steps that hand verdicts out.
JUDGED_LINKS, PAIR_KEY_EVENTS = "judged_links", "pair_key_events"

_LINK = {"cause": pl.String, "effect": pl.String}


def judge_links(
    matcher: Fuzzy | Semantic,
    reference_folder: Path,
    graph_folders: Sequence[Path],
    pair_folders: Sequence[Path],
    folder: Path,
) -> None:
    from ...models.graphs.key_events import key_events

    pairs = _distinct_links([scan(pairs, PAIRS.name) for pairs in pair_folders])
    links = _distinct_links([pairs.lazy(), *(scan(graphs, GRAPH_EDGES.name) for graphs in graph_folders)])
    edges = read(reference_folder, REFERENCE_PAIRS.name)
    matches, reference, judgements = judged(links.rows(), matcher, edges)

    for table, kind in ((EVENT_MATCHES, False), (EVENT_OPPOSITES, True)):
        rows = [(e, m.reference_event, m.score) for e in sorted(matches) for m in matches[e] if m.is_opposite == kind]
        write_table(pl.DataFrame(rows, table.schema(LABELS), orient="row"), table, folder)
    write_table(evidence_frame(judgements), EVIDENCE_PATHS, folder)
    verdict_frame(judgements).write_parquet(folder / f"{JUDGED_LINKS}.parquet")
    keys = [(*pair, key_events(Pair(*pair), matches, reference)) for pair in pairs.rows()]
    keyed = pl.DataFrame(keys, {**_LINK, "keys": pl.List(pl.String)}, orient="row")
    keyed.write_parquet(folder / f"{PAIR_KEY_EVENTS}.parquet")


def judged(
    links: Sequence["Link"], matcher: Fuzzy | Semantic, edges: pl.DataFrame
) -> tuple["Matches", "SignedReference", dict["Link", "Judgement"]]:
    """`edges` holds the rows of `reference_pairs`."""
    from ...models.graphs.signed_paths import SignedReference, edge_sign
    from ...models.graphs.verdicts import signed_verdicts, unsigned_verdicts

    matches = matcher.match(sorted({event for link in links for event in link}), edges)
    rows = edges.select("cause", "effect", "polarity", "correlation").rows()
    reference = SignedReference((cause, effect, edge_sign(*signs)) for cause, effect, *signs in rows)
    if isinstance(matcher, Semantic):
        return matches, reference, signed_verdicts(links, matches, reference)
    return matches, reference, unsigned_verdicts(links, matches, Reference(row[:2] for row in rows))


def verdict_frame(judgements: Mapping["Link", "Judgement"]) -> pl.DataFrame:
    rows = [(*link, found.verdict, found.is_valid, found.reason) for link, found in judgements.items()]
    schema = {**_LINK, "verdict": pl.String, "is_valid": pl.Boolean, "reason": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def evidence_frame(judgements: Mapping["Link", "Judgement"]) -> pl.DataFrame:
    rows = []
    for link, judgement in judgements.items():
        for number, path in enumerate(judgement.evidence):
            cause, effect = path.cause_match, path.effect_match
            ends = (cause.reference_event, cause.is_opposite, effect.reference_event, effect.is_opposite)
            for step, edge in enumerate(pairwise(path.events)):
                rows.append((*link, number, path.direction, *ends, path.sign_agrees, step, *edge))
    return pl.DataFrame(rows, EVIDENCE_PATHS.schema(LABELS), orient="row")


def _distinct_links(frames: Sequence[pl.LazyFrame]) -> pl.DataFrame:
    return pl.concat(frame.select(*_LINK) for frame in frames).unique().sort(*_LINK).collect()
