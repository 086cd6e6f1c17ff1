import pytest

from knockon.models.graphs.debris import tidy
from knockon.models.graphs.wording import contrasts, event_key, restates


@pytest.mark.parametrize(
    "text",
    [
        "energy-intensive industry",
        "1.5 °C",
        "CO2 (carbon dioxide)",
        "(sub)tropical drying (in summer)",
        "-5 °C nights",
        ">2 °C warming",
        "<1% growth",
        "pH < 7",
        "2030 targets",
        "1,000 deaths",
        "10 ± 3% share",
        "hunger, thirst, and drought",
        "farmers' losses",
        "'green' jobs",
        'so-called "ghost forests"',
        "drought in the U.S.",
        "supply chain disruption",
        "chain reaction",
        "step change in demand",
        "natural causes",
        "causes of war",
        "lead poisoning",
        "greenhouse effect",
        "vitamin A",
        "↓ rainfall",
        "{cause} and {0}",
        "干旱",
    ],
)
def test_good_text_survives(text):
    assert tidy(text) == text


@pytest.mark.parametrize(
    "text",
    [
        '"dry soil"',
        "1. dry soil",
        "2) **dry  soil**.",
        "- *dry soil*",
        "Step 3: dry soil",
        "**Step 3:** dry soil",
        "<dry soil>",
        "_dry soil_",
        "“dry soil”,",
        "dry soil<|im_end|>",
        "dry soil <end chain>",
        "dry soil <step",
        "> dry soil",
        "which leads to dry soil",
        "dry soil, which in turn causes",
        "Final effect: dry soil",
        "dry soil (final effect)",
    ],
)
def test_debris_goes(text):
    assert tidy(text) == "dry soil"


def test_keys_ignore_spelling_and_keep_numbers():
    assert event_key("The Sea-level  rise") == event_key("sealevel rise")
    assert event_key("CO₂") == event_key("co2")
    assert len({event_key(text) for text in ("1.5 °C", "15 °C", "-15 °C", "1-5 °C")}) == 4


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("increased rainfall", "decreased rainfall"),
        ("stable ice shelves", "unstable ice shelves"),
        ("renewable energy use", "non-renewable energy use"),
        ("greenhouse gas emissions", "low greenhouse gas emissions"),
        ("higher oil imports", "higher oil exports"),
        ("deforestation", "reforestation"),
        ("hypothermia", "hyperthermia"),
        ("1.5 °C of warming", "2.5 °C of warming"),
        ("more rain and less snow", "less rain and more snow"),
    ],
)
def test_opposites_contrast(one, other):
    assert contrasts(one, other)
    assert not restates(one, other)


@pytest.mark.parametrize(
    ("event", "endpoint", "same"),
    [
        ("plant growth", "growth of plants", True),
        ("Wild fires occur", "wild fires", True),
        ("uranium mining", "Uranim mining", True),
        ("accelerated global warming", "Global warming", True),
        ("mitigation of climate change", "climate change", False),
        ("climate change denial", "climate change", False),
        ("business pollution", "business", False),
    ],
)
def test_restating_an_endpoint(event, endpoint, same):
    assert restates(event, endpoint) == same
