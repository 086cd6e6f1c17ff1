import gzip

import polars as pl
import pytest

from knockon.adapters.readers.pairs import read_pairs
from knockon.data_contracts.errors import InputError

ROWS = [
    {"id": "007", "cause": 'Heavy rain, "for days"', "effect": "Flooding", "polarity": "produce"},
    {"id": "8", "cause": "Levées", "effect": "Flooding", "polarity": "Prevent"},
]
PAIRS = [("007", 'Heavy rain, "for days"', "Flooding", "positive"), ("8", "Levées", "Flooding", "negative")]


def read(*paths, columns=None, limit=None):
    return read_pairs(paths, columns or {}, limit)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "json", "jsonl", "parquet"])
def test_every_format_gives_the_same_pairs(save, suffix):
    reading = read(save(f"pairs[1].{suffix}", ROWS))
    assert reading.rows.rows() == PAIRS
    assert reading.counts.rows() == [(2, 2, 0, 0, 0)]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffID;Cause;EFFECT\r\n1;rain, hail;flood\r\n",
        "sep=;\nMy pairs\n\n;;\nid;cause;effect;\n\n1; rain, hail ;flood;;\n;;\n",
        'id, cause, effect, notes\r1, "rain, hail", flood',
        '{"pairs": [{"Id": 1, "Cause": "rain, hail", "Effect": "flood", "polarity": NaN}]}',
    ],
)
def test_files_as_people_save_them(save, text):
    reading = read(save("pairs.txt", text))
    assert reading.rows.rows() == [("1", "rain, hail", "flood", "positive")]
    assert reading.counts["rows_read"].item() == 1


def test_text_pasted_from_elsewhere_is_the_same_pair(save):
    reading = read(save("pairs.csv", "cause,effect\nbroken leve\u0301e,flood\0\nbroken\xa0levée,flood"))
    assert reading.rows.select("cause", "effect").rows() == [("broken levée", "flood")]
    assert reading.counts["duplicates"].item() == 1


def test_compressed_files(save):
    assert read(save("pairs.csv.gz", gzip.compress(save("plain.csv", ROWS).read_bytes()))).rows.rows() == PAIRS


def test_columns_replace_the_usual_names(save):
    path = save("pairs.csv", "cause,Driver,Impact\nnotes,rain,flood\n")
    assert read(path, columns={"cause": "driver", "effect": "Impact"}).rows.row(0)[1:3] == ("rain", "flood")


def test_ids_are_exact_or_a_pinned_hash(save):
    rows = [
        {"id": 901237891468152833, "cause": "a", "effect": "b"},
        {"cause": "Heavy  Rain", "effect": "flood"},
    ]
    # Stored graphs are found by this id, so it may never change.
    assert read(save("pairs.jsonl", rows)).rows["pair_id"].to_list() == [
        "901237891468152833",
        "203a4204ba591061",
    ]


def test_every_row_is_accounted_for(save, tmp_path):
    lines = [
        "id,cause,effect,polarity",
        "1,rain,flood,",
        "2,rain,flood,",
        "1,Rain,flood,",
        "1,wind,outage,",
        "3,,outage,",
        '4,"open quote,outage,',
        "5,wind,outage,maybe",
        "6,wind, hail,outage,positive",
        "7,heat,drought,",
    ]
    reading = read(save("pairs.csv", "\n".join(lines)), limit=2)
    assert reading.rows["pair_id"].to_list() == ["1", "2"]
    assert reading.counts.rows() == [(9, 2, 1, 1, 5)]
    causes = [
        "another pair, at pairs.csv, line 2",
        "cause is empty",
        "quotation mark",
        '"maybe"',
        "more cells",
    ]
    for (file, line, reason, raw), number, cause in zip(reading.rejected.rows(), range(5, 10), causes, strict=True):
        assert (file, line, raw) == ("pairs.csv", number, lines[number - 1])
        assert cause in reason
    reading.write(tmp_path, "pairs")
    for name, frame in {
        "pairs": reading.rows,
        "rejected_rows": reading.rejected,
        "source_rows": reading.counts,
    }.items():
        assert pl.read_parquet(tmp_path / f"{name}.parquet").equals(frame)


def test_a_rejected_row_of_a_sheet_has_the_sheets_number(save):
    reading = read(save("pairs.xlsx", [*ROWS, {"id": "9", "cause": "rain", "effect": "", "polarity": ""}]))
    assert reading.rejected.select("line", "reason").rows() == [(7, "the effect is empty")]


def test_a_broken_first_line_costs_that_line_only(save):
    reading = read(
        save("pairs.jsonl", 'ect": "x"}\n{"cause": "a", "effect": "b"}\n{"cause": "\\ud83d", "effect": "b"}')
    )
    assert reading.counts.rows() == [(3, 1, 0, 0, 2)]


@pytest.mark.parametrize(
    ("name", "content", "columns", "message"),
    [
        ("a.csv", "Title\ndriver,effect\nx,y", {}, "no column for cause. Its columns are: driver, effect."),
        ("a.csv", "Driver,effect\nx,y", {"cause": "Drivr"}, 'Did you mean "Driver"'),
        ("a.csv", "cause,effect\nx,y", {"caus": "x"}, 'Did you mean "cause"'),
        ("a.csv", "cause,cause,effect\nx,y,z", {}, 'two columns are named "cause"'),
        ("a.csv", "", {}, "empty"),
        ("a.csv", "cause,effect", {}, "no rows"),
        ("a.csv", "cause,effect\nx,y".encode("utf-16-le"), {}, "UTF-16 with no byte-order mark"),
        ("a.jsonl", '{"driver": "x", "effect": "y"}', {}, "no column for cause"),
        ("a.json", '[{"cause": "x",\n"effect"}]', {}, "line 2"),
        ("a.json", "[" * 100_000, {}, "nested too deeply"),
        ("a.xlsx", "cause,effect", {}, "cannot be read"),
        ("a.parquet", "cause,effect", {}, "cannot be read"),
        ("a.csv.gz", "cause,effect", {}, "cannot be read"),
        ("a.docx", "cause,effect", {}, ".docx files cannot be read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_get_a_message(save, name, content, columns, message):
    with pytest.raises(InputError, match=message):
        read(save(name, content), columns=columns)


@pytest.mark.parametrize(("number", "pairs", "negative"), [(3, 95, 6), (4, 181, 21)])
def test_polaris_as_published(shared_data, number, pairs, negative):
    reading = read(shared_data / f"polaris/Polaris{number}_full_with_chains_gpt4o.jsonl")
    assert reading.counts.rows() == [(pairs, pairs, 0, 0, 0)]
    assert reading.rows["polarity"].eq("negative").sum() == negative
    assert reading.rows["pair_id"][0] == "request-1"


@pytest.mark.parametrize(
    ("column", "words"),
    [("Sign", ("+", "-")), ("relation", ("Increases", "reduces")), ("direction", ("1", "-0.4"))],
)
def test_a_sign_under_another_name(save, column, words):
    rows = [{"cause": cause, "effect": "floods", column: word} for cause, word in zip("ab", words, strict=True)]
    assert read(save("a.csv", rows)).rows["polarity"].to_list() == ["positive", "negative"]


def test_a_sheet_whose_meaning_is_open_waits_for_a_setting(save):
    cited = save("a.csv", "Driver,Effect,Source\nrain,floods,Report 4")
    with pytest.raises(InputError, match='cause = "Driver"'):
        read(cited)
    assert read(cited, columns={"cause": "Driver"}).rows["cause"].item() == "rain"
    with pytest.raises(InputError, match='polarity = "kind"'):
        read(save("b.csv", "cause,effect,kind\nrain,floods,raises\ndams,floods,lowers"))
