"""Samples the staged rows, and mends the texts, positions and ids of those that are kept."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import duckdb
import polars as pl

from ...sql_text import literal
from .days import FileSummary
from .positions import Cells, habits_of, position_of
from .queries import TWEET_ORDER, parquet_files, query

_BATCH_ROWS = 100_000
_SAMPLE_POSITIONS = 2_000
_POSITIONS = pl.Schema(
    {"number": pl.Int64(), "latitude": pl.Float64(), "longitude": pl.Float64()}
    | {"position_source": pl.String(), "place": pl.String()}
)


class Source(NamedTuple):
    staged: Path
    # None for a lone file: publishing supplies its name, so that renaming it changes no result.
    name: str | None
    # Whether `columns` says which its link is.
    has_chosen_url: bool
    has_escapes: bool


def keep_posts(
    database: duckdb.DuckDBPyConnection,
    sources: Sequence[Source],
    sampling: tuple[int, str],
    clashes: Path | None,
    summary: FileSummary,
) -> None:
    """Makes `copies`, with each copy of each kept post, and `corpus`, with each post once. Counts the others.

    `clashes` lists ids that other files give to other posts.
    """
    rows, duplicates = _sample(database, sources, *sampling)
    _locate(database, summary)
    database.execute(f"CREATE TABLE clashes AS {query('clashes', copies='FROM picked WHERE copies > 1')}")
    if clashes:
        database.execute(f"INSERT INTO clashes FROM {parquet_files([clashes])} EXCEPT FROM clashes")
    database.execute(f"CREATE VIEW copies AS {query('copies')}")
    database.execute(f"CREATE TABLE corpus AS {query('merge', copies='FROM copies')}")
    [(summary.kept, told_apart)] = database.sql(
        "SELECT count(*), count(*) FILTER (tweet_id <> without_suffix(tweet_id)) FROM corpus"
    ).fetchall()
    if told_apart:
        summary.notes["share an id with a different post, and are told apart by a suffix such as ~3f9c2b7e"] = (
            told_apart
        )
    [(picked_ids,)] = database.sql("SELECT count(*) FROM sampled").fetchall()
    summary.duplicates = duplicates - (summary.kept - picked_ids)
    summary.sampled_out = rows - summary.kept - summary.duplicates


def _sample(database: duckdb.DuckDBPyConnection, sources: Sequence[Source], every: int, sample: str) -> tuple[int, int]:
    """Makes `picked`, and gives the numbers of usable rows and of repeated ids. Choosing reads no text."""
    files = parquet_files([source.staged for source in sources])
    columns = "*, coalesce(other_id, id_number::VARCHAR) AS tweet_id, file_index"
    database.execute(f"CREATE VIEW usable AS SELECT {columns} FROM {files} WHERE reason IS NULL")
    # Numbers group and sort in the same order as their digits, in half the time.
    [(rows, are_numbers)] = database.sql("SELECT count(*), count(*) = countif(id_number >= 0) FROM usable").fetchall()
    key, order = ("id_number", "posted_at, id_number") if are_numbers else ("tweet_id", TWEET_ORDER)
    is_hashed = "true"
    if every > 1 and sample == "hash":
        # MD5 is the same in every version of every library, which DuckDB's own hash() is not.
        is_hashed = f"('0x' || left(md5({key}::VARCHAR), 15))::BIGINT % {every} = 0"
    database.execute(f"""
        CREATE TABLE sampled AS
        SELECT {key}, min(posted_at) AS posted_at, count(*) AS copies FROM usable WHERE {is_hashed} GROUP BY ALL
    """)
    [(duplicates,)] = database.sql("SELECT coalesce(sum(copies - 1), 0) FROM sampled").fetchall()
    if every > 1 and sample == "chronological":
        is_ranked = f"(row_number() OVER (ORDER BY {order}) - 1) % {every} = 0"
        database.execute(f"CREATE OR REPLACE TABLE sampled AS FROM sampled QUALIFY {is_ranked}")
    described = ", ".join(
        f"({number}, {'NULL' if name is None else literal(name)}::VARCHAR, {has_chosen_url}, {has_escapes})"
        for number, (_, name, has_chosen_url, has_escapes) in enumerate(sources)
    )
    database.execute(f"CREATE TABLE picked AS {query('picked', key=key, sources=described)}")
    return rows, duplicates


def _locate(database: duckdb.DuckDBPyConnection, summary: FileSummary) -> None:
    """Makes `positions`, reading each file's distinct cells once."""
    database.execute("""
        CREATE TABLE spellings AS
        SELECT row_number() OVER (ORDER BY file_index, md5(whereabouts)) AS number, *
        FROM (SELECT file_index, whereabouts, count(*) AS posts FROM picked WHERE whereabouts IS NOT NULL GROUP BY ALL)
    """)
    database.from_arrow(_POSITIONS.to_frame()).create("positions")
    faults = Counter[str]()
    for first, last in database.sql("SELECT min(number), max(number) FROM spellings GROUP BY file_index").fetchall():
        habits = None
        for start in range(first, last + 1, _BATCH_ROWS):
            some = "SELECT number, whereabouts, posts FROM spellings WHERE number BETWEEN ? AND ? ORDER BY number"
            batch = database.execute(some, [start, min(last, start + _BATCH_ROWS - 1)]).fetchall()
            rows, spelt = [], [Cells(*whereabouts.split("\x1f")) for _, whereabouts, _ in batch]
            habits = habits or habits_of(spelt[:_SAMPLE_POSITIONS])
            for (number, _, posts), cells in zip(batch, spelt, strict=True):
                *position, fault = position_of(cells, habits)
                rows.append((number, *position))
                if fault:
                    faults[fault.value] += posts  # pyright: ignore[reportAttributeAccessIssue]
            database.from_arrow(pl.DataFrame(rows, _POSITIONS, orient="row")).insert_into("positions")
    summary.notes |= faults
