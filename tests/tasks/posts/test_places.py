from dataclasses import replace
from datetime import datetime

import numpy as np
import polars as pl
import pytest
from pydantic import ValidationError

from knockon.adapters.gazetteer.prepared import gazetteer
from knockon.adapters.lake.frames import read
from knockon.adapters.lake.lake import Lake
from knockon.data_contracts.errors import InputError
from knockon.data_contracts.experiment.tweets import CorpusSpec
from knockon.models.places.locating import locate
from knockon.tasks.posts.periods import Period
from knockon.tasks.posts.places import places_step
from knockon.tasks.step import Step
from tests.fakes.marked import marked_post

KATY, LODZ, AT_SEA = (29.786, -95.824), (51.76, 19.46), (27.5, -95.0)
POSTS = [
    ("Water on I-10 in [Baytown]", LODZ),
    ("No power", KATY),
    ("Three dead", LODZ),
    ("[Mumbai] floods", KATY),
    ("[Harris County] floods", None),
    ("Waves", AT_SEA),
    ("The [USA] floods", KATY),
    *((f"Rain in [Houston] {n}", None) for n in range(9)),
]


def write_inputs(posts, folder):
    marked = [marked_post(text) for text, _ in posts]
    ids = {"tweet_id": pl.String}
    rows = [
        (f"{n:02}", post.text, datetime(2020, 1, 1), *(at or (None, None)), at and "gps")
        for n, (post, (_, at)) in enumerate(zip(marked, posts, strict=True))
    ]
    schema = ids | {"text": pl.String, "posted_at": pl.Datetime("us"), "latitude": pl.Float64, "longitude": pl.Float64}
    spans = [(f"{n:02}", *span) for n, post in enumerate(marked) for span in post.spans]
    frames = {
        "tweets": pl.DataFrame(rows, schema | {"position_source": pl.String}, orient="row"),
        "place_names": pl.DataFrame(spans, ids | {"span_start": pl.Int32, "span_end": pl.Int32}, orient="row"),
        "events": pl.DataFrame(schema=ids | {"event_id": pl.String}),
        "meanings": pl.DataFrame(schema=dict.fromkeys(("event_id", "event_type", "status", "name"), pl.String)),
    }
    for name, frame in frames.items():
        frame.write_parquet(folder / f"{name}.parquet")


def planned(tmp_path, posts=POSTS, **settings):
    day = Step(Lake(tmp_path), "given", 1, "corpus c", {}, write_inputs, (posts,))
    day.run()
    return places_step("c", CorpusSpec(path=__file__, **settings), Period((day,)), (day,))


def found(tmp_path, posts=POSTS, **settings):
    step = planned(tmp_path, posts, **settings)
    step.run()
    return step.folder


def test_a_far_sender_means_the_namesake_next_door(tmp_path):
    posts = [("Crash in [Pasadena]", (34.15, -118.14)), ("Flooding in [Pasadena]", LODZ), *POSTS]
    assert read(found(tmp_path, posts), "tweet_places", "place", "elsewhere").rows()[:2] == [
        (None, True),
        ("Pasadena, TX, US", False),
    ]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("A dam broke in [Laurel Hill], by [Scotland County]", "Laurel Hill, NC, US"),
        ("Outages across [Carolina]", None),
        ("[Brunswick] Co", "Brunswick County, NC, US"),
    ],
)
def test_a_name_goes_by_the_words_beside_it(tmp_path, text, place):
    posts = [(text, None), *((f"Rain in [Raleigh] {n}", None) for n in range(3))]
    folder = found(tmp_path, posts, region=["North Carolina", "Virginia"])
    assert read(folder, "place_mentions")["place"][0] == place


def test_another_storms_places_are_not_the_region():
    posts = [marked_post(text) for text, _ in POSTS]
    others = [replace(marked_post(f"Ruin in [Puerto Rico] {n}"), is_of_another_storm=True) for n in range(20)]
    assert [part.name for part in locate(gazetteer(), posts + others, (), np.empty((0, 2))).region.parts] == ["Texas"]


def test_each_post_gets_its_kind_of_place(tmp_path):
    folder = found(tmp_path)
    assert read(folder, "tweet_places", "tweet_id", "place", "place_kind", "site", "elsewhere").rows()[:5] == [
        ("00", "Baytown, TX, US", "town", "I-10", False),
        ("01", "Katy, TX, US", "sender", None, False),
        ("03", None, None, None, True),
        ("04", "Harris County, TX, US", "county", None, False),
        ("06", "Katy, TX, US", "sender", None, False),
    ]
    assert read(folder, "tweet_places").drop_nulls("place")["latitude"].null_count() == 0
    assert read(folder, "regions", "place", "kind", "source").rows() == [("Texas", "state", "inferred")]
    assert set(read(folder, "place_mentions").drop_nulls("latitude")["kind"]) == {"town"}
    assert set(read(folder, "tweet_positions")["place"]) <= set(read(folder, "towns")["place"])


@pytest.mark.parametrize("posts", [[], [("Rain", None)]])
def test_posts_with_no_places(tmp_path, posts):
    folder = found(tmp_path, posts)
    assert read(folder, "tweet_places").is_empty() and read(folder, "regions").is_empty()


@pytest.mark.parametrize(
    ("region", "parts", "baytown"),
    [
        ("Nepal", [("Nepal", None)], False),
        (["Sardegna", "Boulder County, CO"], [("Sardinia, Italy", None), ("Boulder County, CO, US", None)], False),
        (["Georgia, US", "Georgia (country)"], [("Georgia, US", None), ("Georgia (country)", None)], False),
        ("Houston", [("Houston, TX, US", 50)], True),
        ({"centre": "Katy, Texas", "radius_km": 20}, [("Katy, TX, US", 20)], False),
        ({"centre": [29.7, -95], "radius_km": 20}, [("29.7, -95.0", 20)], True),
    ],
)
def test_a_given_region_overrides_the_posts(tmp_path, region, parts, baytown):
    folder = found(tmp_path, region=region)
    assert folder != planned(tmp_path).folder
    assert read(folder, "regions").filter(source="given").select("place", "radius_km").rows() == parts
    assert (read(folder, "tweet_places")["place"][0] == "Baytown, TX, US") == baytown


@pytest.mark.parametrize(
    ("region", "message"),
    [
        ("Texsa", 'corpora.c.region: no place is called "Texsa". Did you mean "Texas"'),
        ("Georgia", r'several places. Write "Georgia, US" or "Georgia \(country\)"'),
        ("Jefferson County", "several places"),
        ({"centre": [0, -140], "radius_km": 50}, "no town lies within 50 km"),
    ],
)
def test_a_doubtful_region_is_refused_while_planning(tmp_path, region, message):
    with pytest.raises(InputError, match=message):
        planned(tmp_path, region=region)


@pytest.mark.parametrize("region", ["", 5, {"centre": [-95, 29], "radius_km": 9}, {"centre": "Katy"}])
def test_a_malformed_region_gets_one_message(region):
    with pytest.raises(ValidationError) as refusal:
        CorpusSpec(path=__file__, region=region)
    assert refusal.value.error_count() == 1
