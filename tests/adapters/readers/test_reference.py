from knockon.adapters.readers.reference import read_reference


def test_own_reference(save):
    text = "Cause,Effect,Causal?,Correlation,Evidence\n"
    text += "Rain,Flood,Yes,-1,See p. 3\nrain,flood,TRUE,,\n,,No,,\na,b,?,,"
    reading = read_reference([save("reference.csv", text)], {})
    assert reading.rows.rows() == [
        ("rain", "flood", "positive", "negative", "See p. 3", None, None, "reference.csv", None),
        ("rain", "flood", "positive", None, None, None, None, "reference.csv", None),
    ]
    assert reading.counts.rows() == [(4, 2, 1, 0, 1)]
    assert reading.rejected["reason"].item() == 'the causal flag is "?": write yes or no'


def test_climatecause_as_published(shared_data):
    reading = read_reference([shared_data / "ipcc/Full_IPCC_DATASET.xlsx"], {})
    rows = reading.rows
    assert reading.counts.rows() == [(886, 874, 12, 0, 0)]
    assert len({*rows["cause"], *rows["effect"]}) == 434
    assert rows.n_unique(["cause", "effect"]) == 651
    assert (rows["polarity"].eq("negative").sum(), rows["correlation"].eq("negative").sum()) == (47, 287)
    assert rows["confidence"][0] == "high confidence"
    assert not rows["statement"].str.starts_with("http").any()
