import polars as pl

from knockon.adapters.readers.chains import read_chains
from knockon.adapters.readers.pairs import read_pairs


def test_plain_chains_have_their_pairs_ids(save):
    rows = [
        {"cause": "Rain", "effect": "flood", "chains": [["rain", " ", "flood "]]},
        {"id": 7, "chains": None},
        {"id": 7, "chains": []},
        {"id": 7, "chains": [["a", "b"]]},
        {"id": 8, "chains": ["a", "b"]},
    ]
    reading = read_chains([save("chains.json", rows)])
    hashed = read_pairs([save("pairs.csv", "cause,effect\nrain,flood")], {}, None).rows["pair_id"].item()
    assert reading.rows.rows() == [
        (hashed, "Rain", "flood", [["rain", " ", "flood "]]),
        ("7", None, None, []),
    ]
    assert reading.counts.rows() == [(5, 2, 0, 1, 2)]


def test_no_link_is_invented_where_recorded_links_do_not_join(save):
    links = [{"cause": cause, "effect": effect} for cause, effect in ("ab", "bc", "xy")]
    row = {"custom_id": "1", "all_causal_chains": [{"chain": ["ignored"], "causal_relations": links}]}
    assert read_chains([save("chains.jsonl", [row])]).rows["chains"].to_list() == [[["a", "b", "c"], ["x", "y"]]]


def test_polaris_links_as_published(shared_data):
    expected = pl.read_csv(shared_data / "expected/validity.csv").filter(pl.col("model") == pl.col("members"))
    assert expected.height == 18
    for dataset, model, links in expected.select("dataset", "model", "links").rows():
        reading = read_chains([shared_data / f"polaris/{dataset.capitalize()}_full_with_chains_{model}.jsonl"])
        assert sum(len(chain) - 1 for chains in reading.rows["chains"].to_list() for chain in chains) == links
        assert reading.rejected.is_empty()
