"""Each query in sql/checks passes some sound rows, and catches each of some faults in them."""

from datetime import datetime

import duckdb
import pytest

from knockon.adapters.warehouse.statements import sql_files
from knockon.data_contracts.tables.catalog import TABLES
from knockon.tasks.publish.scope import Scope
from tests.fakes.audits import part_of
from tests.fakes.results import rows

NOON, NIGHT = datetime(2020, 1, 1, 12), datetime(2020, 1, 1, 23)
_JUDGED = {"cause": "rain", "effect": "flood"}

SOUND = {
    "pairs": rows("pair_id", ["p1"], ["p2"]),
    "cascade_pairs": rows("rank pair_id problem", (1, "p1", None), (2, "p2", None), (3, "p1", "a repeat")),
    "graph_metrics": rows("graph_id pair_id nodes edges", ("g1", "p1", 3, 2)),
    "pair_failures": rows("graph_id pair_id", ("g2", "p2")),
    "graph_edges": rows("cause effect", ("rain", "flood"), ("flood", "outage"), graph_id="g1"),
    "graph_calls": rows("call_id", ["c1"]),
    "llm_calls": rows("call_id", ["c1"]),
    "link_verdicts": rows("graph_id verdict", ("g1", "supported"), **_JUDGED),
    "evidence_paths": rows("reference_cause reference_effect", ("rainfall", "flood"), **_JUDGED),
    "reference_statements": rows("cause effect", ("rainfall", "flood")),
    "tweets": rows(
        "tweet_id text posted_at labelled", ("1", "Rain floods Ayr", NOON, True), ("2", "Power cut", NIGHT, False)
    ),
    "events": rows(
        "tweet_id event_id trigger span_start span_end",
        ("1", "1-1", "Rain", 0, 4),
        ("1", "1-2", "floods", 5, 11),
        ("2", "2-1", "cut", 6, 9),
    ),
    "place_mentions": rows("tweet_id mention span_start span_end", ("1", "Ayr", 12, 15)),
    "tweet_labels": rows("tweet_id", ["1"]),
    "classifier_requests": rows("tweet_id call_id", ("1", "c1"), ("2", None)),
    "label_requests": rows("tweet_id call_id", ("1", "c1"), ("2", None)),
    "classifiers": rows("threshold", [0.5]),
    "classifier_scores": rows("split", ["test"]),
    "causal_links": rows(
        "cause_event_id effect_event_id probability is_causal",
        ("1-1", "1-2", 0.5, True),
        ("1-2", "1-1", 0.1, False),
        tweet_id="1",
    ),
    "cross_tweet_links": rows(
        "cause_tweet_id cause_event_id effect_tweet_id effect_event_id", ("1", "1-2", "2", "2-1")
    ),
    "cascades": rows("tweets forecasts postings tweets_in_window window_start", (2, 0, 2, 2, NOON), **_JUDGED),
    "impact_posts": rows("event_type status elsewhere", ("flood", "reported", False), ("flood", "denied", False)),
    "impacts": rows("event_type tweets", ("flood", 1)),
    "score_intervals": rows("classifier estimate", ("a", 0.75), ("b", 0.5)),
    "score_differences": rows("classifier versus difference", ("a", "b", 0.25)),
}

# A fault changes a table's first row, drops it (None), or adds rows (a list).
FAULTS = {
    "cascade_pairs__each_pair_has_one_cascade": [("cascade_pairs", None), ("cascade_pairs", [{"pair_id": "p2"}])],
    "cascades__join_two_types_and_fit_their_window": [
        ("cascades", {"effect": "rain"}),
        ("cascades", {"effect": "impact"}),
        ("cascades", {"tweets": 0}),
        ("cascades", {"forecasts": 1}),
        ("cascades", {"postings": 1}),
        ("cascades", {"first_seen": NOON, "window_start": NIGHT}),
    ],
    "causal_links__cover_every_pair": [("causal_links", None), ("events", [{"tweet_id": "2", "event_id": "2-2"}])],
    "causal_links__follow_the_threshold": [("classifiers", {"threshold": 0.6}), ("classifiers", None)],
    "causal_links__join_two_events_of_one_tweet": [
        ("causal_links", {"effect_event_id": "2-1"}),
        ("causal_links", {"effect_event_id": "1-1"}),
        ("events", None),
    ],
    "classifiers__have_test_scores": [("classifier_scores", {"split": "validation"})],
    "cross_tweet_links__lead_from_an_earlier_tweet": [
        ("tweets", {"posted_at": NIGHT}),
        ("cross_tweet_links", {"cause_event_id": "2-1"}),
    ],
    "events__triggers_are_in_their_tweets": [("events", {"span_end": 5}), ("tweets", None)],
    "evidence_paths__follow_the_reference": [("reference_statements", {"effect": "drought"})],
    "classifier_requests__calls_are_stored": [("classifier_requests", {"call_id": "c9"})],
    "graph_calls__calls_are_stored": [("llm_calls", None)],
    "graph_edges__clean_graphs_have_one_source_and_one_sink": [
        ("graph_edges", [{"cause": "wind"}]),
        ("graph_edges", [{"effect": "mud"}]),
    ],
    "graph_metrics__clean_graphs_have_no_cycle": [
        ("graph_metrics", {"has_cycle": True}),
        ("graph_metrics", {"nodes": 2}),
    ],
    "graph_metrics__counts_match_the_edges": [("graph_edges", None), ("graph_edges", [{"graph_id": "g9"}])],
    "graph_metrics__each_pair_has_a_graph_or_a_reason": [
        ("pair_failures", None),
        ("pair_failures", [{"pair_id": "p1"}]),
        ("pairs", None),
    ],
    "impacts__add_up_to_their_posts": [("impacts", {"tweets": 2}), ("impact_posts", {"elsewhere": True})],
    "label_requests__calls_are_stored": [("label_requests", {"call_id": "c9"})],
    "link_verdicts__edges_were_stated": [("graph_edges", {"origin": "anchor"})],
    "link_verdicts__have_evidence": [("evidence_paths", None)],
    "place_mentions__names_are_in_their_tweets": [("place_mentions", {"mention": "Perth"}), ("tweets", None)],
    "score_differences__follow_from_the_scores": [
        ("score_differences", {"difference": -0.25}),
        ("score_intervals", None),
    ],
    "tweet_labels__are_those_of_the_labelled_tweets": [
        ("tweets", {"labelled": False}),
        ("tweets", [{"tweet_id": "3"}]),
    ],
    "tweets__positions_are_whole": [("tweets", {"latitude": 55.0}), ("tweets", {"position_source": "gps"})],
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("checks")


@pytest.fixture(scope="module")
def sound(root):
    """A part for each row."""
    return [part_of(root, table, [row]) for table, given in SOUND.items() for row in given]


def breaches(name, root, parts, audited=()):
    with duckdb.connect() as connection:
        query = Scope(connection, root, parts, audited).narrowed(name.partition("__")[0], sql_files("checks")[name])
        return connection.execute(query).fetchall()


def test_no_check_lacks_a_fault():
    assert {name for name, faults in FAULTS.items() if faults} == set(sql_files("checks"))
    assert {name.partition("__")[0] for name in FAULTS} <= TABLES.keys()


@pytest.mark.parametrize("name", FAULTS)
def test_a_check_catches_its_faults_whether_or_not_the_rest_was_audited_before(name, root, sound):
    assert breaches(name, root, sound) == []
    for table, change in FAULTS[name]:
        first = next(part for part in sound if part.table == table)
        parts = [part for part in sound if part != first or isinstance(change, list)]
        changes = [change] if isinstance(change, dict) else change or []
        parts += [part_of(root, table, [SOUND[table][0] | one]) for one in changes]
        found = breaches(name, root, parts)
        assert found, (table, change)
        assert sorted(breaches(name, root, parts, audited=sound), key=str) == sorted(found, key=str), (table, change)
