import pytest

from knockon.models.tweets.event_types import EventTyper, commonest_titles, titled_storms
from knockon.models.tweets.forecasts import Status, status_of
from knockon.models.tweets.triggers import storm_names


def typer_of(texts):
    return EventTyper(texts, storm_names(texts), commonest_titles(titled_storms(texts)))


HARVEY = [
    *["Hurricane Harvey is here"] * 30,
    *["#HurricaneHarvery"] * 3,
    "Worse than Hurricane Katrina",
    "Hurricane Party tonight",
]


def span_in(marked):
    return marked.replace("[", "").replace("]", ""), marked.index("["), marked.index("]") - 1


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("flooding", ["[flooded]", "[FLOODING]", "[#flood]", "#[HoustonFlood]", "#[texasfloods]", "[flash floods]"]),
        ("Hurricane Harvey", ["[Hurricane] Harvey", "[Harvey's]", "#[HurricaneHarvey]", "the [storm]", "[Harvey2017]"]),
        (
            "Hurricane Harvey",
            ["[hurricanharvey]", "[HurricaneHarvery]", "[Hurricane] Party", "[Tropical Storm Harvey]"],
        ),
        ("Hurricane Katrina", ["[Hurricane] Katrina", "like [Katrina]", "#[hurricanekatrina]"]),
        ("hurricane", ["[hurricanes]"]),
        ("typhoon", ["a [typhoon]"]),
        ("storm surge", ["[storm surge]", "#[StormSurge]"]),
        ("death", ["[killed]", "[dead]", "[fatalities]", "[passed away]"]),
        ("going missing", ["[missing]", "[unaccounted] for"]),
        ("power outage", ["[lost power]", "[blackouts]", "#[poweroutage]"]),
        ("relief", ["#[HurricaneHarveyRelief]", "#[harveyrelief]"]),
        ("fire", ["[wildfires]", "#[CampFire]", "#[woolseyfire]"]),
        ("send", ["[sent]", "[Sending]"]),
        ("research", ["[research]"]),
        ("🌊", ["[🌊]"]),
    ],
)
def test_triggers_of_one_type(name, texts):
    typer = typer_of(HARVEY)
    assert [typer.type_of(*span_in(text)) for text in texts] == [name] * len(texts)


def test_with_two_storms_a_bare_word_means_the_one_in_its_tweet():
    typer = typer_of(["Hurricane Irma nears"] * 9 + ["Hurricane Jose too"] * 8)
    assert typer.type_of(*span_in("Jose is a huge [storm]")) == "Hurricane Jose"
    assert typer.type_of(*span_in("What a [hurricane]")) == "hurricane"


def test_a_storm_that_few_name_is_not_every_storm():
    typer = typer_of(["Hurricane Irma nears"] * 2 + ["The creek is up"] * 100)
    assert typer.type_of(*span_in("What a [storm]")) == "storm"


@pytest.mark.parametrize(
    ("status", "text"),
    [
        (Status.EXPECTED, "Rain could cause [flooding]"),
        (Status.EXPECTED, "It’ll bring up to two more feet of [rain]"),
        (Status.EXPECTED, "Storm to bring [hail] on Monday"),
        (Status.EXPECTED, "[Flooding] and landslides are likely"),
        (Status.EXPECTED, "High risk of [mudslides] below the burn scar"),
        (Status.SUPPOSED, "If the levee [breaks], run"),
        (Status.REPORTED, "Rain caused [flooding]. More is expected"),
        (Status.REPORTED, "It could get worse. [Flooding] everywhere"),
        (Status.REPORTED, "We will help those [hit] by the storm"),
        (Status.REPORTED, "The quake may have [damaged] the dam"),
        (Status.REPORTED, "In May [floods] took the bridge"),
        (Status.REPORTED, "It continues to dump [rain]"),
        (Status.REPORTED, "@will [flooded] here"),
    ],
)
def test_forecasts_are_told_from_reports(status, text):
    assert status_of(*span_in(text)) == status
