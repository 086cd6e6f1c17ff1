"""The DuckDB database that people query."""
