import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.models.tweets.figures import figure_in


@pytest.mark.parametrize(
    ("thing", "kind", "expected"),
    [
        ("40,000 customers", "power_outage", (40_000, "customers")),
        ("More than 1.5M Florida homes", "power_outage", (1_500_000, "homes")),
        ("200,000 homes and/or businesses", "power_outage", (200_000, "homes")),
        ("300k", "power_outage", (300_000, "not stated")),
        ("30 state highway bridges", "infrastructure_damage", (30, "bridges")),
        ("at least four", "death", (4, "people")),
        ("five loved ones", "death", (5, "people")),
        ("3 mill workers", "death", (3, "workers")),
        ("eighteen people", "death", (18, "people")),
        ("twenty people", "death", (20, "people")),
        ("1 person", "death", (1, "people")),
        ("4.500 personas", "evacuation", (4500, "people")),
        ("$125 billion", "economic_loss", (125e9, "dollars")),
        ("5,000 gallons of oil", "spill", (5000, "gallons")),
        ("12 men", "missing", (12, "men")),
        ("$17 to 22 billion", "economic_loss", (17e9, "dollars")),
        ("$3-5B", "economic_loss", (3e9, "dollars")),
        ("$900 million to $2 billion", "economic_loss", (9e8, "dollars")),
        ("500 to 2 thousand homes", "building_damage", (500, "homes")),
        ("between 200 and 300 homes", "building_damage", (200, "homes")),
        ("5 to 10,000 people", "evacuation", (5000, "people")),
        ("20-25 people", "death", (20, "people")),
        ("$1.5 trillion", "economic_loss", (1.5e12, "dollars")),
        ("5.4 lakh people", "displacement", (540_000, "people")),
        ("two hundred thousand homes", "power_outage", (200_000, "homes")),
        ("2 milhões de pessoas", "displacement", (2e6, "people")),
        ("3 county bridges", "infrastructure_damage", (3, "bridges")),
        ("twenty five people", "death", None),
        ("2 in 3 homes", "power_outage", None),
        ("555-0100 people", "stranded", None),
        ("Highway 6", "road_closure", None),
        ("610 loop", "road_closure", None),
        ("288", "road_closure", None),
        ("I-10", "road_closure", None),
        ("5 year old twins", "death", None),
        ("thousands", "displacement", None),
    ],
)
def test_figures_and_their_units(thing, kind, expected):
    figure = figure_in(thing, kind)
    assert ((figure.value, figure.unit) if figure and figure.unit else None) == expected


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["1", "234", ",", ".", " ", "k", "$", "over ", "homes", "٣", "ſix", "İ", "\n"])).map(
        "".join
    )
)
def test_a_quantity_stands_in_its_thing(thing):
    figure = figure_in(thing, "death")
    assert figure is None or (figure.quantity in thing and figure.value >= 0)
