"""From tweet files to their sampled tweets, a Parquet file for each day, with every input row accounted for."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp

import duckdb

from ....data_contracts.errors import InputError
from ....data_contracts.tables.sources import REJECTED_ROWS
from ...lake.frames import write_table
from ...lake.user_files import UserFile
from ...sql_text import literal
from ..columns import Fields, name_key
from ..files import is_empty
from ..reading import Rejection, rejected_frame
from ..unfinished import UNFINISHED, copy_finished_members, is_cut_short
from .days import FileSummary, write_days
from .origins import write_origins
from .queries import TWEET_ORDER, connect, define_macros, parquet_files, query, write
from .rejections import UNUSABLE_COLUMNS
from .staging import stage_file


def read_tweets(files: Sequence[UserFile], fields: Fields, every: int, sample: str, folder: Path) -> None:
    """Writes `DAY.parquet` for each day, `origins`, `rejected_rows` and a summary. No order of rows matters."""
    summary, staged, sources = FileSummary(), [], []
    with connect(folder) as (database, scratch):
        define_macros(database)
        database.execute(f"CREATE TABLE left_out (file VARCHAR, {UNUSABLE_COLUMNS})")
        for number, file in enumerate(files):
            target = scratch / f"staged-{number}.parquet"
            if (header := _stage_as_seen(database, file, fields, target)) is not None:
                summary.header += [name.strip() for name in header]
                staged.append(target)
                has_chosen_url = "url" in fields.chosen and name_key(fields.chosen["url"]) in map(name_key, header)
                name = "NULL" if len(files) == 1 else literal(file.path.name)
                sources.append(f"({len(sources)}, {name}, {has_chosen_url})")
            database.execute("INSERT INTO left_out SELECT ?, * FROM unusable", [file.path.name])
        if staged:
            key = _sample(database, staged, every, sample, summary)
            summary.days = write_days(database, folder)
            summary.origins = write_origins(database, _kept_copies(staged, sources, key), folder)
        [(notices, summary.rejected, summary.unfinished)] = database.sql(f"""
            SELECT count(*) FILTER (is_notice), count(*) FILTER (NOT is_notice),
                count(*) FILTER (reason = {literal(UNFINISHED)})
            FROM left_out
        """).fetchall()
        summary.sampled_out += notices
        # Publishing supplies a lone file's name, so that renaming it changes no result.
        columns = "line, reason, raw" if len(files) == 1 else "file, line, reason, raw"
        write(database, folder, REJECTED_ROWS.name, f"SELECT {columns} FROM left_out WHERE NOT is_notice")
    summary.write(folder)


def pass_over_unfinished(folder: Path) -> None:
    """What `read_tweets` writes for a file that is cut short, without a look at the file."""
    write_table(rejected_frame([Rejection("", None, UNFINISHED, "")]).drop("file"), REJECTED_ROWS, folder)
    FileSummary(rejected=1, unfinished=1).write(folder)


def _stage_as_seen(
    database: duckdb.DuckDBPyConnection, file: UserFile, fields: Fields, target: Path
) -> Sequence[str] | None:
    """Stages the bytes that were fingerprinted, though a collector may be adding to them."""
    try:
        header = _stage(database, file.path, fields, target)
        if file.is_unchanged():
            return header
    except InputError:
        if file.is_unchanged():
            raise
    copy = file.copy_as_seen(Path(mkdtemp(dir=target.parent)))
    try:
        return _stage(database, copy, fields, target)
    except InputError as error:
        raise InputError(str(error).replace(str(copy), str(file.path))) from error


def _stage(database: duckdb.DuckDBPyConnection, path: Path, fields: Fields, target: Path) -> Sequence[str] | None:
    """Fills `unusable` anew. Gives the column names, or None where there is nothing to stage."""
    database.execute(f"CREATE OR REPLACE TABLE unusable ({UNUSABLE_COLUMNS})")
    try:
        # A collector that ran through a quiet hour leaves an empty file.
        return None if is_empty(path) else stage_file(database, path, fields, target)
    except InputError as error:
        if not is_cut_short(path, error):
            raise
    database.execute("DELETE FROM unusable")
    finished = copy_finished_members(path, Path(mkdtemp(dir=target.parent)))
    header = _stage(database, finished, fields, target) if finished else None
    database.execute("DELETE FROM unusable WHERE reason = ?", [UNFINISHED])
    database.execute("INSERT INTO unusable VALUES (NULL, ?, '', false)", [UNFINISHED])
    return header


def _sample(
    database: duckdb.DuckDBPyConnection, staged: list[Path], every: int, sample: str, summary: FileSummary
) -> str:
    """Merges the kept tweets into `corpus`, and counts the others. Choosing reads no text. Gives `sampled`'s key."""
    database.execute(f"CREATE VIEW usable AS FROM {parquet_files(staged)} WHERE reason IS NULL")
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
    [(summary.duplicates,)] = database.sql("SELECT coalesce(sum(copies - 1), 0) FROM sampled").fetchall()
    if every > 1 and sample == "chronological":
        is_ranked = f"(row_number() OVER (ORDER BY {order}) - 1) % {every} = 0"
        database.execute(f"CREATE OR REPLACE TABLE sampled AS FROM sampled QUALIFY {is_ranked}")
    copies = f"SELECT usable.* REPLACE (kept_text(text, labels) AS text), copies FROM usable JOIN sampled USING ({key})"
    database.execute(f"CREATE TABLE corpus AS {query('merge', copies=copies)}")
    [(summary.kept,)] = database.sql("SELECT count(*) FROM corpus").fetchall()
    summary.sampled_out = rows - summary.kept - summary.duplicates
    return key


def _kept_copies(staged: list[Path], sources: list[str], key: str) -> str:
    """`sources` has each staged file's number and name, and whether `columns` says which its link is."""
    return f"""
        SELECT
            copy.tweet_id, copy.id_number, copy.posted_at, url, author, sampled.posted_at::DATE::VARCHAR AS day,
            source_file::VARCHAR AS source_file, has_chosen_url OR has_permalink AS url_is_own
        FROM (SELECT *, file_index FROM {parquet_files(staged)} WHERE reason IS NULL) AS copy
        JOIN sampled USING ({key})
        JOIN (VALUES {", ".join(sources)}) AS sources (file_index, source_file, has_chosen_url) USING (file_index)
    """
