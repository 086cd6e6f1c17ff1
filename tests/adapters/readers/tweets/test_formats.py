import gzip
import json
from datetime import datetime

import pyarrow
import pytest

from knockon.data_contracts.errors import InputError

ID = 901237891468152833
TIME = datetime(2017, 8, 26, 0, 20, 32)
API_TIME = "Sat Aug 26 00:20:32 +0000 2017"


def flat(number, **more):
    return {
        "Tweet ID": str(ID + number),
        "Text": 'Rain &amp; "wind",\nçà',
        "Date": str(TIME),
        "Lat": 29.5,
        "Lon": -95.25,
    } | more


def v1(number, **more):
    return {"id": ID + number, "id_str": str(ID + number), "created_at": API_TIME, "text": "cut…"} | more


def v2(number, **more):
    return {"id": str(ID + number), "created_at": "2017-08-26T00:20:32.000Z", "text": "cut…"} | more


def test_a_mix_of_every_format_gives_the_same_rows(save, ingest):
    suffixes = ["csv", "tsv", "xlsx", "json", "jsonl", "parquet"]
    paths = [save(f"it's[{n}].{suffix}", [flat(n)]) for n, suffix in enumerate(suffixes)]
    feature = {"type": "Feature", "id": ID + 6, "geometry": {"type": "Point", "coordinates": [-95.25, 29.5]}}
    feature["properties"] = {"text": flat(0)["Text"], "timestamp": 1503706832}
    paths += [
        save("a.geojson", {"type": "FeatureCollection", "features": [feature], "bbox": [0, 0, 1, 1]}),
        save("a.csv.gz", gzip.compress(save("b.csv", [flat(7)]).read_bytes())),
        save(
            "a.jsonl.zst",
            pyarrow.compress(save("b.jsonl", [flat(8), flat(0)]).read_bytes(), "zstd", asbytes=True),
        ),
        save("quiet-hour.jsonl", ""),
    ]
    corpus = ingest(*paths)
    row = ('Rain & "wind",\nçà', TIME, 29.5, -95.25, "gps", None, False, False)
    assert corpus.tweets.rows() == [(str(ID + number), *row) for number in range(9)]
    assert corpus.counts == (9, 0, 1, 0)
    assert corpus.events.is_empty()


def test_both_apis_in_one_file(save, ingest):
    point = {"type": "Point", "coordinates": [-95.25, 29.5]}
    box = {"coordinates": [[[-96, 29], [-95, 29], [-95, 30], [-96, 30]]]}
    place = {"id": "p", "full_name": "Taveuni", "geo": {"bbox": [179, -17, -178, -16]}}
    retweet = [{"type": "retweeted", "id": "5"}]
    lines = [
        v1(0, extended_tweet={"full_text": "whole"}, coordinates=point),
        v1(1, retweeted_status={"text": "cut…", "extended_tweet": {"full_text": "whole"}}),
        v1(2, full_text="whole", geo={"type": "Point", "coordinates": [29.5, -95.25]}),
        v1(3, text="whole", place={"full_name": "Houston, TX", "bounding_box": box}),
        {"limit": {"track": 5}},
        v2(4, referenced_tweets=[retweet[0] | {"text": "whole"}], geo=place),
        {
            "data": [v2(5, referenced_tweets=retweet), v2(6, text="whole", geo={"place_id": "p"})],
            "includes": {
                "tweets": [{"id": "4", "text": "other"}, {"id": "5", "text": "whole"}],
                "places": [place],
            },
        },
        {"data": v2(7, note_tweet={"text": "whole"}, geo={"coordinates": point, "place_id": "3078869807f9dd36"})},
        {"meta": {"result_count": 0}},
    ]
    corpus = ingest(save("stream.jsonl", lines))
    gps, fiji, none = (29.5, -95.25, "gps", None), (-16.5, -179.5, "box", "Taveuni"), (None,) * 4
    houston = (29.5, -95.5, "box", "Houston, TX")
    assert corpus.tweets.select("text", "posted_at").unique().rows() == [("whole", TIME)]
    assert corpus.tweets[:, 3:7].rows() == [gps, none, gps, houston, fiji, none, fiji, gps]
    assert corpus.tweets["is_retweet"].arg_true().to_list() == [1, 4, 5]
    assert corpus.counts == (8, 2, 0, 0)


def test_nested_parquet(save, ingest):
    rows = [v1(0, extended_tweet={"full_text": "whole"}, created_at=TIME), v1(1, text="", created_at=TIME)]
    corpus = ingest(save("a.parquet", rows))
    assert corpus.tweets.select("text", "posted_at").rows() == [("whole", TIME)]
    assert corpus.rejected.select("line", "reason").rows() == [(2, "the text is empty")]


def test_columns_apply_to_the_files_that_have_them(save, ingest):
    own = save("own.csv", f"Ref,Words,text,retweets\n{ID},from the sheet,notes,0\n")
    nested = save("own.jsonl", [{"id_str": ID + 1, "post": {"words": "nested"}}])
    columns = {"tweet_id": "Ref", "text": "Words"}
    assert ingest(own, save("api.jsonl", [v1(1)]), columns=columns).tweets["text"].to_list() == [
        "cut…",
        "from the sheet",
    ]
    assert ingest(nested, columns={"text": "post.words"}).tweets["text"].item() == "nested"
    with pytest.raises(InputError, match='no column "Wrods"'):
        ingest(own, save("api.jsonl", [v1(1)]), columns=columns | {"text": "Wrods"})


@pytest.mark.parametrize("broken", [False, True], ids=["well formed", "ragged"])
def test_rejected_rows_of_a_csv_have_their_lines(save, ingest, broken):
    lines = ["Export", "", "tweet_id;text;lat;lon", f'{ID};"two', 'lines";29,5;-95,25', "", ";;;", f"{ID + 1}; ;;"]
    lines += [f'{ID + 2};"open;;', f'{ID + 3};5" of rain', f"{ID + 4};a;b;c;d"] if broken else []
    corpus = ingest(save("a.csv", "\r\n".join([*lines, "tweet_id;text;lat;lon"])))
    assert corpus.tweets.select("text", "latitude").rows() == [("two\nlines", 29.5), ('5" of rain', None)][: 1 + broken]
    assert corpus.rejected["line"].to_list() == ([8, 9, 11, 12] if broken else [8, 9])
    assert corpus.rejected.row(0) == ("a.csv", 8, "the text is empty", lines[7])
    assert corpus.rejected["reason"][-1] == "the row repeats the header"


def test_a_quote_left_open_at_the_end_loses_no_row(save, ingest):
    assert ingest(save("a.csv", f'tweet_id,text\n{ID},"open\n{ID + 1},next\n')).counts == (1, 0, 0, 1)


@pytest.mark.parametrize("title", ['"Harvey" tweets', 'Query, "flood'])
def test_quotes_in_a_title_lose_no_row(save, ingest, title):
    top = f"{title}\ntweet_id,text\n"
    assert ingest(save("a.csv", f"{top}{ID},rain\n"), save("quiet.csv", top)).counts == (1, 0, 0, 0)


def test_rejected_lines_of_json_have_their_causes(save, ingest):
    # Bytes that are not UTF-8 near a file's start refuse the whole file.
    good = json.dumps(v1(0, padding="x" * 1_200_000)).encode()
    corpus = ingest(save("a.jsonl", b"\n".join([good[:30], good, b"", b'{"text": "caf\xe9"}', b'{"user": 1}'])))
    assert [(line, reason[:22]) for line, reason in corpus.rejected.select("line", "reason").rows()] == [
        (1, "not a valid JSON objec"),
        (4, "the line is not UTF-8 "),
        (5, "not a post: it has no "),
    ]


def test_pages_of_several_megabytes_are_still_lines(save, ingest):
    page = json.dumps({"data": [v2(0, padding="x" * 2_000_000)]})
    assert ingest(save("pages.json", f"{page}\n{page[:50]}\n")).counts == (1, 0, 0, 1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,words\n1,x", "no column for text. Its columns are: id, words."),
        ("a.jsonl", '{"id": 1, "words": "x"}', "no column for text"),
        ("a.csv", "\n", "empty"),
        ("a.csv", "id,text\n1,Река вышла из берегов".encode("cp1251"), "Windows-1251"),
        ("a.geojson", '{"features": []}', "no rows"),
        ("a.json", '{"tweets": ["' + "x" * 50_000_000 + '"]}', "holds over 32 MB"),
        ("a.parquet", "id,text", "cannot be read"),
        ("a.json", '[{"id": 1, "text": "x"}, {"id"]', "line 1: the JSON is broken"),
        ("a.jsonl.gz", "not packed at all", "cannot be read"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_files_get_a_message(save, ingest, name, content, message):
    with pytest.raises(InputError, match=message):
        ingest(save(name, content))


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("harvey-scraper.csv", (10_000, 0, 0, 0)),
        ("harvey-geotagged.geojson", (6_826, 0, 1_383, 0)),
        ("harvey-search-export.csv", (434, 0, 0, 0)),
        ("colorado-floods-crisislex.csv", (1_000, 0, 0, 0)),
        ("napa-earthquake-v1.jsonl", (409, 0, 0, 0)),
        ("v2-pages.jsonl", (100, 0, 0, 0)),
        ("v2-flattened.jsonl", (30, 0, 0, 0)),
        ("v2-geo-tweets.jsonl", (2, 0, 0, 0)),
        ("v2-streaming-output-with-error.jsonl", (7, 0, 0, 1)),
    ],
)
def test_real_collections(shared_data, ingest, name, counts):
    assert ingest(shared_data / "tweets/raw" / name).counts == counts
