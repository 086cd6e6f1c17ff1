import json
import pickle
import random
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from knockon.adapters.lake.frames import read
from knockon.adapters.lake.lake import Lake
from knockon.adapters.progress import listening
from knockon.adapters.warehouse.statements import sql_files
from knockon.data_contracts.tables.cascades import CASCADE_SUMMARY
from knockon.tasks.posts.cascades.across import MAX_CAUSES
from knockon.tasks.posts.periods import ALWAYS
from tests.fakes.audits import failed_checks
from tests.fakes.scored import START, TOWNS, Tweet, database_of, frames_of, parts_of, scored_from

LONG = "[Flooding] has [closed] every road between the old mill and the high school this morning in Katy"
STORY = [
    Tweet(LONG, 1),
    Tweet(f"RT @ann: {LONG} https://t.co/x", 8, "Dallas"),
    Tweet(f"RT @ann: {LONG.removesuffix(' morning in Katy')}…", 9),
    Tweet("Our shop is [shut], thanks #[HoustonFlood]", 2, "Katy", {(1, 0): 0.7}),
    Tweet("The [floods] could cause [closures] in Katy", 0.5),
    Tweet("Lovely sunrise", 3),
    Tweet("Houston airport [flooded] and [closed]", 7, "Dallas"),
    Tweet("Bridge [underwater], now [closed]", None),
    Tweet("[Flooding] has left the park [flooded]", 4),
]
# Teaches that rain causes flooding, far from the tweets that the tests link.
LESSONS = [
    Tweet(f"[Rain] {words} [flooded]", -100, "Dallas")
    for words in ("and the yard is", "all night so our street", "again, garage", "since noon; lot", "means we got")
]


@pytest.fixture
def lake(tmp_path):
    return Lake(tmp_path / "lake [1]")


def counted(lake, tweets, table="cascades", window_hours=6):
    scored = scored_from(lake, tweets if isinstance(tweets, dict) else frames_of(tweets))
    cascades = scored.cascades(50, window_hours)
    steps = {"cascades": cascades, "event_types": scored.event_types.values()}.get(table, [scored.strongest(cascades)])
    return rows_of(steps, table)


def linked(lake, tweets):
    return rows_of(scored_from(lake, frames_of([*tweets, *LESSONS])).cross_tweet_links(6, 50), "cross_tweet_links")


def rows_of(steps, table):
    parts_of(steps)
    return pl.concat(read(step.folder, table) for step in steps)


@pytest.fixture(params=[1, 1000], ids=["day by day", "as one period"])
def periods(request, monkeypatch):
    monkeypatch.setattr("knockon.tasks.posts.periods.PERIOD_POSTS", request.param)


def hours(count):
    return START + timedelta(hours=count)


def test_links_are_counted_by_type_window_and_place(lake):
    cascades = counted(lake, STORY)
    assert cascades.select("cause", "effect", "sample_every").unique().rows() == [("flooding", "closure", 50)]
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
    assert set(events["event_type"]) == {"flooding", "closure"}
    assert set(events.filter(counted_tweet_id="1")["tweet_id"]) == {"1", "2", "3"}
    assert events.filter("is_forecast")["event_id"].to_list() == ["5-2"]


def test_a_template_counts_once_for_each_place(lake):
    template = "[Flooding] has [closed] the main road until further notice, please find another way round {}"
    cascades = counted(lake, [Tweet(template.format(town)) for town in ("Katy", "Baytown", "Katy")])
    assert cascades.select("place", "tweets", "postings").rows() == [("Baytown", 1, 1), ("Katy", 1, 2)]


def test_a_tweet_that_states_a_link_twice_counts_once(lake):
    tweet = Tweet("[Rain] [flooded] us and will [flood] you", links={(0, 1): 0.6, (0, 2): 0.9})
    assert counted(lake, [tweet]).select("tweets", "forecasts", "mean_probability").rows() == [(1, 0, 0.6)]


def test_the_strongest_are_reports_with_clean_examples(lake):
    extra = [Tweet("RT @bo: [Wind] [toppled] our fence\nhttps://t.co/y"), Tweet("If the dam [fails], we [flood]")]
    strongest = counted(lake, [*STORY, *extra], "strongest_cascades")
    assert strongest.select("cause", "effect", "tweets").rows() == [("flooding", "closure", 4), ("wind", "falling", 1)]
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
    words = ["[rain]", "[flooded]", "[closed]", "[wind]", "could"]
    texts = [f"{' '.join(draw.sample(words, 3))} {draw.random()} {draw.choice([*TOWNS, ''])}" for _ in range(60)]
    tweets = [Tweet(draw.choice(texts), draw.choice([None, *range(120)])) for _ in range(150)]
    found = []
    for posts in (1, 1000):
        monkeypatch.setattr("knockon.tasks.posts.periods.PERIOD_POSTS", posts)
        lake = Lake(tmp_path / str(posts))
        found.append([counted(lake, tweets, table, window_hours) for table in ("cascades", "strongest_cascades")])
    for by_day, whole in zip(*found, strict=True):
        assert_frame_equal(by_day.sort(by_day.columns[:4]), whole.sort(whole.columns[:4]))


def test_a_storm_keeps_one_name_from_day_to_day(lake, periods):
    tweets = [Tweet(f"[Hurricane] Harvey [flooded] {word}", 1) for word in ("us", "them", "it")]
    tweets += [Tweet("Tropical [Storm] Harvey [closed] school", 30), Tweet("[Harvey] [killed] two", 60)]
    assert counted(lake, tweets)["cause"].to_list() == ["Hurricane Harvey"] * 3


def test_a_survey_that_ends_while_the_plan_is_drawn_does_not_break_it(lake, periods):
    scored = scored_from(lake, frames_of([Tweet(LONG, 1), Tweet(LONG, 30)]))
    unsurveyed = {ALWAYS: next(iter(scored.corpus.places.values()))}
    mixed = replace(scored, corpus=replace(scored.corpus, places=unsurveyed))
    assert mixed.event_types.keys() == scored.event_types.keys()


def test_windows_count_from_1970_whatever_their_length(lake):
    (start,) = counted(lake, STORY[:1], window_hours=7.5)["window_start"]
    assert (start - START.replace(1970, 1, 1)) % timedelta(hours=7.5) == timedelta(0)
    assert start <= hours(1) < start + timedelta(hours=7.5)


@pytest.mark.parametrize("tweets", [[], [Tweet("Hello")], [Tweet("[Rain]", None)], [Tweet("[Rain], [fire]", links={})]])
def test_a_corpus_with_no_links_gives_empty_tables(lake, tweets):
    scored = scored_from(lake, frames_of(tweets))
    database = database_of([*scored.cascades(1, 6), *scored.cross_tweet_links(6, 50)])
    assert database.sql("FROM cascades").fetchall() == database.sql("FROM cross_tweet_links").fetchall() == []


def test_the_cause_is_the_latest_earlier_report_nearby(lake, periods):
    links = linked(
        lake,
        [
            Tweet("[Raining] hard", 1, "Katy"),
            Tweet("So much [rain] in Katy", 2, "Dallas"),
            Tweet("Endless [downpour] up here", 3, "Dallas"),
            Tweet("We might get [rain]", 3.2, "Houston"),
            Tweet("RT @x: [Raining] hard", 3.5, "Houston"),
            Tweet("Kitchen [flooded]", 4, "Houston"),
            Tweet("Here comes the [rain]", 4, "Houston"),
            Tweet("Cellar is [underwater]", 10.1, "Houston"),
        ],
    )
    link = links.filter(pl.col("effect") == "flooding").to_dicts()
    assert [(row["cause_event_id"], row["effect_event_id"], row["hours_apart"]) for row in link] == [("2-1", "6-1", 2)]
    assert link[0]["distance_km"] == pytest.approx(44.5, abs=0.2)
    # Five tweets at 0.9, and five more at the corpus's mean of 0.5.
    assert link[0]["probability"] == pytest.approx(0.7)
    assert (link[0]["support"], link[0]["is_causal"], link[0]["validated"]) == (5, True, False)


def test_an_event_gets_only_its_likeliest_causes(lake):
    causes = ["surge", "tsunami", "breach", "melt", "overflow"]
    taught = [Tweet(f"[{c}] [flooded]", None, links={(0, 1): 0.99 - i / 20}) for i, c in enumerate(causes)]
    seen = [Tweet(f"Saw the [{cause}]", 1, "Katy") for cause in causes]
    links = linked(lake, [Tweet("Porch [flooded]", 2, "Katy"), *taught, *seen])
    assert links["cause"].to_list() == ["storm surge", "tsunami", "breach", "melting"][:MAX_CAUSES]


def test_a_corpus_with_no_positions_says_why_it_has_no_links(lake):
    [step], heard = scored_from(lake, frames_of([Tweet("[Rain] [flooded] us")])).cross_tweet_links(6, 50), []
    with listening(heard.append):
        step.run()
    assert "both a time and a position" in heard[0]


def test_the_view_the_summary_and_the_checks(lake):
    scored = scored_from(lake, frames_of([*STORY, Tweet("[Flooded] yard", 5, "Katy"), Tweet("[Shut]", 6, "Katy")]))
    steps = [*scored.cascades(50, 6), *scored.event_types.values(), *scored.cross_tweet_links(6, 50)]
    assert failed_checks(lake.root, parts_of(steps[:1])) == []

    database = database_of(steps)
    summary = database.sql("SELECT * EXCLUDE (experiment, run_id) FROM cascade_summary").pl()
    assert summary.schema == CASCADE_SUMMARY.schema()
    shown = summary.select("tweets", "forecasts", "first_seen", "peak_window", "last_window", "top_places")
    assert shown.rows() == [(4, 1, hours(1), START, hours(6), ["Katy", "Houston"])]
    assert database.execute(sql_files("summary")["4_top_cascades"], ["trial"]).fetchall() == [
        ("cast", "harvey", "1 of 1", "flooding", "closure", 4, 1, "2017-08-26 01:00", "Katy")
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
    }.items():
        assert not database.sql(checks[check]).fetchall()
        assert database.execute(harm).sql(checks[check]).fetchall()


def test_steps_pickle_and_follow_their_settings(lake):
    scored = scored_from(lake, frames_of(STORY))
    steps = [scored.cascades(*given)[0] for given in [(1, 6), (2, 6), (1, 3)]]
    steps += [scored.cross_tweet_links(*given)[0] for given in [(6, 50), (3, 50), (6, 10)]]
    assert len({step.key for step in steps}) == 6
    assert scored.cascades(1, 6.0)[0].key == steps[0].key
    assert len(rows_of(pickle.loads(pickle.dumps(steps[:1])), "cascades")) == 3


def test_the_labelled_harvey_links_make_readable_cascades(lake, shared_data):
    tweets = []
    for line in (shared_data / "tweets/labelled/harvey-model-labelled.jsonl").read_text("utf-8").splitlines():
        record = json.loads(line)
        events = sorted(record["events"], key=lambda event: event["span"])
        text = record["tweet_text"].replace("[", "(").replace("]", ")")
        for start, end in reversed([event["span"] for event in events]):
            text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
        place = {event["id"]: i for i, event in enumerate(events)}
        links = {(place[p["CAUSE"]], place[p["EFFECT"]]): 1.0 for p in record["causal_relation"]["pairs"]}
        tweets.append(Tweet(text, links=links))
    top = counted(lake, tweets, "strongest_cascades").head(10)
    assert {("Hurricane Harvey", effect) for effect in ("flooding", "damage", "rain")} <= set(top[:, :2].rows())
    assert top["examples"].list.len().to_list() == [5] * 10
