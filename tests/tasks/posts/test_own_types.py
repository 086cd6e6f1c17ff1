import json
import re

import pytest

from knockon.adapters.lake.frames import read
from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.readers.experiment_file import validated
from knockon.data_contracts.errors import InputError
from knockon.data_contracts.experiment.experiment import Experiment
from knockon.data_contracts.tables.impacts import IMPACTS
from knockon.tasks.loaded import keeping_loaded
from knockon.tasks.posts import own_types, reading
from tests.fakes.planned import Planned

TEXTS = {
    "1": "Raw sewage is leaking because of the flood",
    "2": "Alligators everywhere, and the flood closed the road",
    "3": "The flood destroyed two bridges",
    "4": "The flood destroyed two houses",
}
TYPES = {
    "sewage": {"words": "Sewage"},
    "wildlife": {"words": ["alligator"], "group": "people"},
    "bridge_failure": {"examples": ["The [bridge collapsed] last night", "A bridge was destroyed"], "group": "damage"},
}
LABELLED = {
    "tweet_id": "5",
    "tweet_text": "Sewage spilled and sewage leaked near an alligator",
    "events": [
        {"id": "a", "trigger": "Sewage", "span": [0, 6], "type": "spill"},
        {"id": "b", "trigger": "sewage", "span": [19, 25]},
    ],
    "causal_relation": {"relation": False, "pairs": []},
}


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own_types")
    posts = [*({"tweet_id": key, "tweet_text": text} for key, text in TEXTS.items()), LABELLED]
    lines = (json.dumps(post | {"date_numeric": "1600000000"}) for post in posts)
    (folder / "posts.jsonl").write_text("\n".join(lines))

    def planned(types, **sections):
        values = {"name": "study", "corpora": {"posts": {"path": "posts.jsonl"}}, "types": types, **sections}
        return Planned(validated(Experiment, values, "study", folder), Workspace(folder / "workspace"))

    with keeping_loaded():
        yield planned


def found(planned):
    [step] = planned.run("events").of("events")
    return read(step.folder, "events").join(read(step.folder, "meanings"), "event_id"), read(step.folder, "pairs")


def types_in(events, tweet_id):
    return events.filter(tweet_id=tweet_id).sort("event_id")["event_type"].to_list()


@pytest.mark.slow
def test_words_and_examples_find_events_that_take_part_in_links(plan):
    (before, pairs_before), (events, pairs) = found(plan({})), found(plan(TYPES))
    assert set(before.filter(event_type="flood")["event_group"]) == {"hazard"}
    own = events.filter(events["event_type"].is_in(list(TYPES)))
    assert set(own.select("tweet_id", "event_type", "event_group", "status").rows()) >= {
        ("1", "sewage", "secondary", "reported"),
        ("2", "wildlife", "people", "reported"),
        ("3", "bridge_failure", "damage", "reported"),
    }
    assert types_in(events, "4") == types_in(before, "4")
    assert types_in(events, "2") == ["wildlife", *types_in(before, "2")]
    assert types_in(events, "5") == ["spill", "sewage"]

    kind = dict(events.select("event_id", "event_type").rows())
    links = {(kind[cause], kind[effect]) for cause, effect, probability in pairs.rows() if probability > 0.5}
    assert links >= {("flood", "sewage"), ("flood", "bridge_failure")}
    now, then = ({(cause, effect): p for cause, effect, p in rows.rows()} for rows in (pairs, pairs_before))
    assert now["2-2", "2-3"] == then["2-1", "2-2"]
    assert ("2-2", "2-1") in now


@pytest.mark.slow
def test_they_count_as_impacts(plan):
    impacts = plan(TYPES, classifiers={"ready": {"score": "posts"}}).run("impacts").table(IMPACTS)
    assert set(impacts.filter(impacts["tweets"] > 0)["event_type"]) >= TYPES.keys()


@pytest.mark.slow
def test_a_changed_type_needs_no_model_again(plan, monkeypatch):
    found(plan(TYPES))
    monkeypatch.delattr(reading, "open_reader")
    monkeypatch.delattr(own_types, "_encoder")
    events, _ = found(plan({"lost_bridge": TYPES["bridge_failure"], "sewage": TYPES["sewage"]}))
    assert types_in(events, "3") == ["flood", "lost_bridge"]


@pytest.mark.slow
def test_an_example_with_no_event_is_refused(plan):
    with pytest.raises(InputError, match=r"types.x.examples: no event .* 'Good morning'. Put brackets"):
        found(plan({"x": {"examples": "Good morning"}}))


def test_types_train_no_classifier_again(plan):
    classifiers = {"words": {"model": "word_prior", "train": "posts", "score": "posts"}}
    before, after = (plan(types, classifiers=classifiers).run("survey") for types in ({}, TYPES))
    for stage, is_kept in (("training", True), ("events", False)):
        [[one], [other]] = before.of(stage), after.of(stage)
        assert (one.key == other.key) == is_kept
    # Other classifiers are trained on the places too.
    assert len({one.read.corpora["posts"].labelled.places[0].key for one in (before, after)}) == 1


@pytest.mark.parametrize(
    ("types", "message"),
    [
        ({"Power outage": {"words": "dark"}}, "already finds 'power_outage'"),
        ({"<b>": {"words": "dark"}}, "starts with a letter"),
        ({"x": {}}, "types.x: give words, examples or both"),
        ({"x": {"words": "a", "group": "vague"}}, "Choose from: hazard, secondary"),
        ({"x": {"words": "sew*"}}, "is a pattern or a list"),
        ({"x": {"words": " - "}}, "no letter or digit"),
        ({"x": {"words": "a" * 61}}, "at most 60 characters"),
        ({"x": {"words": ["a"] * 201}}, "the limit is 200 words"),
        ({"x": {"examples": ["a"] * 51}}, "the limit is 50 examples"),
        ({"x": {"examples": "a" * 501}}, "1 to 500 characters"),
        ({"x": {"examples": "[one] and [two]"}}, "one pair of brackets"),
        ({"x": {"examples": "a", "min_similarity": 0.1}}, "types.x.min_similarity"),
        ({"x": {"words": "Mud"}, "y": {"words": "mud"}}, "'mud' is a word of 'x' too"),
        ({f"t{n}": {"words": f"w{n}"} for n in range(51)}, "the limit is 50 types"),
    ],
)
def test_a_bad_type_is_refused(types, message):
    with pytest.raises(InputError, match=re.escape(message)):
        validated(Experiment, {"name": "study", "types": types}, "study")
