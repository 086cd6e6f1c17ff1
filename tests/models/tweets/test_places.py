import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.models.tweets.places import locate, main_time_zone

NOWHERE = np.empty((0, 2))
TEXAS = ["Rain in [Houston]"] * 20 + ["[Galveston] and [Corpus Christi], [Texas]"] * 3
KERALA = ["Floods in [Kerala]"] * 20 + ["Boats leave [Thrissur]"] * 3


def located(texts, positions=NOWHERE):
    """Brackets stand for the model's spans."""
    plain = [re.sub(r"[\[\]]", "", text) for text in texts]
    spans = [
        [(m.start() - 2 * i, m.end() - 2 * i - 2) for i, m in enumerate(re.finditer(r"\[.*?\]", text))]
        for text in texts
    ]
    return plain, locate(plain, spans, {"harvey"}, positions)


def places(text, corpus=(), positions=NOWHERE):
    plain, mentions = located([text, *corpus], positions)
    return {plain[0][m.start : m.end]: m.place and m.place.name for m in mentions[0]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Boats needed #PortArthur", {"PortArthur": "Port Arthur, TX, US"}),
        ("pray for houston", {"houston": "Houston, TX, US"}),
        ("Rain in [Pasadena]", {"Pasadena": "Pasadena, TX, US"}),
        ("Rain in [Pasadena], CA", {"Pasadena": "Pasadena, CA, US", "CA": "California"}),
        ("Love from [Paris] and [London]", {"Paris": "Paris, FR", "London": "London, GB"}),
        ("Smoke over [Paris], TX", {"Paris": "Paris, TX, US", "TX": "Texas"}),
        ("Shelter in [Ft. Worth]", {"Ft. Worth": "Fort Worth, TX, US"}),
        ("[Harris] County is dry", {"Harris County": "Harris County, TX, US"}),
        ("Rain in [Southeast Texas]", {"Texas": "Texas"}),
        ("[Rockport Texas] today", {"Rockport": "Rockport, TX, US", "Texas": "Texas"}),
        ("[Houston's] dams", {"Houston": "Houston, TX, US"}),
        ("The [Brazos] River crests", {"Brazos River": None}),
        ("Stuck in [Meyerland]", {"Meyerland": None}),
        ("Rain in [Harvey], LA", {"Harvey": "Harvey, LA, US", "LA": "Louisiana"}),
        ("Lost in [Harvey], then Hurricane [Florence] #[HoustonFloods]", {}),
        ("Police say STAY IN OR LEAVE until 5pm CT, @Houston https://t.co/Texas", {}),
        ("cold turkey and orange juice in March, help us", {}),
        ("Give to the [Red Cross]", {}),
    ],
)
def test_mentions_in_a_texan_corpus(text, expected):
    assert places(text, TEXAS) == expected


def test_the_region_settles_a_name():
    assert places("Rain in [Kochi], [Kerala]", KERALA) == {"Kochi": "Kochi, IN", "Kerala": "Kerala, IN"}
    assert places("Rain in [Kochi]", ["[Osaka], [Japan]"] * 9) == {"Kochi": "Kochi, JP"}
    assert places("Rain in [Cochin], help from TN", KERALA) == {"Cochin": "Kochi, IN"}
    assert places("[Patan] fell", ["[Kathmandu], [Nepal]"] * 9)["Patan"].endswith(", NP")


@pytest.mark.parametrize(("position", "state"), [((43.7, -70.3), "ME"), ((45.5, -122.7), "OR")])
def test_geotags_settle_a_name(position, state):
    positions = np.array([position] * 50 + [(np.nan, np.nan)])
    assert places("Ice in [Portland]", positions=positions) == {"Portland": f"Portland, {state}, US"}


def test_a_town_settles_its_area():
    assert places("[Tbilisi], [Georgia]", TEXAS) == {"Tbilisi": "Tbilisi, GE", "Georgia": "Georgia"}
    _, (abroad, home) = located(["[Tbilisi], [Georgia]", "[Atlanta], [Georgia]"])
    assert (abroad[1].place.kind, home[1].place.kind) == ("country", "state")


def test_a_name_spelt_out_once_settles_the_rest():
    corpus = ["Fires in [California]"] * 20 + ["[Paradise], CA is gone"]
    assert places("Ash in [Paradise] from the [Camp] Fire", corpus) == {"Paradise": "Paradise, CA, US"}


def test_a_small_far_namesake_is_not_guessed():
    assert places("Cut off in [Jamestown]", ["[Boulder], [Colorado]"] * 9) == {"Jamestown": None}


@pytest.mark.parametrize("name", ["São Paulo", "Sa\u0303o Paulo", "Sao Paulo", "SAO PAULO"])
def test_accents_and_capitals_do_not_matter(name):
    assert places(f"Rain in [{name}]") == {name: "São Paulo, BR"}


def test_only_towns_have_coordinates():
    _, mentions = located(["[Kathmandu], [Nepal]"])
    town, country = (mention.place for mention in mentions[0])
    assert (town.latitude, town.longitude) == pytest.approx((27.7, 85.3), abs=0.1)
    assert (country.kind, country.latitude) == ("country", None)
    assert str(main_time_zone(mentions)) == "Asia/Kathmandu"


def test_an_empty_corpus():
    assert locate([], [], (), NOWHERE) == []
    assert main_time_zone([[]]) is None


PIECES = [
    "Houston",
    "TX",
    "in",
    "River",
    "North",
    "of",
    "Fire",
    "Hurricane",
    "St.",
    "Paul",
    "#",
    ",",
    " ",
    " ",
    "é",
    "_",
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map(" ".join), st.lists(st.tuples(st.integers(0, 40), st.integers(1, 25))))
def test_mentions_are_ordered_and_apart_whatever_the_spans(text, spans):
    [mentions] = locate([text], [[(start, start + length) for start, length in spans]], (), NOWHERE)
    assert all(0 <= mention.start < mention.end <= len(text) for mention in mentions)
    assert all(first.end <= second.start for first, second in pairwise(mentions))
