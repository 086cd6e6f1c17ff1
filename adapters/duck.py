"""The one way in which Knockon opens DuckDB."""

import duckdb

from .interrupts import stop_at_interrupt

# That optimizer can give wrong rows where a UNION reads one join twice (duckdb#25819), as it did in 2.0.1.
_SETTINGS = "SET enable_progress_bar = false; SET disabled_optimizers = 'common_subplan'"


def connect(**config: str | int) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config=dict(config))
    stop_at_interrupt(connection)
    return connection.execute(_SETTINGS)
