import random

import polars as pl

from knockon.adapters.lake.memo import Memo
from knockon.adapters.progress import listening

DOUBLED = pl.Schema({"doubled": pl.Int64})


def inputs(numbers):
    return pl.DataFrame({"key": map(str, numbers), "number": numbers})


def test_each_input_is_computed_once_and_read_in_its_order(tmp_path):
    memo, chance, computed = Memo(tmp_path), random.Random(0), []

    def double(chunk):
        computed.extend(chunk["number"])
        return chunk.select(doubled=2 * pl.col("number"))

    for _ in range(10):
        numbers = chance.choices(range(100), k=30)
        memo.fill(inputs(numbers), double, chunk_rows=7)
        assert memo.read(inputs(numbers), DOUBLED)["doubled"].to_list() == [2 * number for number in numbers]
    assert len(computed) == len(set(computed))


def test_a_key_that_two_workers_stored_is_read_once(tmp_path):
    memo = Memo(tmp_path)
    for _ in range(2):
        memo.add(pl.DataFrame({"key": ["1"], "doubled": [2]}))
    assert sum(map(len, memo.chunks(inputs([1])))) == 1


def test_the_rows_of_a_cut_file_are_missing_and_it_is_named(tmp_path):
    memo, said = Memo(tmp_path), []
    memo.add(pl.DataFrame({"key": ["1"], "doubled": [2]}))
    [file] = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:50])
    memo.add(pl.DataFrame({"key": ["2"], "doubled": [4]}))
    assert memo.missing(inputs([1, 2]))["number"].to_list() == [1]
    with listening(said.append):
        memo.set_damage_aside()
    assert file.name in said[0]
    assert not file.exists()
