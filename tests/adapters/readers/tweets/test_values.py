from datetime import datetime

import pytest

ID = 901237891468152833
TIME = datetime(2017, 8, 26, 0, 20, 32)


def rows(**columns):
    """A tweet for each value, numbered from 1."""
    values = zip(*columns.values(), strict=True)
    usual = {"text": "rain", "created_at": str(TIME)}
    return [{"id": number} | usual | dict(zip(columns, row, strict=True)) for number, row in enumerate(values, 1)]


def test_spellings_of_a_time(save, ingest):
    spellings = [
        *(
            "Sat Aug 26 00:20:32 +0000 2017",
            "Fri Aug 25 19:20:32 -0500 2017",
            "Sat, 26 Aug 2017 00:20:32 GMT",
        ),
        *(
            "2017-08-26T00:20:32.000Z",
            "2017-08-26 02:20:32+02:00",
            "2017-08-26 00:20:32 UTC",
            "2017/08/26 00:20:32",
        ),
        *("1503706832", "1503706832.0", "1503706832000", "1503706832000000000", "42973.0142592593"),
        *("26.08.2017 00:20:32", "26/08/17 0:20:32", "8/26/2017 12:20:32 AM", "August 26, 2017 00:20:32"),
    ]
    corpus = ingest(save("a.csv", rows(created_at=spellings)))
    assert corpus.tweets["posted_at"].to_list() == [TIME] * len(spellings)


def test_the_id_gives_a_time_that_is_missing_or_vague(save, ingest):
    stated = ["8/25/2017 19:20", "26 Aug 2017", "1.50371E+12", "", "2020-01-02", "", "soon"]
    corpus = ingest(save("a.csv", rows(id=[*range(ID, ID + 5), 1, 2], created_at=stated)))
    exact = TIME.replace(microsecond=(((ID >> 22) + 1288834974657) % 1000) * 1000)
    assert corpus.tweets["posted_at"].to_list() == [TIME, TIME, TIME, exact, datetime(2020, 1, 2), None]
    assert corpus.rejected["reason"].str.head(16).to_list() == ['the time "soon" ']


# Each is of 26 August 2022, and as Twitter's would be of 2011, 2018 and 2064.
MASTODON, DISCORD, TIKTOK = 108886543564800000 + 123, 1012511774668800000 + 123, 7135968498155520000 + 123


@pytest.mark.parametrize(
    ("post", "year"),
    [
        ({"id": MASTODON}, None),
        ({"id": DISCORD, "channel_id": 7}, None),
        ({"id": ID}, 2017),
        ({"tweet_id": MASTODON}, None),
        ({"tweet_id": TIKTOK}, None),
        ({"tweet_id": MASTODON, "date": "soon"}, None),
        ({"id": MASTODON, "url": f"https://example.social/users/a/statuses/{MASTODON}"}, None),
        ({"tweet_id": DISCORD, "url": f"https://discord.com/channels/1/2/{DISCORD}"}, None),
        ({"url": "https://m.weibo.cn/status/4806543210987654"}, None),
        ({"id": MASTODON, "date": "26 Aug 2022"}, 2022),
        ({"Tweet ID": ID}, 2017),
        ({"tweet_id": ID, "link": "https://example.org/news"}, 2017),
        ({"url": f"/a/status/{ID}"}, 2017),
        ({"id": MASTODON, "url": f"https://mobile.twitter.com/a/statuses/{MASTODON}"}, 2011),
    ],
    ids=str,
)
def test_only_twitters_ids_give_a_time(save, ingest, post, year):
    corpus = ingest(save("a.csv", [{"text": "rain"} | post]))
    is_unreadable = post.get("date") == "soon"
    assert corpus.tweets["posted_at"].dt.year().to_list() == ([] if is_unreadable else [year])


def test_the_rows_that_have_a_time_show_whose_ids_a_file_has(save, ingest):
    dated = {"text": "rain", "date": "2022-08-26 00:00:00"}
    other = save("a.jsonl", [{"tweet_id": DISCORD} | dated, {"tweet_id": DISCORD + 1, "text": "rain"}])
    mixed = save("b.csv", rows(id=[ID, ID + 1, MASTODON], created_at=[TIME, "", ""]))
    corpus = ingest(other, mixed)
    undated = corpus.tweets.filter(corpus.tweets["posted_at"].is_null())
    assert (corpus.counts[0], undated["tweet_id"].cast(int).to_list()) == (5, [MASTODON, DISCORD + 1])


def test_the_file_settles_day_and_month_or_the_row_is_rejected(save, ingest):
    corpus = ingest(
        save("day.csv", rows(id=["a", "b"], created_at=["26/08/2017", "01/09/2017"])),
        save("month.csv", rows(id=["c", "d"], created_at=["08/26/2017", "09/01/2017"])),
        save("open.csv", rows(id=["e"], created_at=["01/09/2017"])),
    )
    assert corpus.tweets["posted_at"].to_list() == [datetime(2017, 8, 26)] * 2 + [datetime(2017, 9, 1)] * 2
    assert "day or the month first" in corpus.rejected["reason"].item()


def test_a_date_and_a_time_in_two_columns(save, ingest):
    assert ingest(save("a.csv", "id,text,date,time\n1,x,2017-08-26,00:20:32")).tweets["posted_at"].item() == TIME


def test_ids_are_exact_or_rejected(save, ingest):
    ids = [f"'{ID}", f'="{ID + 1}"', "007", "12.0", "9.01E+17", "9,01E+17", "9.01E+17"]
    corpus = ingest(save("a.csv", rows(id=ids, url=[""] * 6 + [f"https://example.org/u/status/{ID + 2}"])))
    assert corpus.tweets["tweet_id"].to_list() == ["12", "007", str(ID), str(ID + 1), str(ID + 2)]
    assert corpus.rejected["reason"].str.contains("was rounded").to_list() == [True, True]


def test_ids_that_a_spreadsheet_or_a_float_rounded_are_rejected(save, ingest):
    corpus = ingest(
        save("numbers.xlsx", rows(id=[ID, str(ID)], created_at=[TIME, TIME])),
        save("floats.jsonl", rows(id=[float(ID)])),
        save("zeros.csv", rows(id=[ID // 1000 * 1000 + number * 10**9 for number in range(5)])),
    )
    assert corpus.tweets.select("tweet_id", "posted_at").rows() == [(str(ID), TIME)]
    assert corpus.rejected["reason"].str.contains("was rounded").to_list() == [True] * 7


def test_positions_in_cells(save, ingest):
    points = [
        "-95.25, 29.5",
        "POINT (-95.25 29.5)",
        "{'type': 'Point', 'coordinates': [-95.25, 29.5]}",
        "[-95.25, 29.5, 12]",
        "-95,25; 29,5",
        "0,0",
        "NaN",
    ]
    corpus = ingest(
        save("a.csv", rows(coordinates=points)),
        save("b.csv", rows(id=[8, 9, 10], lat=["-95.25", "29.5", "north"], lon=["29.5", "", "west"])),
    )
    assert corpus.tweets.select("latitude", "longitude").rows() == [(29.5, -95.25)] * 5 + [(None, None)] * 5


def test_half_a_position_in_json_costs_the_position_alone(save, ingest):
    nan = float("nan")
    points = [[nan, 29.5], [-95.25, None], [-95.25, nan, 12], [nan, nan], [-95.25, 29.5, nan]]
    box = [[[nan, 29], [nan, 30], [-95, 30], [-95, 29]]]
    corpus = ingest(
        save("points.jsonl", rows(coordinates=[{"type": "Point", "coordinates": point} for point in points])),
        save("box.jsonl", rows(id=[6], place=[{"bounding_box": {"coordinates": box}}])),
    )
    assert corpus.tweets["latitude"].to_list() == [None] * 4 + [29.5, None]
