"""Checks graphs' edges against a reference."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ...data_contracts.tables.graphs import GRAPH_EDGES
from ...data_contracts.tables.validity import EVENT_MATCHES, LINK_VERDICTS, REFERENCE_PAIRS
from ..storage.frames import scan

_LABELS = ("reference", "matcher")


def validate(graph_folder: Path, reference_folder: Path, folder: Path) -> None:
    from ...models.graphs.validity import Reference, fuzzy_matches, judge

    reference = Reference(scan(reference_folder, REFERENCE_PAIRS.name).select("cause", "effect").collect().rows())
    edges = scan(graph_folder, GRAPH_EDGES.name).filter(origin="model").collect()
    matches = fuzzy_matches(pl.concat([edges["cause"], edges["effect"]]).unique(maintain_order=True), reference)

    links = edges.select("cause", "effect").iter_rows()
    outcome = pl.Series([judge(matches.get(c, ()), matches.get(e, ()), reference) for c, e in links], dtype=pl.String)
    verified = pl.col("outcome").is_in(["valid", "invalid"])
    verdicts = edges.with_columns(outcome=outcome).with_columns(
        verdict=pl.when(verified).then("outcome").otherwise(pl.lit("not_verifiable")),
        is_valid=pl.when(verified).then(pl.col("outcome") == "valid"),
        reason=pl.when(~verified).then("outcome"),
    )
    verdicts.select(LINK_VERDICTS.schema(_LABELS).names()).write_parquet(folder / f"{LINK_VERDICTS.name}.parquet")

    rows = [(event, match.reference_event, match.score) for event, found in matches.items() for match in found]
    pl.DataFrame(rows, EVENT_MATCHES.schema(_LABELS), orient="row").write_parquet(
        folder / f"{EVENT_MATCHES.name}.parquet"
    )


def gather_matches(verdict_folders: Sequence[Path], folder: Path) -> None:
    matches = pl.concat(scan(verdicts, EVENT_MATCHES.name) for verdicts in verdict_folders)
    matches.unique().sort("event", "reference_event").sink_parquet(folder / f"{EVENT_MATCHES.name}.parquet")
