import random
from datetime import timedelta

import pytest

from knockon.adapters.warehouse.statements import sql_files
from knockon.data_contracts.tables.impacts import VIEWS
from tests.fakes.scored import START, Tweet, database_of, frames_of, published, scored_from

STORY = [
    Tweet("An [outage|245 customers] in Katy", 1, author="ann"),
    Tweet("RT @ann: An [outage|245 customers] in Katy", 2, author="bo"),
    Tweet("Katy still has its [outage|245 customers], they say", 3, author="ann"),
    Tweet("The [outage|nearly 1,200 customers] is spreading", 4, author="cy"),
    Tweet("Fewer now: [outage|90 customers]", 30, author="cy"),
    Tweet("Expect an [outage?|a million homes] tonight", 5),
    Tweet("There is no [outage!] at ours", 5),
    Tweet("A media [outage~]", 5),
    Tweet("Huge [outage] in Mumbai", 5),
    Tweet("[Closed|Highway 6] and [shut?|the bridge]", 7),
    Tweet("They have [closed|the highway 6] again", 8),
    Tweet("Not again, [closed|Highway 6], says the county", 9),
    Tweet("We were [hit]", 9),
]


def tables(lake, tweets, *names):
    scored = scored_from(lake, frames_of(tweets))
    return [published(scored, name) for name in names]


def chatter(hours, every, outages=0.0, source_file="posts.csv"):
    """Posts that share no words, a share of which report an outage."""
    draw, count = random.Random(f"{hours}{source_file}"), round((hours[1] - hours[0]) / every)
    return [
        Tweet(
            " ".join(f"w{draw.getrandbits(30)}" for _ in range(3))
            + " [outage]" * (int((i + 1) * outages) > int(i * outages)),
            hours[0] + i * every,
            source_file=source_file,
        )
        for i in range(count)
    ]


def test_reports_count_with_no_cause_and_apart_from_the_expected_denied_and_far(lake, periods):
    summary, impacts = tables(lake, STORY, "impact_summary", "impacts")
    counts = ("event_type", "event_group", "tweets", "expected", "denied", "elsewhere", "authors", "postings")
    assert summary.select(counts).rows() == [
        ("power_outage", "lifeline", 4, 1, 1, 1, 2, 5),
        ("road_closure", "lifeline", 3, 0, 0, 0, None, 3),
    ]
    katy = impacts.filter(place="Katy").select("event_type", "window_start", "tweets", "authors", "tweets_in_window")
    assert katy.rows() == [("power_outage", START, 2, 1, 7)]


def test_figures_are_ranges_and_things_have_one_spelling(lake):
    database = database_of(scored_from(lake, frames_of(STORY)).impacts.steps)
    for view in VIEWS:
        assert database.sql(f"SELECT * EXCLUDE (experiment, run_id) FROM {view.name}").pl().schema == view.schema()
    figures = database.sql("SELECT unit, day, low, high, most_stated, tweets FROM impact_figures ORDER BY day")
    assert figures.fetchall() == [
        ("customers", START, 245, 1200, 245, 3),
        ("customers", START + timedelta(1), 90, 90, 90, 1),
    ]
    assert database.sql("SELECT thing, tweet_ids FROM impact_things").fetchall() == [("Highway 6", ["10", "11", "12"])]
    [outages, _] = database.execute(sql_files("summary")["4_impacts"], ["trial"]).fetchall()
    assert outages[1:6] == ("power_outage", 4, "too few", "by 2017-08-26 01:00", "Katy")


def test_an_age_is_no_toll(lake):
    [posts] = tables(
        lake, [Tweet("Woman, 79, [killed|79] at home"), Tweet("It has [killed|79] so far")], "impact_posts"
    )
    assert posts.select("figure", "unit").rows() == [(None, None), (79, "people")]


def test_a_post_that_compares_storms_gives_no_figure(lake):
    tweets = [Tweet("[Harvey] has [killed|8] so far"), Tweet("First [Harvey], and now [Irma] has [killed|64]")]
    [posts] = tables(lake, tweets, "impact_posts")
    assert posts.filter(event_type="death")["figure"].to_list() == [8, None]


def test_another_storms_effects_are_not_the_main_ones(lake):
    tweets = [Tweet(f"[Harvey] and an [outage] {word}") for word in ("here", "on our street today", "at the mall")]
    [summary] = tables(lake, [*tweets, Tweet("[Irma] brought an [outage]")], "impact_summary")
    assert summary.filter(event_type="power_outage").select("tweets", "elsewhere").rows() == [(3, 1)]


@pytest.mark.parametrize(
    ("before", "after", "trend"),
    [(0.05, 0.25, "growing"), (0.25, 0.05, "fading"), (0.25, 0.25, "steady"), (0.01, 0.02, "too few")],
)
def test_a_trend_is_of_the_share_and_not_of_the_volume(lake, before, after, trend):
    [summary] = tables(lake, chatter((0, 24), 0.15, before) + chatter((24, 48), 0.08, after), "impact_summary")
    assert summary.select("trend", "trend_hours").rows() == [(trend, 24)]


def test_a_new_source_is_named_and_makes_no_trend(lake):
    tweets = chatter((0, 48), 0.1, 0.2) + chatter((30, 48), 0.1, 0.9, "outage-search.csv")
    summary, gaps = tables(lake, tweets, "impact_summary", "collection_gaps")
    assert summary["trend"].to_list() == ["steady"]
    assert gaps.rows() == [("source starts", *[START + timedelta(hours=30)] * 2, "outage-search.csv")]


def test_each_nights_file_is_no_new_source(lake):
    tweets = [tweet for day in range(3) for tweet in chatter((24 * day, 24 * day + 24), 0.5, 0, f"2020-01-0{day}.csv")]
    assert tables(lake, tweets, "collection_gaps")[0].is_empty()


def test_a_hole_is_no_zero_and_what_follows_it_may_have_begun_earlier(lake, periods):
    tweets = [*chatter((0, 24), 0.5), *chatter((72, 130), 0.5), Tweet("An [outage]", 75), Tweet("Now [dry] taps", 120)]
    summary, gaps, windows = tables(lake, tweets, "impact_summary", "collection_gaps", "collection_windows")
    assert gaps.rows() == [("hole", START + timedelta(hours=23.5), START + timedelta(hours=72), None)]
    assert summary["seen_after_gap"].to_list() == [True, False]
    assert windows["postings"].min() > 0 and windows["postings"].sum() == len(tweets)
