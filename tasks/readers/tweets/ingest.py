"""From any mix of tweet files to one merged, sampled corpus, with every input row accounted for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import duckdb
import polars as pl

from ....data_contracts.errors import InputError
from ....data_contracts.tables.sources import REJECTED_ROWS, SOURCE_ROWS
from ..files import is_empty
from ..reading import counts_frame
from .fields import TWEET_FIELDS
from .queries import connect, file_literal, literal, query
from .staging import stage_file

Sample = Literal["chronological", "hash"]

# Ids are text, so the shorter of two is the smaller number.
_ORDER = "posted_at, strlen(tweet_id), tweet_id"
_LABELS = {
    "labelled_events": (
        "events",
        '{"label_id": "VARCHAR", "trigger": "VARCHAR", "span_start": "BIGINT", "span_end": "BIGINT", "arguments": "VARCHAR"}',
        "span_start, label_id",
    ),
    "labelled_links": (
        "links",
        '{"cause_label_id": "VARCHAR", "effect_label_id": "VARCHAR"}',
        "cause_label_id, effect_label_id",
    ),
}


def ingest_tweets(
    paths: Sequence[Path], columns: Mapping[str, str], sample_every: int, sample: Sample, folder: Path
) -> None:
    """Write `tweets`, `labelled_events`, `labelled_links`, `rejected_rows` and `source_rows` as Parquet files.

    Neither sample depends on the order of the files or of their rows.
    """
    fields = TWEET_FIELDS.choosing(columns, mixed_files=len(paths) > 1)
    # A collector that ran through a quiet hour leaves an empty file.
    filled = [path for path in paths if not is_empty(path)]
    if not filled:
        raise InputError(f"{paths[0]}: the file is empty. Give a file that holds tweets.")
    with TemporaryDirectory(dir=folder) as scratch, connect(Path(scratch)) as database:
        targets = [Path(scratch) / f"staged-{number}.parquet" for number in range(len(filled))]
        staged = [
            stage_file(database, path, fields, target) for path, target in zip(filled, targets, strict=True)
        ]
        if columns and fields.mixed_files:
            names = dict.fromkeys(name.strip() for file in staged for name in file.header)
            replace(fields, mixed_files=False).check(filled[0].parent, list(names))
        files = ", ".join(map(file_literal, targets))
        database.execute(
            f"CREATE VIEW usable AS FROM read_parquet([{files}], hive_partitioning = false) WHERE reason IS NULL"
        )
        distinct, kept = _sample(database, sample_every, sample)
        _write_corpus(database, folder)
    rejected = pl.concat(file.rejected for file in staged)
    rejected.write_parquet(folder / f"{REJECTED_ROWS.name}.parquet")
    counts_frame(
        kept=kept,
        sampled_out=distinct - kept + sum(file.notices for file in staged),
        duplicates=sum(file.usable for file in staged) - distinct,
        rejected=rejected.height,
    ).write_parquet(folder / f"{SOURCE_ROWS.name}.parquet")


def _sample(database: duckdb.DuckDBPyConnection, every: int, sample: Sample) -> tuple[int, int]:
    """Put the kept ids in `sampled`, and count all distinct tweets and the kept. No text is read for this."""
    database.execute(
        "CREATE TABLE times AS SELECT tweet_id, min(posted_at) AS posted_at FROM usable GROUP BY ALL"
    )
    if sample == "hash":
        # MD5 is the same in every version of every library, which DuckDB's own hash() is not.
        is_kept = f"WHERE ('0x' || left(md5(tweet_id), 15))::BIGINT % {every} = 0"
    else:
        is_kept = f"QUALIFY (row_number() OVER (ORDER BY {_ORDER}) - 1) % {every} = 0"
    database.execute(f"CREATE TABLE sampled AS SELECT tweet_id FROM times {is_kept if every > 1 else ''}")
    [counts] = database.sql("SELECT (SELECT count(*) FROM times), (SELECT count(*) FROM sampled)").fetchall()
    database.execute("DROP TABLE times")
    return counts


def _write_corpus(database: duckdb.DuckDBPyConnection, folder: Path) -> None:
    def write(name: str, rows: str) -> None:
        database.execute(
            f"COPY ({rows}) TO {literal(folder / f'{name}.parquet')} (FORMAT parquet, COMPRESSION zstd)"
        )

    database.execute(f"CREATE TABLE corpus AS {query('merge')}")
    write("tweets", f"SELECT * EXCLUDE (labels) FROM corpus ORDER BY {_ORDER}")
    for name, (key, structure, order) in _LABELS.items():
        labels = f"json_transform(labels -> '{key}', '[{structure}]')"
        write(
            name,
            f"""SELECT * EXCLUDE (posted_at) FROM (
                SELECT tweet_id, posted_at, unnest({labels}, recursive := true) FROM corpus WHERE labelled
            ) ORDER BY {_ORDER}, {order}""",
        )
