"""Whether a file's ids are Twitter's, and so hold a time. Other platforms' ids are long numbers too."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import duckdb

from ...sql_text import literal
from ..columns import name_key

# The times that a file's ids may be taken to hold.
Period = tuple[datetime, datetime]
NEVER: Period = (datetime.max, datetime.min)

_TWITTERS_NAMES = re.compile(r"tweet|twitter|^idstr$|^publicmetrics")
# Mastodon's ids, read as Twitter's, fall in 2011 until the year 2040.
_EARLIEST = datetime(2012, 1, 1)
_MARGIN = timedelta(days=7)
_TELLING_SHARE = 0.1


def period_by_names(header: Sequence[str]) -> Period:
    return _plausible() if any(_TWITTERS_NAMES.search(name_key(name)) for name in header) else NEVER


def period_by_rows(database: duckdb.DuckDBPyConnection, header: Sequence[str], staged: str) -> Period:
    """Rows that have both a time and an id are the best witnesses; then Twitter's marks in the names or texts."""
    [(agreeing, differing, first, last, marked)] = database.sql(f"""
        SELECT
            count(*) FILTER (is_borne_out), count(*) FILTER (NOT is_borne_out),
            min(posted_at) FILTER (is_borne_out), max(posted_at) FILTER (is_borne_out),
            avg((contains(text, '//t.co/') OR starts_with(text, 'RT @'))::INTEGER) >= {_TELLING_SHARE}
        FROM (
            SELECT *, CASE WHEN NOT lacks_time THEN agrees(id_time(tweet_id), posted_at) END AS is_borne_out
            FROM {staged}
        )
    """).fetchall()
    if differing > agreeing:
        return NEVER
    start, end = _plausible() if marked else period_by_names(header)
    return (min(start, first - _MARGIN), max(end, last + _MARGIN)) if agreeing else (start, end)


def _plausible() -> Period:
    return _EARLIEST, datetime.combine(datetime.now(UTC).date(), datetime.min.time()) + _MARGIN


def between(period: Period) -> str:
    return "BETWEEN {} AND {}".format(*(f"{literal(moment)}::TIMESTAMP" for moment in period))
