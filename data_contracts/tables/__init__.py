"""One contract for each table."""
