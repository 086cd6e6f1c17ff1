import pickle
import random
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from knockon.adapters.lake.frames import read
from knockon.adapters.lake.lake import Lake
from knockon.adapters.warehouse.statements import sql_files
from knockon.data_contracts.tables.cascades import CASCADE_SUMMARY
from knockon.tasks.posts.periods import ALWAYS
from tests.fakes.audits import failed_checks
from tests.fakes.scored import START, TOWNS, Tweet, database_of, frames_of, parts_of, published, scored_from

LONG = "[Flooding] has [closed] every road between the old mill and the high school this morning in Katy"
STORY = [
    Tweet(LONG, 1),
    Tweet(f"RT @ann: {LONG} https://t.co/x", 8, "Dallas"),
    Tweet(f"RT @ann: {LONG.removesuffix(' morning in Katy')}…", 9),
    Tweet("Our shop is [shut], thanks #[HoustonFlood]", 2, "Katy", {(1, 0): 0.7}),
    Tweet("The [floods] could cause [closures?] in Katy", 0.5),
    Tweet("Lovely sunrise", 3),
    Tweet("Houston airport [flooded] and [closed]", 7, "Dallas"),
    Tweet("Bridge [underwater], now [closed]", None),
    Tweet("[Flooding] has left the park [flooded]", 4),
]
CHAINED = {(0, 1): 0.9, (1, 2): 0.9}
# Teaches that floods cause outages, far from the tweets that the tests link.
LESSONS = [
    Tweet(f"[Flooding] {words} [outage]", -100, "Dallas")
    for words in ("and the yard is", "all night so our street", "again, garage", "since noon; lot", "means we got")
]


def counted(lake, tweets, table="cascades", window_hours=6):
    frames = tweets if isinstance(tweets, dict) else frames_of(tweets)
    scored = scored_from(lake, frames, sample_every=50, cascade_hours=window_hours)
    if table != "strongest_cascades":
        return published(scored, table)
    parts_of([scored.strongest])
    return read(scored.strongest.folder, table)


def hours(count):
    return START + timedelta(hours=count)


def test_links_are_counted_by_type_window_and_place(lake):
    cascades = counted(lake, STORY)
    assert cascades.select("cause", "effect", "sample_every").unique().rows() == [("flood", "road_closure", 50)]
    columns = ("window_start", "place", "tweets", "forecasts", "postings", "tweets_in_window", "first_seen")
    assert cascades.select(columns).rows() == [
        (START, "Katy", 2, 1, 4, 5, hours(1)),
        (hours(6), "Houston", 1, 0, 1, 1, hours(7)),
        (None, None, 1, 0, 1, 1, None),
    ]
    katy = cascades.row(0, named=True)
    assert katy["example_tweet_ids"] == ["1", "4"]
    assert katy["forecast_examples"] == ["The floods could cause closures in Katy"]
    assert katy["first_forecast"] == hours(0.5)
    assert cascades.select("latitude", "longitude").rows() == [TOWNS["Katy"], TOWNS["Houston"], (None, None)]


def test_every_event_has_a_type_and_the_posting_that_counts_for_it(lake):
    events = counted(lake, STORY, "event_types")
    assert len(events) == len(frames_of(STORY)["events"])
    assert set(events["event_type"]) == {"flood", "road_closure"}
    assert set(events.filter(counted_tweet_id="1")["tweet_id"]) == {"1", "2", "3"}
    assert events.filter("is_forecast")["event_id"].to_list() == ["5-2"]


def test_a_template_counts_once_for_each_place(lake):
    template = "[Flooding] has [closed] the main road until further notice, please find another way round {}"
    cascades = counted(lake, [Tweet(template.format(town)) for town in ("Katy", "Baytown", "Katy")])
    assert cascades.select("place", "tweets", "postings").rows() == [("Baytown", 1, 1), ("Katy", 1, 2)]


def test_a_tweet_that_states_a_link_twice_counts_once(lake):
    tweet = Tweet("[Rain] [flooded] us and will [flood?] you", links={(0, 1): 0.6, (0, 2): 0.9})
    assert counted(lake, [tweet]).select("tweets", "forecasts", "mean_probability").rows() == [(1, 0, 0.6)]


def test_the_strongest_are_reports_with_clean_examples(lake):
    extra = [Tweet("RT @bo: [Wind] [toppled] our fence\nhttps://t.co/y"), Tweet("If the dam [fails?], we [flood]")]
    strongest = counted(lake, [*STORY, *extra], "strongest_cascades")
    assert strongest.select("cause", "effect", "tweets").rows() == [("flood", "road_closure", 4), ("wind", "debris", 1)]
    assert strongest["examples"][1].to_list() == ["Wind toppled our fence"]


def test_the_order_of_rows_changes_nothing(lake):
    frames = frames_of(STORY)
    backwards = {name: frame.reverse() for name, frame in frames.items()}
    for table in ("cascades", "strongest_cascades"):
        assert_frame_equal(counted(lake, frames, table), counted(lake, backwards, table))


def test_a_text_counts_once_over_the_days_with_the_postings_of_its_first_day(lake, periods):
    cut = f"RT @bo: {LONG.removesuffix(' morning in Katy')}…"
    reworded = f"Update: {LONG}"
    elsewhere = LONG.replace("Katy", "Baytown")
    tweets = [Tweet(LONG, 20), Tweet(cut, 30), Tweet(LONG, 50), Tweet(reworded, 51), Tweet(elsewhere, 52)]
    tweets += [Tweet(reworded, 300)]
    cascades = counted(lake, tweets).select("window_start", "place", "tweets", "postings", "tweets_in_window")
    assert cascades.rows() == [(hours(18), "Katy", 1, 2, 1), (hours(48), "Baytown", 1, 1, 1)]
    assert counted(lake, tweets, "event_types")["counted_tweet_id"].to_list()[::2] == ["1", "1", "1", "1", "5", "1"]


@pytest.mark.parametrize("window_hours", [6, 7.5, 24, 100])
def test_periods_change_no_count_whatever_the_windows(tmp_path, monkeypatch, window_hours):
    draw = random.Random(0)
    words = ["[rain]", "[flooded]", "[closed]", "[wind]", "[flood?]"]
    texts = [f"{' '.join(draw.sample(words, 3))} {draw.random()} {draw.choice([*TOWNS, ''])}" for _ in range(60)]
    tweets = [Tweet(draw.choice(texts), draw.choice([None, *range(120)])) for _ in range(150)]
    found = []
    for posts in (1, 1000):
        monkeypatch.setattr("knockon.tasks.posts.periods.PERIOD_POSTS", posts)
        lake = Lake(tmp_path / str(posts))
        found.append([counted(lake, tweets, table, window_hours) for table in ("cascades", "strongest_cascades")])
    for by_day, whole in zip(*found, strict=True):
        # What is implied is learned from the days so far.
        by_day, whole = (rows.filter(pl.sum_horizontal("^(tweets|forecasts)$") > 0) for rows in (by_day, whole))
        by_day, whole = (
            rows.drop("implied", "across", strict=False).sort(rows.columns[:5]) for rows in (by_day, whole)
        )
        assert_frame_equal(by_day, whole)


def test_named_storms_stay_apart_and_a_bare_one_is_the_main_one(lake, periods):
    tweets = [Tweet(f"[{name}] [flooded] {i}", 1) for i, name in enumerate(["Harvey"] * 4 + ["Harvy", "Harveys"])]
    tweets += [
        Tweet("The [hurricane] [flooded] us", 30),
        Tweet("[Irma] [flooded] it, which [killed] two", 60, links=CHAINED),
    ]
    totals = counted(lake, tweets).group_by("cause", "cause_name", "effect").agg(pl.col("tweets").sum())
    assert set(totals.rows()) == {("cyclone", "Harvey", "flood", 7), ("cyclone", "Irma", "flood", 1)}


@pytest.mark.parametrize(
    "tweet",
    [
        Tweet("[Harvey] [hit] us"),
        Tweet("[Hurricane] [Harvey]"),
        Tweet("[Harvey] is a big [storm]"),
        Tweet("[Rain] but no [flooding!]"),
        Tweet("[Rain] and a [flood~] of sorts"),
        Tweet("[Rain] [flooded] Mumbai"),
        Tweet("[Rain] [flooded] us", is_right=False),
    ],
    ids=lambda tweet: tweet.marked,
)
def test_what_makes_no_cascade(lake, tweet):
    assert counted(lake, [tweet]).is_empty()


def test_a_labelled_link_counts_whatever_the_classifier_says(lake):
    tweet = Tweet("[Rain] [flooded] us", links={(0, 1): 0.2}, is_right=True)
    assert counted(lake, [tweet]).select("cause", "tweets", "mean_probability").rows() == [("rain", 1, 0.2)]


def test_a_struck_link_does_not_come_back_as_implied(lake):
    cascades = counted(lake, [*LESSONS, Tweet("[Flooding] and an [outage]", is_right=False)])
    assert cascades.select("tweets", "implied", "across").sum().rows() == [(5, 0, 0)]


def test_a_survey_that_ends_while_the_plan_is_drawn_does_not_break_it(lake, periods):
    impacts = scored_from(lake, frames_of([Tweet(LONG, 1), Tweet(LONG, 30)])).impacts
    unsurveyed = {ALWAYS: next(iter(impacts.corpus.places.values()))}
    mixed = replace(impacts, corpus=replace(impacts.corpus, places=unsurveyed))
    assert mixed.event_types.keys() == impacts.event_types.keys()


def test_windows_count_from_1970_whatever_their_length(lake):
    (start,) = counted(lake, STORY[:1], window_hours=7.5)["window_start"]
    assert (start - START.replace(1970, 1, 1)) % timedelta(hours=7.5) == timedelta(0)
    assert start <= hours(1) < start + timedelta(hours=7.5)


@pytest.mark.parametrize("tweets", [[], [Tweet("Hello")], [Tweet("[Rain]", None)], [Tweet("[Rain], [fire]", links={})]])
def test_a_corpus_with_no_links_gives_empty_tables(lake, tweets):
    scored = scored_from(lake, frames_of(tweets))
    database = database_of([*scored.impacts.steps, *scored.steps])
    for table in ("cascades", "cross_tweet_links", "cascade_chains", "cascade_chain_steps", "impact_figures"):
        assert database.sql(f"FROM {table}").fetchall() == []


def test_a_cause_across_posts_is_the_latest_earlier_report_nearby(lake, periods):
    tweets = [
        Tweet("[Flooding] badly", 1, "Katy"),
        Tweet("So much [flooding] in Katy", 2, "Dallas"),
        Tweet("All [underwater] up here", 3, "Dallas"),
        Tweet("We might get a [flood?]", 3.2, "Houston"),
        Tweet("RT @x: [Flooding] badly", 3.5, "Houston"),
        Tweet("Big [outage] here", 4, "Houston"),
        Tweet("Here comes the [flood]", 4, "Houston"),
        Tweet("Another [outage], so late", 10.1, "Houston"),
    ]
    [link] = counted(lake, [*tweets, *LESSONS], "cross_tweet_links").to_dicts()
    assert (link["cause_event_id"], link["effect_event_id"], link["hours_apart"]) == ("2-1", "6-1", 2)
    assert link["distance_km"] == pytest.approx(44.5, abs=0.2)
    assert (link["support"], link["probability"], link["is_causal"]) == (5, pytest.approx(5 / 6), True)


def test_stated_implied_and_across_are_counted_apart(lake, periods):
    winds = [Tweet(f"[Wind] {words} [outage]", -90, "Dallas") for words in ("and then an", "brought us the")]
    tweets = [Tweet("[Flooding] badly", 1, "Katy"), Tweet("An [outage] again", 2, "Katy"), Tweet("[Outage] here", 3)]
    cascades = counted(lake, [*tweets, *winds, *LESSONS]).group_by("cause", "effect")
    totals = cascades.agg(pl.col("tweets", "implied", "across").sum()).sort("cause")
    assert totals.rows() == [("flood", "power_outage", 5, 2, 1), ("wind", "power_outage", 2, 0, 0)]


def test_chains_agree_in_place_and_in_order_of_time(lake, periods):
    tweets = [
        Tweet("[Rain] [flooded] Katy", 1),
        Tweet("The [flood] gave Katy an [outage]", 30),
        Tweet("An [outage] has left the taps of Katy [dry]", 40),
        Tweet("[Flooding] has [closed] the roads of Katy", 0),
        Tweet("The [flood] has [killed] two in Dallas", 31),
        Tweet("Much later, a [flood] [toppled] trees in Katy", 200),
        Tweet("[Wind] [toppled] a tree and [closed] the lane", None, links=CHAINED),
        Tweet("A tree [toppled] and [killed] a man", None),
    ]
    chains = counted(lake, tweets, "cascade_chains")
    assert set(chains.select("path", "place", "stated_whole").rows()) == {
        ("rain → flood → power_outage", "Katy", 0),
        ("flood → power_outage → water_outage", "Katy", 0),
        ("rain → flood → power_outage → water_outage", "Katy", 0),
        ("wind → debris → road_closure", None, 1),
    }
    steps = counted(lake, tweets, "cascade_chain_steps").filter(path="rain → flood → power_outage → water_outage")
    assert steps.select("step", "tweet_ids").rows() == [(1, ["1"]), (2, ["2"]), (3, ["3"])]


def test_the_view_the_summary_and_the_checks(lake):
    tweets = [*STORY, Tweet("[Flooded] yard", 5, "Katy"), Tweet("[Shut]", 6, "Katy")]
    scored = scored_from(lake, frames_of(tweets), sample_every=50)
    steps = [*scored.impacts.steps, *scored.steps]
    parts = [part for part in parts_of([*scored.impacts.steps, *scored.cascades]) if part.table != "cross_tweet_links"]
    assert failed_checks(lake.root, parts) == []

    database = database_of(steps)
    summary = database.sql("SELECT * EXCLUDE (experiment, run_id) FROM cascade_summary").pl()
    assert summary.schema == CASCADE_SUMMARY.schema()
    shown = summary.select("tweets", "forecasts", "first_seen", "peak_window", "last_window", "top_places")
    assert shown.rows() == [(4, 1, hours(1), START, hours(6), ["Katy", "Houston"])]
    assert database.execute(sql_files("summary")["4_top_cascades"], ["trial"]).fetchall() == [
        ("cast", "harvey", "flood", "road_closure", 4, 1, "2017-08-26 01:00", "Katy")
    ]

    for table in ("tweets", "events"):
        given = read(next(iter(scored.links.values())).folder, table).with_columns(corpus=pl.lit("harvey"))
        database.register("given", given).execute(
            f"INSERT INTO store.{table} BY NAME SELECT 0 AS bundle_id, * FROM given"
        )
    checks = sql_files("checks")
    for check, harm in {
        "cascades__join_two_types_and_fit_their_window": "UPDATE store.cascades SET tweets_in_window = 1",
        "cross_tweet_links__lead_from_an_earlier_tweet": "UPDATE store.tweets SET posted_at = '2017-08-26'",
        "impacts__add_up_to_their_posts": "UPDATE store.impacts SET tweets = tweets + 1",
    }.items():
        assert not database.sql(checks[check]).fetchall()
        assert database.execute(harm).sql(checks[check]).fetchall()


def test_steps_pickle_and_follow_their_settings(lake):
    changes = [{}, {"sample_every": 2}, {"cascade_hours": 3}, {"radius_km": 10}, {"cascade_hours": 6.0}]
    steps = [scored_from(lake, frames_of(STORY), **change).cascades[0] for change in changes]
    assert len({step.key for step in steps}) == 4
    assert pickle.loads(pickle.dumps(steps[0])).key == steps[-1].key
