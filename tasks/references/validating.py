"""Hands the verdicts on distinct links out to the graphs and the pairs that state them."""

from pathlib import Path

import polars as pl

from ...adapters.lake.frames import read, scan, write_table
from ...data_contracts.tables.graphs import GRAPH_COLUMNS, GRAPH_EDGES, PAIRS
from ...data_contracts.tables.validity import (
    CHANCE_VERDICTS,
    EVENT_MATCHES,
    EVENT_OPPOSITES,
    KEY_EVENTS,
    LINK_VERDICTS,
    PAIR_VERDICTS,
)
from ...models.graphs.graph import Pair
from ...models.graphs.validity import Match
from .chance import chance_verdicts
from .judging import DECIDED, JUDGED_LINKS, LABELS, PAIR_KEY_EVENTS

_LINK = ("cause", "effect")


def validate_graphs(graph_folder: Path, pair_folder: Path, judged: Path, folder: Path) -> None:
    edges = read(graph_folder, GRAPH_EDGES.name)
    write_table(_beside(edges.filter(origin="model"), judged, JUDGED_LINKS), LINK_VERDICTS, folder)
    write_table(chance_verdicts(edges.filter(origin="model"), read(judged, DECIDED)), CHANCE_VERDICTS, folder)
    write_table(_key_events(edges, read(pair_folder, PAIRS.name), judged), KEY_EVENTS, folder)


def validate_pairs(pair_folder: Path, judged: Path, is_signed: bool, folder: Path) -> None:
    matched = _matches(judged).select("event").collect()["event"].implode()
    pairs = _beside(_beside(read(pair_folder, PAIRS.name), judged, JUDGED_LINKS), judged, PAIR_KEY_EVENTS)
    # Negative polarity is "prevents" as well as "does not produce", and the two claim different things.
    unclear = pl.lit(is_signed) & (pl.col("polarity") == "negative") & pl.col("is_valid").is_not_null()
    verdicts = pairs.with_columns(
        verdict=pl.when(unclear).then(pl.lit("not_verifiable")).otherwise("verdict"),
        **{count: pl.when(unclear).then(0).otherwise(count) for count in ("statements", "documents")},
        is_valid=pl.when(~unclear).then("is_valid"),
        reason=pl.when(unclear).then(pl.lit("negative_polarity")).otherwise("reason"),
        cause_matched=pl.col("cause").is_in(matched),
        effect_matched=pl.col("effect").is_in(matched),
        key_events=pl.col("keys").list.len().cast(pl.Int64),
    )
    write_table(verdicts, PAIR_VERDICTS, folder)


def _key_events(edges: pl.DataFrame, pairs: pl.DataFrame, judged: Path) -> pl.DataFrame:
    from ...models.graphs.key_events import captured

    keyed = _beside(pairs, judged, PAIR_KEY_EVENTS).filter(pl.col("keys").list.len() > 0)
    wanted = {i: (Pair(c, e), keys) for i, c, e, keys in keyed.select("pair_id", *_LINK, "keys").iter_rows()}
    edges = edges.filter(pl.col("pair_id").is_in(list(wanted)))

    matches: dict[str, list[Match]] = {}
    relevant = _matches(judged).filter(pl.col("event").is_in(edges["effect"].implode()))
    for event, reference_event, score in relevant.collect().iter_rows():
        matches.setdefault(event, []).append(Match(reference_event, score))

    rows = []
    for ids, graph in edges.group_by([column.name for column in GRAPH_COLUMNS], maintain_order=True):
        pair, keys = wanted[graph["pair_id"][0]]
        rows += [(*ids, *key) for key in captured(keys, pair, graph.select(_LINK).rows(), matches).items()]
    return pl.DataFrame(rows, KEY_EVENTS.schema(LABELS), orient="row")


def _beside(links: pl.DataFrame, judged: Path, table: str) -> pl.DataFrame:
    return links.join(read(judged, table), on=_LINK, how="left", maintain_order="left")


def _matches(judged: Path) -> pl.LazyFrame:
    return pl.concat(scan(judged, table.name) for table in (EVENT_MATCHES, EVENT_OPPOSITES))
