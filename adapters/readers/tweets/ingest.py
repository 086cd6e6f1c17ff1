"""From any mix of tweet files to one merged, sampled corpus, with every input row accounted for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import duckdb

from ....data_contracts.errors import InputError
from ....data_contracts.tables.sources import REJECTED_ROWS, SOURCE_ROWS
from ...sql_text import file_literal, literal
from ..files import is_empty, no_rows
from ..reading import counts_frame
from ..storyline import ingest_storyline, is_storyline
from .fields import TWEET_FIELDS
from .queries import connect, query
from .rejections import create_unusable
from .staging import stage_file

Sample = Literal["chronological", "hash"]

# Ids are text, so the shorter of two is the smaller number.
_ORDER = "posted_at, strlen(tweet_id), tweet_id"


def ingest_tweets(
    paths: Sequence[Path], columns: Mapping[str, str], sample_every: int, sample: Sample, folder: Path
) -> None:
    """Write `tweets`, `labelled_events`, `labelled_links`, `rejected_rows` and `source_rows` as Parquet.

    Neither sample depends on the order of the files or of their rows.
    """
    if is_storyline(paths):
        if columns or sample_every != 1:
            raise InputError(f"{paths[0]}: EventStoryLine is read whole. Remove `columns` and `sample_every`.")
        ingest_storyline(paths, folder)
        return
    fields = TWEET_FIELDS.choosing(columns, mixed_files=len(paths) > 1)
    # A collector that ran through a quiet hour leaves an empty file.
    filled = [path for path in paths if not is_empty(path)]
    if not filled:
        raise no_rows(paths[0])
    with TemporaryDirectory(dir=folder) as scratch, connect(Path(scratch)) as database:
        targets = [Path(scratch) / f"staged-{number}.parquet" for number in range(len(filled))]
        create_unusable(database)
        headers = [stage_file(database, path, fields, target) for path, target in zip(filled, targets, strict=True)]
        if columns and fields.mixed_files:
            names = dict.fromkeys(name.strip() for header in headers for name in header)
            replace(fields, mixed_files=False).check(filled[0].parent, list(names))
        staged = f"read_parquet([{', '.join(map(file_literal, targets))}], hive_partitioning = false)"
        database.execute(f"CREATE VIEW usable AS FROM {staged} WHERE reason IS NULL")
        distinct, kept = _sample(database, sample_every, sample)
        _write_corpus(database, folder)
        _write(
            database,
            folder,
            REJECTED_ROWS.name,
            "SELECT * EXCLUDE (is_notice) FROM unusable WHERE NOT is_notice",
        )
        [(usable, notices, rejected)] = database.sql("""
            SELECT (SELECT count(*) FROM usable), count(*) FILTER (is_notice), count(*) FILTER (NOT is_notice)
            FROM unusable
        """).fetchall()
    if not usable + rejected:
        raise no_rows(paths[0])
    counts = counts_frame(kept, distinct - kept + notices, usable - distinct, rejected)
    counts.write_parquet(folder / f"{SOURCE_ROWS.name}.parquet")


def _sample(database: duckdb.DuckDBPyConnection, every: int, sample: Sample) -> tuple[int, int]:
    """Merge the kept tweets into `corpus`; count the distinct and the kept. Choosing reads no text."""
    # Numbers group and sort in the same order as their digits, in half the time.
    are_numbers = not database.sql("SELECT 1 FROM usable WHERE id_number IS NULL OR id_number < 0 LIMIT 1").fetchall()
    key, order = ("id_number", "posted_at, id_number") if are_numbers else ("tweet_id", _ORDER)
    database.execute(
        f"""
        CREATE TABLE times AS
        SELECT {key}, min(posted_at) AS posted_at, count(*) AS copies FROM usable GROUP BY ALL
    """
    )
    if every == 1:
        is_kept = ""
    elif sample == "hash":
        # MD5 is the same in every version of every library, which DuckDB's own hash() is not.
        is_kept = f"WHERE ('0x' || left(md5({key}::VARCHAR), 15))::BIGINT % {every} = 0"
    else:
        is_kept = f"QUALIFY (row_number() OVER (ORDER BY {order}) - 1) % {every} = 0"
    database.execute(f"CREATE TABLE sampled AS SELECT {key}, copies FROM times {is_kept}")
    [counts] = database.sql("SELECT (SELECT count(*) FROM times), (SELECT count(*) FROM sampled)").fetchall()
    database.execute(f"DROP TABLE times; CREATE TABLE corpus AS {query('merge', key=key)}")
    return counts


def _write_corpus(database: duckdb.DuckDBPyConnection, folder: Path) -> None:
    _write(database, folder, "tweets", f"SELECT * EXCLUDE (labels) FROM corpus ORDER BY {_ORDER}")
    for name in ("labelled_events", "labelled_links"):
        _write(database, folder, name, query(name, tweet_order=_ORDER))


def _write(database: duckdb.DuckDBPyConnection, folder: Path, name: str, rows: str) -> None:
    target = literal(folder / f"{name}.parquet")
    database.execute(f"COPY ({rows}) TO {target} (FORMAT parquet, COMPRESSION zstd)")
