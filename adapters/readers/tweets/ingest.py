"""From files of posts to their sampled posts, a Parquet file for each day, with every input row accounted for."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import mkdtemp

import duckdb

from ....data_contracts.errors import InputError, Refusals
from ....data_contracts.tables.sources import REJECTED_ROWS
from ...lake.frames import write_table
from ...lake.user_files import UserFile
from ...sql_text import literal
from ..platforms.post import LeftOut
from ..reading import Rejection, rejected_frame
from ..scan.columns import name_key
from ..scan.files import is_empty
from ..scan.unfinished import UNFINISHED, copy_finished_members, is_cut_short
from .days import CLASHES_FILE, FileSummary, write_days
from .fields import Layout
from .kept import Source, keep_posts
from .origins import write_origins
from .queries import connect, write
from .rejections import UNUSABLE_COLUMNS
from .staging import Staged, stage_file


def read_tweets(
    files: Sequence[UserFile], layout: Layout, sampling: tuple[int, str], calendar: Path | None, folder: Path
) -> None:
    """Writes `DAY.parquet` for each day, `origins`, `rejected_rows` and a summary. No order of rows matters.

    `calendar` is given where it found that these files' ids clash with those of others.
    """
    summary, sources, left_out = FileSummary(), list[Source](), Counter[LeftOut]()
    with connect(folder) as (database, scratch):
        database.execute(f"CREATE TABLE left_out (file VARCHAR, {UNUSABLE_COLUMNS})")
        with Refusals() as refusals:
            for number, file in enumerate(files):
                with refusals.noted():
                    target = scratch / f"staged-{number}.parquet"
                    if staged := _stage_as_seen(database, file, layout, target):
                        summary.header += staged.header
                        left_out += staged.left_out
                        name, url = file.path.name if files[1:] else None, layout.fields.chosen.get("url")
                        has_url = bool(url) and name_key(url) in map(name_key, staged.header)
                        sources.append(Source(target, name, has_url, staged.has_escapes))
                    database.execute("INSERT INTO left_out SELECT ?, * FROM unusable", [file.path.name])
        if sources:
            keep_posts(database, sources, sampling, calendar and calendar / f"{CLASHES_FILE}.parquet", summary)
            # Side by side, since a sample is too few rows for DuckDB to share one query among the cores.
            with ThreadPoolExecutor(1) as beside, database.cursor() as cursor:
                origins = beside.submit(write_origins, cursor, folder)
                summary.days, summary.origins = write_days(database, folder), origins.result()
        [(notices, summary.rejected, summary.unfinished)] = database.sql(f"""
            SELECT count(*) FILTER (is_notice), count(*) FILTER (NOT is_notice),
                count(*) FILTER (reason = {literal(UNFINISHED)})
            FROM left_out
        """).fetchall()
        summary.sampled_out += notices + left_out.total()
        summary.no_posts = notices + left_out[LeftOut.NO_POST]
        if private := left_out[LeftOut.PRIVATE]:
            summary.notes[f"are {LeftOut.PRIVATE.value}, and are left out"] = private
        # Publishing supplies a lone file's name, so that renaming it changes no result.
        columns = "line, reason, raw" if len(files) == 1 else "file, line, reason, raw"
        write(database, folder, REJECTED_ROWS.name, f"SELECT {columns} FROM left_out WHERE NOT is_notice")
    summary.write(folder)


def pass_over_unfinished(folder: Path) -> None:
    """What `read_tweets` writes for a file that is cut short, without a look at the file."""
    write_table(rejected_frame([Rejection("", None, UNFINISHED, "")]).drop("file"), REJECTED_ROWS, folder)
    FileSummary(rejected=1, unfinished=1).write(folder)


def _stage_as_seen(database: duckdb.DuckDBPyConnection, file: UserFile, layout: Layout, target: Path) -> Staged | None:
    """Stages the bytes that were fingerprinted, though a collector may be adding to them."""
    try:
        staged = _stage(database, file.path, layout, target)
        if file.is_unchanged():
            return staged
    except InputError:
        if file.is_unchanged():
            raise
    copy = file.copy_as_seen(Path(mkdtemp(dir=target.parent)))
    try:
        return _stage(database, copy, layout, target)
    except InputError as error:
        raise InputError(str(error).replace(str(copy), str(file.path))) from error


def _stage(database: duckdb.DuckDBPyConnection, path: Path, layout: Layout, target: Path) -> Staged | None:
    """Fills `unusable` anew. Gives None where there is nothing to stage."""
    database.execute(f"CREATE OR REPLACE TABLE unusable ({UNUSABLE_COLUMNS})")
    try:
        # A collector that ran through a quiet hour leaves an empty file.
        return None if is_empty(path) else stage_file(database, path, layout, target)
    except InputError as error:
        if not is_cut_short(path, error):
            raise
    database.execute("DELETE FROM unusable")
    finished = copy_finished_members(path, Path(mkdtemp(dir=target.parent)))
    staged = _stage(database, finished, layout, target) if finished else None
    database.execute("DELETE FROM unusable WHERE reason = ?", [UNFINISHED])
    database.execute("INSERT INTO unusable VALUES (NULL, ?, '', false)", [UNFINISHED])
    return staged
