import duckdb
import polars as pl

from knockon.adapters.lake.records import Part
from knockon.adapters.warehouse.statements import select_parts
from knockon.data_contracts.table import Column, Table

NOTES = Table(
    "notes",
    "",
    key=(),
    columns=(
        Column("corpus", "text", ""),
        Column("n", "integer", ""),
        Column("stale", "boolean", "", formerly=False),
        Column("why", "text", "", nullable=True),
    ),
)


def part(path, corpus):
    return Part(table="notes", path=path, labels={"corpus": corpus})


def test_columns_that_an_older_file_lacks_read_as_they_formerly_were(tmp_path):
    pl.DataFrame({"n": [1]}).write_parquet(tmp_path / "old[1].parquet")
    pl.DataFrame({"n": [2], "stale": [True], "why": ["down"]}).write_parquet(tmp_path / "new.parquet")
    old, new = part("old[1].parquet", "it's"), part("new.parquet", "b")

    assert duckdb.sql(select_parts(NOTES, [old], tmp_path)).fetchall() == [("it's", 1, False, None)]
    assert duckdb.sql(select_parts(NOTES, [old, new], tmp_path)).fetchall() == [
        ("it's", 1, False, None),
        ("b", 2, True, "down"),
    ]


def test_one_file_serves_two_corpora_and_no_file_gives_no_rows(tmp_path):
    pl.DataFrame({"n": [1]}).write_parquet(tmp_path / "a.parquet")
    query = select_parts(NOTES, [part("a.parquet", "a"), part("a.parquet", "b")], tmp_path)

    assert duckdb.sql(query).pl()["corpus"].to_list() == ["a", "b"]
    assert duckdb.sql(select_parts(NOTES, [], tmp_path)).pl().schema == NOTES.schema()
