from importlib.resources import files

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from knockon.data_contracts.errors import InputError
from knockon.data_contracts.tables import classifiers as tables
from knockon.data_contracts.tables import places, tweets

VIOLATIONS = {
    "tweets__positions_are_whole": "UPDATE tweets SET latitude = 1, longitude = NULL",
    "events__triggers_are_in_their_tweets": "UPDATE events SET span_start = span_start + 1",
    "place_mentions__names_are_in_their_tweets": "DELETE FROM tweets",
    "causal_links__join_two_events_of_one_tweet": "UPDATE causal_links SET effect_event_id = cause_event_id",
    "causal_links__follow_the_threshold": "UPDATE classifiers SET threshold = 0",
    "causal_links__cover_every_pair": "DELETE FROM causal_links WHERE is_causal",
    "classifiers__have_test_scores": "DELETE FROM classifier_scores WHERE split = 'test'",
}


OF_OTHER_SETTINGS = (tables.TUNING_GAINS, tables.SEARCH_TRIALS, tables.CLASSIFIER_REQUESTS)
TABLES = (*tweets.TABLES, *places.TABLES, *(table for table in tables.TABLES if table not in OF_OTHER_SETTINGS))


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
def test_each_table_keeps_its_contract(finished, table):
    rows = finished.table(table)
    assert rows.schema == table.schema()
    assert len(rows) == rows.n_unique(table.key) > 0
    for column in table.columns:
        values = rows[column.name]
        assert column.nullable or not values.has_nulls()
        assert column.minimum is None or (values >= column.minimum).all()
        assert column.maximum is None or (values <= column.maximum).all()
        assert not column.one_of or set(values.drop_nulls()) <= set(column.one_of)


@pytest.mark.parametrize("check", VIOLATIONS)
def test_each_check_passes_and_catches_a_planted_fault(finished, check):
    query = (files("knockon.sql") / "checks" / f"{check}.sql").read_text()
    with duckdb.connect() as database:
        for table in TABLES:
            database.from_arrow(finished.table(table).to_arrow()).create(table.name)
        assert database.sql(query).fetchall() == []
        database.execute(VIOLATIONS[check])
        assert database.sql(query).fetchall()


def test_every_seed_is_measured_and_the_first_scores(finished):
    first, second = finished.table(tables.CLASSIFIERS)["classifier_id"]
    tested = finished.table(tables.CLASSIFIER_SCORES).filter(split="test")
    assert tested["classifier_id"].to_list() == [first, second]
    assert tested["auc"].min() > 0.75
    links = finished.table(tables.CAUSAL_LINKS)
    assert links.select("classifier_id", "corpus", "labelled_causal").unique().rows() == [(first, "raw", None)]
    probability = {
        (cause, effect): value
        for cause, effect, value in links.filter(tweet_id="raw-0001").select("cause", "effect", "probability").rows()
    }
    assert probability["rain", "flooding"] > probability["flooding", "rain"]


def test_raw_tweets_get_the_readers_events_and_are_measured_so(finished):
    events = finished.table(tweets.EVENTS)
    assert set(events.select("corpus", "found_by").rows()) == {("labelled", "label"), ("raw", "reader")}
    scores = finished.table(tables.RAW_TEXT_SCORES)
    assert len(scores) == 2
    assert scores.filter(finding="triggers")["f1"].min() > 0.6
    [links] = finished.table(tables.CLASSIFIER_SCORES).filter(split="test")["links"].unique()
    assert scores.filter(finding="links")["labelled"].to_list() == [links]


def test_a_position_comes_from_the_tweet_or_else_from_a_town_that_it_names(plan, saved):
    rows = [
        {"id": "1", "text": "Flooding in Rockport, TX", "time": "2020-01-01 10:00", "lat": 29.76, "lon": -95.36},
        {"id": "2", "text": "Flooding in Rockport, TX since yesterday", "time": "2020-01-01 18:00"},
        {"id": "3", "text": "Flooding somewhere", "time": "2020-01-01 12:00"},
    ]
    steps = plan({"placed": {"path": saved(rows)}})
    steps.run("places")
    positions = steps.table(places.TWEET_POSITIONS).filter(corpus="placed")
    assert positions.select("position_source", "place").rows() == [
        ("gps", "Houston, TX, US"),
        ("mention", "Rockport, TX, US"),
    ]
    times = steps.table(tweets.TIME_MENTIONS).filter(corpus="placed")
    assert times.select("mention", pl.col("moment").dt.day()).rows() == [("yesterday", 31)]


def test_split_by_corpus_trains_on_every_tweet_but_the_validation_ones(finished, plan, records, saved):
    corpora = {"early": saved(records[:250], "early"), "late": saved(records[250:], "late")}
    steps = plan(corpora, classifier={"model": "word_prior", "train": "early", "test": "late", "split": "corpus"})
    steps.run()
    splits = steps.table(tables.TWEET_SPLITS).select("corpus", "split").unique()
    assert set(splits.rows()) == {("early", "train"), ("early", "validation"), ("late", "test")}


def test_story_lines_are_cross_validated_by_topic(plan, shared_data):
    archive = shared_data / "causality" / "eventstoryline-v0.9.tar.gz"
    steps = plan({"news": archive}, classifier={"model": "word_prior", "train": "news", "split": "topic", "folds": 2})
    steps.run("testing")
    splits = steps.table(tables.TWEET_SPLITS)
    tested, validated = splits.filter(split="test"), splits.filter(split="validation")
    assert len(tested) == tested["tweet_id"].n_unique() > 1000
    assert {tweet_id[:2] for tweet_id in validated["tweet_id"]} == {"37", "41"}
    assert steps.table(tables.CLASSIFIERS)["fold"].to_list() == [1, 2]


def test_labels_reach_neither_features_nor_edges(finished, plan, records, saved):
    def scored(name, records):
        steps = plan({name: saved(records, name)}, score=name)
        steps.run()
        return steps.table(tables.CAUSAL_LINKS).drop("corpus")

    before = scored("before", records[:30])
    assert before["labelled_causal"].sum() == sum(len(r["causal_relation"]["pairs"]) for r in records[:30])
    for record in records:
        record["events"].reverse()
        record["mask"] = ["O"] * len(record["mask"])
        record["causal_relation"] = {"relation": False, "pairs": []}
    after = scored("after", records[:30][::-1])
    assert not after["labelled_causal"].any()
    assert_frame_equal(before.drop("labelled_causal"), after.drop("labelled_causal"), check_exact=True)


@pytest.mark.parametrize("text", ["Lovely morning", "Rain again"])
def test_a_corpus_with_no_pairs_gives_an_empty_table(finished, plan, saved, text):
    steps = plan({"quiet": saved([{"id": "1", "text": text, "created_at": "2020-01-01 10:00"}])}, score="quiet")
    steps.run()
    links = steps.table(tables.CAUSAL_LINKS)
    assert (len(links), links.schema) == (0, tables.CAUSAL_LINKS.schema())


@pytest.mark.parametrize("is_saved", [False, True])
def test_test_tweets_that_repeat_training_tweets_are_left_out_and_counted(finished, plan, records, saved, is_saved):
    splits = dict(finished.table(tables.TWEET_SPLITS).select("tweet_id", "split").rows())
    new = [record for record in records if splits[record["tweet_id"]] == "test"]
    known = [record for record in records if splits[record["tweet_id"]] != "test"][:40]
    copies = [
        record | {"tweet_id": f"copy-{i}", "tweet_text": f"{record['tweet_text']} @ann"}
        for i, record in enumerate(known)
    ]
    section = {"saved": str(finished.of("training")[0].folder), "test": "other"} if is_saved else None
    steps = plan({"other": saved([*new, *copies])}, classifier=section, test="other").run("testing", "intervals")
    scores = steps.table(tables.CLASSIFIER_SCORES).filter(corpus="other")
    pairs = sum(len(record["events"]) * (len(record["events"]) - 1) for record in new)
    assert scores.select("split", "pairs", "repeats_left_out").rows() == [("test", pairs, 40)]
    assert len(steps.table(tables.TWEET_SPLITS).filter(corpus="other")) == len(new)

    with pytest.raises(InputError, match="every labelled tweet of corpus other repeats a training tweet"):
        plan({"other": saved(copies)}, classifier=section, test="other").run("splits")


def test_a_text_in_two_training_corpora_is_in_one_split(finished, plan, records, saved):
    copies = [record | {"tweet_id": f"copy-{record['tweet_id']}"} for record in records[:40]]
    steps = plan({"copies": saved(copies)}, train=["labelled", "copies"], max_epochs=1)
    steps.run()
    splits = steps.table(tables.TWEET_SPLITS).with_columns(pl.col("tweet_id").str.strip_prefix("copy-"))
    assert (len(splits), splits.n_unique(["tweet_id", "split"])) == (len(records) + 40, len(records))


@pytest.mark.parametrize("use", ["train", "test"])
def test_an_unlabelled_corpus_can_neither_train_nor_test(plan, use):
    with pytest.raises(InputError, match=f"classifiers.cast.{use}: corpus raw has no labelled tweets"):
        plan(**{use: "raw"}).run("splits")


def test_too_few_labels_are_refused_before_any_model_loads(plan, records, saved):
    with pytest.raises(InputError, match="training needs at least 20"):
        plan({"few": saved(records[:10])}, train="few").run("splits")


def test_a_split_with_one_class_is_refused(finished, plan, records, saved):
    held = set(finished.table(tables.TWEET_SPLITS).filter(split="validation")["tweet_id"])
    for record in records:
        if record["tweet_id"] in held:
            record["causal_relation"] = {"relation": False, "pairs": []}
    with pytest.raises(InputError, match="the validation split holds 0 causal links"):
        plan({"lopsided": saved(records)}, train="lopsided").run("splits")


def test_a_folder_that_holds_no_encoder_is_refused(finished, plan, tmp_path):
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match=r"encoder .* cannot be used"):
        plan(encoder=str(tmp_path)).run()
