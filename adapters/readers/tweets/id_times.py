"""Whether a file's ids are Twitter's, and so hold a time. Other platforms' ids are long numbers too."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import duckdb

from ..scan.columns import name_key

# The times that a file's ids may be taken to hold.
Period = tuple[datetime, datetime]
NEVER: Period = (datetime.max, datetime.min)

# Discord's and Instagram's ids fall in Twitter's own years, so only their files' other columns tell them apart.
_OTHERS_NAMES = re.compile(r"discord|guild|channel|instagram|shortcode|^mediaid$")
# Mastodon's ids, read as Twitter's, fall in 2011 until the year 2040.
_EARLIEST = datetime(2012, 1, 1)
_MARGIN = timedelta(days=7)


def period_by_names(header: Sequence[str]) -> Period:
    if any(_OTHERS_NAMES.search(name_key(name)) for name in header):
        return NEVER
    return _EARLIEST, datetime.combine(datetime.now(UTC).date(), datetime.min.time()) + _MARGIN


def period_by_rows(database: duckdb.DuckDBPyConnection, header: Sequence[str], staged: str) -> Period:
    """Rows that have both a time and an id are the best witnesses."""
    [(agreeing, differing, first, last)] = database.sql(f"""
        SELECT
            count(*) FILTER (is_borne_out), count(*) FILTER (NOT is_borne_out),
            min(posted_at) FILTER (is_borne_out), max(posted_at) FILTER (is_borne_out)
        FROM (
            SELECT *, CASE WHEN NOT lacks_time THEN agrees(id_time(id_number), posted_at) END AS is_borne_out
            FROM {staged}
        )
    """).fetchall()
    if differing > agreeing:
        return NEVER
    start, end = period_by_names(header)
    return (min(start, first - _MARGIN), max(end, last + _MARGIN)) if agreeing else (start, end)
