"""The reader as a classifier: ready, fine-tuned, and trained anew."""

import hashlib
import json

import polars as pl
import pytest

from knockon.adapters.readers import reader_labels
from knockon.api import read
from knockon.data_contracts.errors import InputError
from knockon.data_contracts.tables.cascades import EVENT_TYPES
from knockon.data_contracts.tables.classifiers import CAUSAL_LINKS, CLASSIFIER_SCORES, CLASSIFIERS, TUNING_GAINS
from knockon.data_contracts.tables.tweets import EVENTS
from knockon.tasks.classifiers import reader_training
from knockon.tasks.classifiers.raw_text import _gain


def post(number, text, events=None, links=()):
    record = {"id": str(number), "text": text, "time": "2020-01-01 10:00"}
    if events is None:
        return record
    pairs = [{"CAUSE": cause, "EFFECT": effect} for cause, effect in links]
    events = [{"id": event["trigger"], **event} for event in events]
    return record | {"events": events, "causal_relation": {"relation": bool(pairs), "pairs": pairs}}


def test_the_ready_reader_trains_nothing_and_reads_once(plan):
    steps = plan(classifier={"score": "raw"}).run()
    assert [step.stage for step in steps.steps if step.uses_model and "raw" in step.subject] == ["events"]
    assert steps.table(CLASSIFIERS).select("model", "was_saved").rows() == [("reader", True)]
    links = steps.table(CAUSAL_LINKS).filter("is_causal", tweet_id="raw-0001")
    assert ("rain", "flooding") in links.select("cause", "effect").rows()


def test_another_classifier_has_its_own_links_and_the_readers_types(finished, plan):
    ready = plan(classifier={"score": "raw"}).run()
    assert finished.table(EVENT_TYPES)[:, 2:].equals(ready.table(EVENT_TYPES)[:, 2:])
    assert not finished.table(CAUSAL_LINKS)["probability"].equals(ready.table(CAUSAL_LINKS)["probability"])


def test_labelled_types_have_the_last_word_and_the_reader_gives_the_rest(plan, saved):
    events = [
        {"trigger": "Flooding"},
        {"trigger": "closed", "type": "School Closure", "status": "expected", "thing": "road"},
    ]
    rows = [post(1, "Flooding closed the road", events), post(2, "The fire destroyed more than 1,200 homes")]
    steps = plan({"mixed": saved(rows)}, classifier={"score": "mixed"}).run()
    assert steps.table(EVENT_TYPES).filter(tweet_id="1").select(
        "event_type", "event_group", "status", "thing"
    ).rows() == [
        ("flood", "hazard", "reported", None),
        ("school_closure", "lifeline", "expected", "road"),
    ]
    [arguments] = steps.table(EVENTS).filter(corpus="mixed", trigger="destroyed")["arguments"]
    assert json.loads(arguments) == {"quantity": "1,200", "subject": "homes"}


def test_fine_tuning_learns_the_users_labels_and_says_how_it_did(plan, saved):
    events = [{"trigger": "glorp", "type": "spill"}, {"trigger": "snarfed", "type": "water_outage"}]
    words = ["mill", "farm", "dock", "pier", "yard", "mine", "barn", "depot", "quarry", "wharf", "lock", "weir"]
    rows = [
        post(f"{i}{j}", f"{a} glorp {b} snarfed {a}{b}", events, [("glorp", "snarfed")])
        for i, a in enumerate(words[:8])
        for j, b in enumerate(words[8:])
    ]
    corpora = {"odd": saved(rows, "odd"), "new": saved([post(1, "tank glorp well snarfed")], "new")}
    section = {"model": "reader", "train": "odd", "score": "new", "max_epochs": 4, "learning_rate": 3e-4}
    steps = plan(corpora, classifier=section).run()
    assert steps.table(EVENT_TYPES)["event_type"].to_list() == ["spill", "water_outage"]
    [gain] = steps.table(TUNING_GAINS).to_dicts()
    assert (gain["f1"], gain["verdict"]) == (1, "too few") and gain["ready_f1"] < 1
    assert steps.table(CLASSIFIER_SCORES).filter(split="test")["f1"].to_list() == [1]
    [tuned] = read(["tank glorp well snarfed"], saved=steps.of("training")[0].folder)
    assert [link.effect.type for link in tuned.links] == ["water_outage"]


def test_one_corrected_post_is_enough_to_fine_tune(plan, saved):
    rows = [post(1, "Rain fell and the shop closed", [{"trigger": "Rain"}, {"trigger": "closed"}])]
    steps = plan({"one": saved(rows)}, classifier={"model": "reader", "train": "one", "max_epochs": 1}).run()
    assert steps.table(TUNING_GAINS).select("tweets", "verdict").rows() == [(0, "too few")]


@pytest.mark.parametrize(
    ("tuned", "ready", "verdict"), [(90, 60, "better"), (60, 90, "worse"), (71, 70, "no clear difference")]
)
def test_the_verdict_on_fine_tuning(tuned, ready, verdict):
    def counts(right):
        return pl.DataFrame({"right": [int(i < right) for i in range(100)], "found": 1, "labelled": 1}).to_numpy()

    assert _gain(counts(tuned), counts(ready))["verdict"] == verdict


def test_the_ready_reader_is_trained_anew_from_the_published_files(plan, tmp_path, monkeypatch):
    files = {
        "CrisisLex/a.csv": "tweet id, tweet, label\n'1',\"Wind &amp; rain shut it\",on-topic\n",
        "IDRISI/b.jsonl": json.dumps(
            {"tweet_id": "2", "text": "Rain shut Ely", "location_mentions": [{"text": "Ely", "start_offset": 9}]}
        ),
    }
    labels = [
        {
            "id": "1",
            "disaster": "a",
            "events": [[7, 11, "rain", "reported"], [12, 16, "road_closure", "reported", 17, 19]],
        },
        {"id": "2", "disaster": "b", "events": [[0, 4, "rain", "reported"], [5, 9, "other", "reported"]], "places": []},
    ]
    (tmp_path / "labels").write_text("".join(json.dumps(row | {"links": [[0, 1]]}) + "\n" for row in labels))
    checksums = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()}
    monkeypatch.setattr(reader_labels, "POSTS", tmp_path / "labels")
    monkeypatch.setattr(reader_labels, "source_checksums", lambda: checksums)
    monkeypatch.setattr(reader_training, "written_examples", lambda: reader_labels.written_examples()[:8])
    monkeypatch.setattr(reader_training, "VALIDATION_DISASTERS", ["b"])
    steps = plan(classifier={"model": "reader", "source_texts": str(tmp_path), "max_epochs": 1})
    with pytest.raises(InputError, match="knockon fetch crisislex idrisi"):
        steps.run("training")

    for name, text in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    [[first], [second]] = reader_labels.labelled_examples(tmp_path).values()
    assert [first.reading.at(event.span) for event in first.reading.events] == ["rain", "shut"]
    assert (first.has_places, [second.reading.at(span) for span in second.reading.places]) == (False, ["Ely"])
    assert steps.run("training").table(CLASSIFIERS).select("epochs", "was_saved").rows() == [(1, False)]
