from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.adapters.gazetteer.prepared import gazetteer
from knockon.models.places.locating import Post, locate, main_time_zone, placement
from tests.fakes.marked import marked_post

NOWHERE = np.empty((0, 2))
TEXAS = ["Rain in [Houston]"] * 20 + ["[Galveston] and [Corpus Christi], [Texas]"] * 3
COLORADO = ["[Boulder], [Colorado]"] * 9
KERALA = ["Floods in [Kerala]"] * 20 + ["Boats leave [Thrissur]"] * 3


def located(texts, positions=NOWHERE):
    return locate(gazetteer(), [marked_post(text) for text in texts], {"harvey"}, positions)


def places(text, corpus=(), positions=NOWHERE):
    plain, mentions = marked_post(text).text, located([text, *corpus], positions).mentions[0]
    return {plain[m.start : m.end]: m.site or (m.place and m.place.name) for m in mentions}


def region(texts, positions=NOWHERE):
    return [part.name for part in located(texts, positions).region.parts]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Boats needed #[PortArthur]", {"PortArthur": "Port Arthur, TX, US"}),
        ("Rain in [pasadena]", {"pasadena": "Pasadena, TX, US"}),
        ("Rain in [Pasadena], [CA]", {"Pasadena": "Pasadena, CA, US", "CA": "California"}),
        ("Love from [Paris] and [London]", {"Paris": "Paris, France", "London": "London, United Kingdom"}),
        ("Smoke over [Paris], [TX]", {"Paris": "Paris, TX, US", "TX": "Texas"}),
        ("Shelter in [Ft. Worth]", {"Ft. Worth": "Fort Worth, TX, US"}),
        ("[Harris] County is dry", {"Harris County": "Harris County, TX, US"}),
        ("Rain in [Southeast Texas]", {"Southeast Texas": "Texas"}),
        ("[Rockport Texas] today", {"Rockport": "Rockport, TX, US", "Texas": "Texas"}),
        ("[Houston's] dams", {"Houston's": "Houston, TX, US"}),
        ("The [Brazos] River tops I-10", {"Brazos River": "water", "I-10": "road"}),
        (
            "[Ben Taub Hospital] and [Lake Jackson]",
            {"Ben Taub Hospital": "facility", "Lake Jackson": "Lake Jackson, TX, US"},
        ),
        ("Stuck in [Meyerland], in the [city]", {"Meyerland": None, "city": None}),
        ("Rain in [Harvey], [LA]", {"Harvey": "Harvey, LA, US", "LA": "Louisiana"}),
        ("Lost in [Harvey] #HoustonFloods #TokyoFlood", {"Houston": "Houston, TX, US"}),
        ("The [Denver] Post and [Dallas Morning News] say so, via [Austin]", {}),
        ("The [Daytona Beach] News-Journal says so", {}),
        ("At [City Hall] and the [university]", {"City Hall": None, "university": None}),
        ("[Center], [TX] and the [center]", {"Center": "Center, TX, US", "TX": "Texas", "center": None}),
        ("[Anadarko] reports a spill", {"Anadarko": None}),
        ("[Tbilisi], [Georgia]", {"Tbilisi": "Tbilisi, Georgia", "Georgia": "Georgia (country)"}),
        ("[Atlanta], [Georgia]", {"Atlanta": "Atlanta, GA, US", "Georgia": "Georgia, US"}),
    ],
)
def test_mentions_in_a_texan_corpus(text, expected):
    assert places(text, TEXAS) == expected


@pytest.mark.parametrize(
    ("name", "corpus", "expected"),
    [
        ("Jamestown", COLORADO, "Jamestown, CO, US"),
        ("Saunders", ["[Omaha], [Nebraska]"] * 9, "Saunders County, NE, US"),
        ("Daytona", ["[Orlando], [Florida]"] * 9, "Daytona Beach, FL, US"),
        ("North", ["[Columbia], [South Carolina]"] * 9, None),
        ("Mati", ["[Athens], [Greece]"] * 20 + ["[Mati], near [Athens]"] * 3, None),
        ("Mati", ["[Athens], [Greece]"] * 20 + ["[Mati], [Philippines], like [Athens]"] * 3, "Mati, Philippines"),
        ("Mumbai", TEXAS + ["[Mumbai] floods, like [Houston]"] * 3, "Mumbai, India"),
        ("Colo.", COLORADO, "Colorado"),
        ("Kochi", KERALA, "Kochi, India"),
        ("Cochin", KERALA, "Kochi, India"),
        ("TN", ["[Rome], [Italy]"] * 9, None),
        ("Kochi", ["[Osaka], [Japan]"] * 9, "Kochi, Japan"),
        ("Paradise", ["Fires in [California]"] * 20 + ["[Paradise], [CA] is gone"], "Paradise, CA, US"),
        ("Sardegna", [], "Sardinia, Italy"),
        ("Lombardia", [], "Lombardy, Italy"),
        ("Grecia", [], "Greece"),
        ("وبالكويت", [], "Kuwait"),
        ("للأردن", [], "Jordan"),
        ("بيروت", [], "Beirut, Lebanon"),
        ("Челябинске", [], "Chelyabinsk, Russia"),
        ("Sa\u0303o Paulo", [], "São Paulo, Brazil"),
        ("SAO PAULO", [], "São Paulo, Brazil"),
    ],
)
def test_a_name_in_its_corpus(name, corpus, expected):
    assert places(f"Rain: [{name}]", corpus) == {name: expected}


@pytest.mark.parametrize(("position", "state"), [((43.7, -70.3), "ME"), ((45.5, -122.7), "OR")])
def test_geotags_settle_a_name(position, state):
    positions = np.array([position] * 50 + [(np.nan, np.nan)])
    assert places("Ice in [Portland]", positions=positions) == {"Portland": f"Portland, {state}, US"}


def test_a_region_takes_in_neighbours_and_not_well_wishers():
    texts = TEXAS + ["[Lake Charles], [Louisiana]"] * 4 + ["Love from [London]", "[Chicago] cares"] * 4
    bots = np.array([(51.76, 19.46)] * 500 + [(north, 10) for north in range(45, 55)])
    assert region(texts, bots) == ["Texas", "Louisiana"]


def test_a_small_country_or_one_with_no_named_parts_is_taken_whole():
    assert region(["[Beirut]"] * 9) == ["Lebanon"]
    assert region(["[Ecuador]"] * 20 + ["[Quito]"]) == ["Ecuador"]


def test_reports_of_impacts_weigh_more():
    posts = [marked_post("[Chicago]")] * 6 + [marked_post("[Miami]", reports_impact=True)] * 4
    assert locate(gazetteer(), posts, (), NOWHERE).region.parts[0].name == "Florida"


def test_a_corpus_about_everywhere_or_nowhere_has_no_region():
    assert region(["[Tokyo]", "[Nairobi]", "[Chicago]", "[Sydney]", "[Berlin]"]) == []
    assert region([]) == []
    assert main_time_zone([[]]) is None


@pytest.mark.parametrize(
    ("text", "place", "elsewhere"),
    [
        ("[Texas]: [Harris County] and [Katy] flood", "Katy, TX, US", False),
        ("[Texas]: [Harris County] floods", "Harris County, TX, US", False),
        ("[AUSTIN], [Texas] (AP) - [Rockport] is dark", "Rockport, TX, US", False),
        ("Crews from [Dallas] reach [Katy]", "Katy, TX, US", False),
        ("[Dallas] sends boats to [Harris County]", "Harris County, TX, US", False),
        ("[Houston Airport] is shut", "Houston, TX, US", False),
        ("[Mumbai] floods, like [Katy]", "Katy, TX, US", False),
        ("[Mumbai] floods #HoustonFlood", None, True),
        ("The [USA] floods", None, False),
        ("[Meyerland] floods", None, False),
    ],
)
def test_a_posts_place(text, place, elsewhere):
    found = located([text, *TEXAS])
    chosen = placement(found.mentions[0], found.region)
    assert (chosen.place and chosen.place.name, chosen.elsewhere) == (place, elsewhere)


def test_areas_have_points_and_towns_a_time_zone():
    found = located(["[Boulder], [Boulder County], [Colorado]"])
    town, county, state = (mention.place for mention in found.mentions[0])
    assert county.holds(town) and state.holds(county)
    assert (county.latitude, county.longitude) == pytest.approx((40.1, -105.3), abs=0.2)
    assert str(main_time_zone(found.mentions)) == "America/Denver"


PIECES = ["Houston", "TX", "River", "County", "North", "I-10", "#HoustonFlood", "St.", "#", ",", " ", "é", "_", "لل"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map(" ".join), st.lists(st.tuples(st.integers(0, 40), st.integers(1, 25))))
def test_mentions_are_ordered_and_apart_whatever_the_spans(text, spans):
    post = Post(text, [(start, start + length) for start, length in spans])
    [mentions] = locate(gazetteer(), [post], (), NOWHERE).mentions
    assert all(0 <= mention.start < mention.end <= len(text) for mention in mentions)
    assert all(first.end <= second.start for first, second in pairwise(mentions))
