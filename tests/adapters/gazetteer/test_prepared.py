import polars as pl
import pytest

from knockon.adapters.gazetteer import prepared, tables

SMALL = (pl.DataFrame({"name": ["Ayr"]}), pl.DataFrame({"key": ["ayr"]}))


@pytest.fixture
def made(monkeypatch):
    calls = []
    monkeypatch.setattr(tables, "make_tables", lambda: calls.append(1) or SMALL)
    return calls


def test_it_is_made_once_and_again_when_damaged(tmp_path, made):
    for _ in range(2):
        assert prepared.prepared_tables(tmp_path / "[a]")[1].equals(SMALL[1])
    assert len(made) == 1
    (tmp_path / "[a]" / "names.parquet").write_bytes(b"cut")
    assert prepared.prepared_tables(tmp_path / "[a]")[1].equals(SMALL[1])
    assert len(made) == 2


def test_it_works_where_no_copy_can_be_kept(tmp_path, made):
    (tmp_path / "file").touch()
    assert prepared.prepared_tables(tmp_path / "file" / "cache")[0].equals(SMALL[0])


def test_every_place_has_a_name_of_its_own_and_a_point():
    places = prepared.gazetteer().places
    assert places["name"].is_unique().all()
    assert places.select(
        (pl.col("latitude").abs() <= 90) & (pl.col("longitude").abs() <= 180)
    ).to_series().sum() == len(places)
