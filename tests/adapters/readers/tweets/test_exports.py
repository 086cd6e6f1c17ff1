"""What spreadsheets, scrapers, Python and R do to posts."""

import json
from datetime import datetime

import pytest

from knockon.data_contracts.errors import InputError

ID = 901237891468152833
TIME = datetime(2017, 8, 26, 0, 20, 32)
SECOND = 1000 << 22


def test_posts_that_share_a_number_are_all_kept(save, ingest):
    def sheet(*texts):
        return [{"id": number, "text": text, "date": TIME} for number, text in enumerate(texts, 1)]

    one_user = [{"id": 77, "text": text, "date": TIME} for text in ("dam open", "no fuel", "dam open")]
    corpus = ingest(save("a.csv", sheet("rain", "wind")), save("b.csv", sheet("hail", "wind")), save("c.csv", one_user))
    assert sorted(corpus.tweets["text"]) == ["dam open", "hail", "no fuel", "rain", "wind"]
    assert corpus.counts == (5, 0, 2, 0)


def test_stray_quotes_in_an_unquoted_file_swallow_no_row(save, ingest):
    texts = ['"Leave now, they say', "roads shut", 'the gauge is at 14"']
    content = "id\ttext\n" + "".join(f"{ID + number}\t{text}\n" for number, text in enumerate(texts))
    assert ingest(save("a.tsv", content)).tweets["text"].to_list() == texts


def test_other_writers_quoting(save, ingest):
    text = 'They said "go", so we went'
    corpus = ingest(
        save("r.txt", f'"id" "text"\n"1" "{ID}" {json.dumps(text)}\n'),
        save("mysql.csv", f"id,text\n{ID + 1},{json.dumps(text)}\n"),
        save("careless.csv", f'id,text,likes\n{ID + 2},"He said "go" today",3\n'),
    )
    assert corpus.tweets["text"].to_list() == [text, text, 'He said "go" today']


def test_times_on_a_local_clock(save, ingest):
    corpus = ingest(
        save("a.csv", [{"id": ID, "text": "x", "date": "2017-08-26 05:50:32"}]),
        save("b.csv", [{"id": ID + 1, "text": "x", "date": "2017-08-25"}]),
        save("c.csv", [{"id": "c", "text": "x", "Date": "26/08/2017", "Hour": "12:20:32 AM"}]),
        save("d.csv", [{"id": "d", "text": "x", "date": "Sat Aug 26 2017 02:20:32 GMT+0200 (CEST)"}]),
        save("e.csv", [{"id": "e", "text": "x", "date": "2017-08-25", "time": "19:20:32", "timezone": "-0500"}]),
        save("f.csv", [{"id": "f", "text": "x", "date": "42973"}]),
    )
    assert corpus.tweets["posted_at"].to_list() == [datetime(2017, 8, 26), *[TIME] * 5]


def test_settings_settle_the_zone_and_the_order_of_a_date(save, ingest):
    log = save("log.csv", [{"text": "no water", "date": "01/09/2017 19:20"}])
    assert "date_order" in ingest(log).rejected["reason"].item()
    corpus = ingest(log, date_order="day", timezone="America/Chicago")
    assert corpus.tweets["posted_at"].item() == datetime(2017, 9, 2, 0, 20)


def test_guarded_and_rounded_ids(save, ingest):
    def row(identity, number):
        return {"id": identity, "text": "x", "date": TIME, "url": f"https://twitter.com/a/status/{ID + number}"}

    corpus = ingest(
        save("a.csv", [{"status_id": f"x{ID}", "text": "x"}]),
        save("b.jsonl", [{"_id": {"$oid": "ab"}, "id": {"$numberLong": str(ID + 1)}, "text": "x"}]),
        save("c.csv", [row(ID // 1000 * 1000, 2), row(1, 3)]),
    )
    assert sorted(corpus.tweets["tweet_id"]) == [str(ID + number) for number in range(4)]


def test_spellings_of_a_position(save, ingest):
    cells = {
        "coordinates": ["25.77,-80.19", "Coordinates(longitude=-80.19, latitude=25.77)"],
        "coords_coords": ["c(-80.19, 25.77)"],
        "geo_coords": ["25.77|-80.19"],
        "Where": ["25.77 -80.19"],
        "geo": ["25.77,-80.19,10km"],
        "place": ["{'full_name': \"St. John's, FL\", 'bounding_box': {'coordinates': [[[-81, 25], [-80, 26]]]}}"],
    }
    corpus = ingest(
        *(
            save(f"{name}.csv", [{"id": f"{name} {at}", "text": "x", name: cell} for at, cell in enumerate(column)])
            for name, column in cells.items()
        )
    )
    found = {identity: tuple(rest) for identity, *rest in corpus.tweets["tweet_id", "latitude", "place"].rows()}
    assert (found.pop("geo 0"), found.pop("place 0")) == ((None, None), (25.5, "St. John's, FL"))
    assert list(found.values()) == [(25.77, None)] * 5


def test_coordinates_that_fit_either_order_wait_for_a_setting(save, ingest):
    sheet = save("a.csv", [{"text": "x", "coordinates": "36.2, 37.1"}])
    assert ingest(sheet).tweets["latitude"].item() is None
    assert ingest(sheet, columns={"lon_lat": "coordinates"}).tweets["latitude"].item() == 37.1


def test_texts_are_as_their_authors_wrote_them(save, ingest):
    text = "Café shut\nno power 🚨"
    spellings = [r"Café shut\nno power 🚨", str(text.encode()), r"Caf<U+00E9> shut\nno power <U+0001F6A8>"]
    cut = {"text": "RT @ana: Café sh…"}
    corpus = ingest(
        save("a.csv", [{"id": ID + number, "text": spelling} for number, spelling in enumerate(spellings)]),
        save("b.csv", [{"id": ID + 3, **cut, "retweeted_status": str({"full_text": text, "truncated": False})}]),
        save("c.csv", [{"id": ID + 4, **cut, "retweet_text": text}]),
        save("d.csv", [{"id": ID + SECOND, "text": r"saved in C:\new"}]),
    )
    assert corpus.tweets["text"].to_list() == [text] * 5 + [r"saved in C:\new"]


def test_what_excel_and_powershell_save(save, ingest):
    text = "The café’s roof is gone"
    corpus = ingest(
        save("a.csv", f"id;text\r\na;{text}\r\n".encode("cp1252")),
        save("b.txt", f"id\ttext\r\nb\t{text}\r\n".encode("utf-16")),
        save("c.jsonl", json.dumps({"id": "c", "text": text}, ensure_ascii=False).encode("utf-16")),
        save("d.csv", "id,text\nd,café".encode("cp1252")),
    )
    assert corpus.tweets["text"].to_list() == [text] * 3 + ["café"]


def test_json_as_scripts_dump_it(save, ingest):
    corpus = ingest(
        save("twice.jsonl", [json.dumps({"id": ID, "text": "x"})] * 2),
        save("pandas.json", {"id": {"0": ID + 1, "1": ID + 2}, "text": {"0": "x", "1": "y"}}),
    )
    assert corpus.counts == (3, 0, 1, 0)


def test_a_sheet_of_texts_needs_no_ids_and_no_times(save, ingest):
    calls = [{"caller": name, "message": "no water"} for name in ("a", "b", "a")]
    corpus = ingest(save("calls.csv", calls), save("notes.csv", "text\nroad shut, bridge out\n"))
    assert sorted(corpus.tweets["text", "posted_at"].rows()) == [("no water", None)] * 2 + [
        ("road shut, bridge out", None)
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{ID}\n{ID + 1}\n", "lists posts' ids, with no texts"),
        ("text,logged\nrain,2017-08-26 10:00\n", 'columns = { posted_at = "logged" }'),
        ("text,date,opened,shut\nrain,2017-08-26,10:00,11:00\n", "opened and shut each hold one"),
    ],
)
def test_a_message_names_the_cause(save, ingest, content, message):
    with pytest.raises(InputError, match=message):
        ingest(save("a.txt", content))
