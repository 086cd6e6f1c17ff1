"""What a reference would say of a model that paired its events at random."""

import polars as pl

from ...adapters.lake.memo import text_keys
from ...data_contracts.tables.graphs import SETUP_COLUMNS

SHUFFLES = 5
_SETUP = [column.name for column in SETUP_COLUMNS]


def shuffled(edges: pl.DataFrame) -> pl.DataFrame:
    """Each mention's cause with another's effect, once for each `shuffle`. The same in every library's version."""
    mentions = edges.select(*_SETUP, "cause", "effect", repeat=pl.int_ranges("mentions")).explode("repeat")
    mentions = mentions.sort("cause", "effect")
    orders = (text_keys(f"{shuffle} {row}" for row in range(len(mentions))).arg_sort() for shuffle in range(SHUFFLES))
    return pl.concat(
        mentions.with_columns(pl.col("effect").gather(order), shuffle=shuffle) for shuffle, order in enumerate(orders)
    )


def chance_verdicts(edges: pl.DataFrame, decided: pl.DataFrame) -> pl.DataFrame:
    """`decided` has `is_valid` for each link that has a verdict."""
    wording = pl.struct("shuffle", pl.col("cause", "effect").str.to_lowercase())
    is_valid = pl.col("is_valid")
    return (
        shuffled(edges)
        .join(decided, on=["cause", "effect"], how="left")
        .group_by(_SETUP)
        .agg(
            links=pl.len(),
            valid=is_valid.sum(),
            invalid=(~is_valid).sum(),
            distinct_valid=wording.filter(is_valid).n_unique(),
            distinct_invalid=wording.filter(~is_valid).n_unique(),
        )
    )
