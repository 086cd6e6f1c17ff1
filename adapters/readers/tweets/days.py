"""From files that were read one by one to the corpus's days, in which each tweet stands once."""

import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

import duckdb
from pydantic import BaseModel

from ....data_contracts.tables.sources import SOURCE_ROWS
from ....data_contracts.tables.tweets import TWEETS
from ...lake.frames import scan, write_table
from ...sql_text import literal
from ..reading import counts_frame
from ..scan.columns import Fields
from ..scan.files import no_rows
from .labels import LABELLED_EVENTS, LABELLED_LINKS
from .origins import UNDATED
from .queries import connect, parquet_files, query, write

# Publishing adds the other columns.
DAY_TWEETS = TWEETS.schema(without=("corpus", "language", "platform", "url", "source_file", "author"))
CLASHES_FILE = "clashes"
# Of the rows of `corpus`, whatever their order.
_DIGEST = "coalesce(bit_xor(md5_number(to_json(corpus))), 0)::VARCHAR"


class _Note(BaseModel):
    name: ClassVar[str]

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / cls.name).read_bytes())

    def write(self, folder: Path) -> None:
        (folder / self.name).write_text(self.model_dump_json(), encoding="utf-8")


class FileSummary(_Note):
    name = "summary.json"

    header: list[str] = []
    # A digest of each day's tweets.
    days: dict[str, str] = {}
    # And of their links and authors.
    origins: dict[str, str] = {}
    kept: int = 0
    sampled_out: int = 0
    # Those of the sampled out that are notices, empty pages and the like.
    no_posts: int = 0
    duplicates: int = 0
    rejected: int = 0
    unfinished: int = 0
    # What the user should know, as the rest of a sentence that starts with a number of posts.
    notes: dict[str, int] = {}


class FileDay(NamedTuple):
    """One file's tweets of one day."""

    file: int
    day: str
    digest: str
    origins_digest: str


class Calendar(_Note):
    name = "calendar.json"

    # For each day, where to find every copy of a tweet that some file puts on that day.
    days: dict[str, list[FileDay]] = {}
    # The same for the labelled tweets, and a digest of them once they are merged.
    labelled: list[FileDay] = []
    labelled_digest: str = "0"
    # The files with ids that others give to other posts, each with a digest of those ids. They must be read again.
    clashing: dict[int, str] = {}


def write_days(database: duckdb.DuckDBPyConnection, folder: Path) -> dict[str, str]:
    """Writes `corpus` as a file for each day, and gives their digests."""
    days = database.sql(
        f"SELECT day_of(posted_at), {_DIGEST}, bool_or(labelled) FROM corpus GROUP BY 1 ORDER BY 1"
    ).fetchall()
    for day, _, has_labels in days:
        columns = "*" if has_labels else "* EXCLUDE (labels)"
        is_of_day = "posted_at IS NULL" if day == UNDATED else f"posted_at::DATE = {literal(day)}"
        write(database, folder, day, f"SELECT {columns} FROM corpus WHERE {is_of_day}")
    return {day: digest for day, digest, _ in days}


def draw_calendar(files: Sequence[Path], fields: Fields, place: Path, folder: Path) -> None:
    """Writes the calendar and `source_rows`."""
    summaries = [FileSummary.read(file) for file in files]
    kept, sampled_out, duplicates, rejected, unfinished = (
        sum(getattr(summary, count) for summary in summaries)
        for count in ("kept", "sampled_out", "duplicates", "rejected", "unfinished")
    )
    if kept + sampled_out + rejected == sum(summary.no_posts for summary in summaries):
        raise no_rows(place)
    if fields.mixed_files and not unfinished:
        names = dict.fromkeys(name for summary in summaries for name in summary.header)
        replace(fields, mixed_files=False).check(place, list(names))
    parts = [
        FileDay(file, day, digest, summary.origins[day])
        for file, summary in enumerate(summaries)
        for day, digest in summary.days.items()
    ]
    calendar, distinct = _calendar(files, parts, folder) if parts else (Calendar(), 0)
    calendar.write(folder)
    write_table(counts_frame(distinct, sampled_out, duplicates + kept - distinct, rejected), SOURCE_ROWS, folder)


def _calendar(files: Sequence[Path], parts: list[FileDay], folder: Path) -> tuple[Calendar, int]:
    paths = [files[part.file] / f"{part.day}.parquet" for part in parts]
    with connect(folder) as (database, _):
        [(distinct, days, strays, labelled)] = database.sql(query("calendar", parts=parquet_files(paths))).fetchall()
        holders = defaultdict(set)
        for day, number in (*((part.day, number) for number, part in enumerate(parts)), *strays):
            holders[day].add(parts[number])
        calendar = Calendar(days={day: sorted(holders[day]) for day in days}, labelled=[parts[n] for n in labelled])
        calendar.clashing = _clashing(database, parts, paths, folder) if len(files) > 1 else {}
        if labelled:
            _merge(database, [paths[number] for number in labelled], None)
            [(calendar.labelled_digest,)] = database.sql(f"SELECT {_DIGEST} FROM corpus").fetchall()
    return calendar, distinct


def _clashing(
    database: duckdb.DuckDBPyConnection, parts: list[FileDay], paths: list[Path], folder: Path
) -> dict[int, str]:
    copies = f"SELECT tweet_id, text, posted_at, file_index FROM {parquet_files(paths)}"
    database.execute(f"CREATE TABLE clashes AS {query('clashes', copies=copies)}")
    write(database, folder, CLASHES_FILE, "FROM clashes ORDER BY tweet_id")
    digests = f"""
        SELECT ($files::INTEGER[])[file_index::BIGINT + 1], bit_xor(DISTINCT md5_number(tweet_id))::VARCHAR
        FROM ({copies}) SEMI JOIN clashes USING (tweet_id)
        GROUP BY ALL
    """
    return dict(database.execute(digests, {"files": [part.file for part in parts]}).fetchall())


def merge_tweets(parts: Sequence[tuple[Path, str]], day: str | None, folder: Path) -> None:
    """Writes `tweets`, `labelled_events` and `labelled_links` for a day or, with none, for the labelled tweets."""
    paths = [file / f"{part_day}.parquet" for file, part_day in parts]
    tweets = folder / f"{TWEETS.name}.parquet"
    if len(parts) > 1 or any("labels" in scan(*part).collect_schema() for part in parts):
        with connect(folder) as (database, _):
            _merge(database, paths, day)
            write(database, folder, TWEETS.name, "SELECT * EXCLUDE (labels) FROM corpus")
            for name in ("labelled_events", "labelled_links"):
                write(database, folder, name, query(name))
        return
    LABELLED_EVENTS.to_frame().write_parquet(folder / "labelled_events.parquet")
    LABELLED_LINKS.to_frame().write_parquet(folder / "labelled_links.parquet")
    if not parts:
        DAY_TWEETS.to_frame().write_parquet(tweets)
        return
    # A day that came in one file is on the disk already.
    try:
        os.link(paths[0], tweets)
    except OSError:
        shutil.copyfile(paths[0], tweets)


def _merge(database: duckdb.DuckDBPyConnection, paths: list[Path], day: str | None) -> None:
    is_wanted = f"day_of(min(posted_at)) = {literal(day)}" if day else "bool_or(labelled)"
    database.execute(f"""
        CREATE VIEW parts AS
        FROM {parquet_files(paths, union_by_name=True)} UNION ALL BY NAME SELECT NULL::VARCHAR AS labels WHERE false
    """)
    wanted = f"SELECT tweet_id, count(*) AS copies FROM parts GROUP BY tweet_id HAVING {is_wanted}"
    database.execute(f"CREATE TABLE corpus AS {query('merge', copies=f'FROM parts JOIN ({wanted}) USING (tweet_id)')}")
