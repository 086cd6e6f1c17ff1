"""The cascades that a reference knows."""

from pathlib import Path

import polars as pl

from ...adapters.lake.frames import read, write_table
from ...data_contracts.tables.validity import KNOWN_CASCADES, REFERENCE_STATEMENTS
from ...models.mining.hazards import event_type

_SURE_ALONE = 0.8


def list_known_cascades(reference: Path, folder: Path) -> None:
    """Finds the pairs of event types that a reference links directly."""
    rows = read(reference, REFERENCE_STATEMENTS.name).filter(pl.col("polarity") == "positive").drop_nulls("correlation")
    signs = (1 if sign == "positive" else -1 for sign in rows["correlation"])
    typed = rows.rename({"cause": "reference_cause", "effect": "reference_effect"}).with_columns(
        pl.col("probability").fill_null(1),
        cause=pl.Series([event_type(cause) for cause in rows["cause"]], dtype=pl.String),
        effect=pl.Series(list(map(event_type, rows["effect"], signs)), dtype=pl.String),
    )
    known = (
        typed.filter(pl.col("cause") != pl.col("effect"))
        .sort("probability", descending=True, maintain_order=True)
        .group_by("cause", "effect", maintain_order=True)
        .agg(
            pl.col("reference_cause", "reference_effect", "statement", "section", "probability").first(),
            statements=pl.struct("statement", "section", "document").n_unique(),
            documents=pl.col("document").n_unique(),
        )
        .filter((pl.col("statements") > 1) | (pl.col("probability") >= _SURE_ALONE))
    )
    write_table(known, KNOWN_CASCADES, folder)
