"""Causal relations that experts stand behind: the ClimateCause workbook as published, and users' own."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from .hazard_profiles import hazard_links
from .reading import Reading, RowError, Tally
from .records import Record, read_records
from .relations import CAUSE_NAMES, EFFECT_NAMES, POLARITY_NAMES, check_meaning, event, sign
from .scan.columns import Fields

_FIELDS = Fields(
    {
        "cause": CAUSE_NAMES,
        "effect": EFFECT_NAMES,
        "polarity": POLARITY_NAMES,
        "correlation": (
            "correlation",
            "Correlation (positive/negative or increase-increase/increase-decrease)",
        ),
        # ClimateCause's own `statement` and `confidence` hold addresses, not text.
        "statement": ("ipccText", "statement", "sentence", "evidence", "quote"),
        "section": ("section", "Part of", "chapter"),
        "confidence": ("confidenceLabel", "confidence"),
        "document": ("document",),
        "causal": ("causal", "is_causal"),
    },
    required=(("cause",), ("effect",)),
)
STATEMENT_ROWS = pl.Schema(
    {name: pl.String() for name in _FIELDS.usual if name != "causal"} | {"probability": pl.Float64()}
)
_YES = ("yes", "y", "true", "t", "1", "1.0")
_NO = ("no", "n", "false", "f", "0", "0.0")


def read_reference(paths: Sequence[Path], columns: Mapping[str, str]) -> Reading:
    """One row for each causal row, with its events in lower case. Several rows may state one edge."""
    return read_records(paths, _FIELDS.choosing(columns), _use, check_meaning, hazard_links).reading(STATEMENT_ROWS)


def distinct_edges(statements: pl.DataFrame) -> pl.DataFrame:
    """The rows of `reference_pairs`."""
    signs = pl.col("polarity", "correlation").drop_nulls()
    return statements.group_by("cause", "effect", maintain_order=True).agg(
        pl.when(signs.n_unique() <= 1).then(signs.first()).otherwise(pl.lit("mixed")),
        statements=pl.len().cast(pl.Int64),
    )


def _use(record: Record, tally: Tally) -> None:
    if not _is_causal(record):
        tally.sampled_out += 1
        return
    polarity = sign(record, "polarity") or "positive"
    # A file with no such column says that more of each cause gives more of its effect.
    unstated = "positive" if polarity == "positive" else None
    tally.rows.append(
        (
            event(record, "cause").lower(),
            event(record, "effect").lower(),
            polarity,
            sign(record, "correlation") if "correlation" in record.values else unstated,
            record.text("statement"),
            record.text("section"),
            record.text("confidence"),
            record.text("document") or record.file,
            None,
        )
    )


def _is_causal(record: Record) -> bool:
    if "causal" not in record.values:
        return True
    flag = record.text("causal") or ""
    if flag.casefold() not in _YES + _NO:
        raise RowError(f'the causal flag is "{flag[:40]}": write yes or no')
    return flag.casefold() in _YES
