"""Whatever is done to a file, each row is kept, sampled out, a duplicate or rejected, by either way of reading."""

import csv
import io
import json
import random

import pytest

from knockon.adapters.readers.scan import json_values
from knockon.adapters.readers.scan.scanning import scan
from knockon.adapters.readers.tweets import by_column, staging
from knockon.adapters.readers.tweets.fields import TWEET_FIELDS

ID = 901237891468152833
PIECES = ["rain", " ", ",", ";", "\t", '"', '""', "\n", "é", "🚨", "'", "{", "]", "|"]


def texts(rng, count):
    return ["a" + "".join(rng.choices(PIECES, k=rng.randrange(8))) + "z" for _ in range(count)]


def delimited(rng, rows):
    out = io.StringIO()
    style = {"delimiter": rng.choice(",;\t|"), "quoting": rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])}
    writer = csv.DictWriter(out, list(rows[0]), lineterminator=rng.choice(["\n", "\r\n"]), **style)
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize("seed", range(4))
def test_what_was_written_is_scanned(save, monkeypatch, seed):
    monkeypatch.setattr(json_values, "_MAX_VALUE", 200)  # so that documents are read in pieces
    rng = random.Random(seed)
    for _ in range(15):
        rows = [{"id": str(number), "text": text} for number, text in enumerate(texts(rng, rng.randrange(1, 20)))]
        forms = {
            "a.csv": rng.choice(["", "A title\n\n"]) + delimited(rng, rows),
            "a.jsonl": "\n".join(json.dumps(row, ensure_ascii=False) for row in rows),
            "a.json": json.dumps(rows, indent=rng.choice([None, 2])),
        }
        for name, content in forms.items():
            path = save(name, content.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))
            assert [item.value for item in scan(path, TWEET_FIELDS).items()] == rows, content


@pytest.mark.parametrize("seed", range(4))
def test_every_line_of_a_damaged_sheet_is_in_a_row(save, seed):
    rng = random.Random(seed)
    for _ in range(40):
        lines = "\n".join(f"{number},{text}" for number, text in enumerate(texts(rng, 12), 100))
        items = scan(save("a.csv", f"id,text\n{lines}"), TWEET_FIELDS).items()
        assert [line for item in items for line in item.raw.split("\n") if line] == list(
            filter(None, lines.split("\n"))
        )


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_the_short_cut_reads_as_the_scan_does(save, ingest, monkeypatch, name):
    rng = random.Random(name)
    rows = [
        {
            "id": rng.choice([str(ID + rng.randrange(40))] * 8 + ["9.01E+17"]),
            "text": rng.choice([text.replace("\n", " "), text.replace("\n", " "), " "]),
            "created_at": rng.choice(["2017-08-26 00:20:32", "8/25/2017 19:20", "", "soon"]),
            "lat": rng.choice(["29.5", "", "north"]),
            "lon": "-95.25",
        }
        for text in texts(rng, 80)
    ]
    path = save(name, rows)
    by_record = ingest(path, every=2)
    monkeypatch.setattr(by_column, "LEAST_BYTES", 0)
    monkeypatch.setattr(staging, "select_by_record", None)
    short = ingest(path, every=2)
    assert sum(short.counts) == len(rows)
    assert all(short.counts)
    assert short.counts == by_record.counts
    assert short.tweets.equals(by_record.tweets)
    assert short.rejected.equals(by_record.rejected)


def test_the_short_cut_gives_way_to_what_it_would_misread(save, ingest, monkeypatch):
    monkeypatch.setattr(by_column, "LEAST_BYTES", 0)
    plain = [{"id": ID + number, "text": "rain"} for number in range(2_100)]
    corpus = ingest(
        save("a.jsonl", [*plain, {"data": [{"id": "a", "text": "x"}, {"id": "b", "text": "y"}]}]),
        save("b.tsv", 'id\ttext\nc\t"Leave\nd\tnow\ne\tat 14"\nf\tfine\n'),
    )
    assert corpus.counts == (2_106, 0, 0, 0)
