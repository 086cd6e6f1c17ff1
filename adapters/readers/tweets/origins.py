"""Each kept post's platform, link and author: stored beside the days, so that a change in them retrains nothing."""

from pathlib import Path

import duckdb
import polars as pl

from .queries import query, write

ORIGINS_FILE = "origins"
# `author` is a hash with no salt, which is never published. `source_file` is null where publishing supplies it.
ORIGINS = pl.Schema(dict.fromkeys(("tweet_id", "day", "platform", "url", "author", "source_file"), pl.String()))
UNDATED = "undated"
_MAX_URL_BYTES = 2_000


def write_origins(database: duckdb.DuckDBPyConnection, folder: Path) -> dict[str, str]:
    """Gives a digest of each day's rows."""
    database.execute(f"CREATE TABLE origins AS {query('origins', max_url_bytes=_MAX_URL_BYTES)}")
    write(database, folder, ORIGINS_FILE, "FROM origins ORDER BY day, tweet_id")
    digests = "SELECT day, bit_xor(md5_number(to_json(origins)))::VARCHAR FROM origins GROUP BY day ORDER BY day"
    return dict(database.sql(digests).fetchall())
