import pytest

from knockon.models.tweets.places import Gazetteer


@pytest.fixture(scope="module")
def gazetteer():
    return Gazetteer()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Houston and #PortArthur flooded",
            {"Houston": "Houston, TX, US", "PortArthur": "Port Arthur, TX, US"},
        ),
        ("Smoke over Paris, TX", {"Paris": "Paris, TX, US", "TX": "Texas"}),
        ("Smoke over Paris", {"Paris": "Paris, FR"}),
        ("Harris County, Texas", {"Harris County": "Harris County", "Texas": "Texas"}),
        ("Roofs gone in Rockport", {"Rockport": "Rockport, TX, US"}),
        ("Lost in Harvey", {}),
        ("Police say STAY IN OR LEAVE, @Houston", {}),
        ("cold turkey in March", {}),
    ],
)
def test_mentions(gazetteer, text, expected):
    assert {text[m.start : m.end]: m.place.name for m in gazetteer.find(text, {"harvey"})} == expected


def test_only_towns_have_coordinates(gazetteer):
    town, country = (mention.place for mention in gazetteer.find("Kathmandu, Nepal"))
    assert (town.latitude, town.longitude) == pytest.approx((27.7, 85.3), abs=0.1)
    assert (country.kind, country.latitude) == ("country", None)
