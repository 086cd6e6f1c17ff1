"""Signed verdicts on a reference small enough to work out on paper. "less X" is matched as the opposite of X."""

from itertools import pairwise, permutations
from math import prod

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.models.graphs import signed_paths
from knockon.models.graphs.graph import Pair
from knockon.models.graphs.key_events import captured, key_events
from knockon.models.graphs.signed_paths import SignedReference, edge_sign
from knockon.models.graphs.validity import Match
from knockon.models.graphs.verdicts import signed_verdicts

ROWS = [
    ("emissions", "warming", "positive", "positive"),
    ("warming", "ice", "positive", "negative"),
    ("ice", "sea level", "positive", "negative"),
    ("prey", "predators", "positive", "positive"),
    ("predators", "prey", "positive", "negative"),
    ("grass", "prey", "positive", "positive"),
    ("prey", "ticks", "positive", "positive"),
    ("dams", "floods", "negative", "negative"),
    ("floods", "damage", "positive", "positive"),
    ("tax", "revenue", "positive", "positive"),
    ("tax", "trade", "positive", "negative"),
    ("trade", "revenue", "positive", "positive"),
    ("coffee", "mood", "positive", "mixed"),
    ("music", "mood", "positive", None),
]
REFERENCE = SignedReference((cause, effect, edge_sign(*signs)) for cause, effect, *signs in ROWS)
MATCHES = {
    f"{prefix}{event}": [Match(event, 1.0, is_opposite=bool(prefix))]
    for event in REFERENCE.events
    for prefix in ("", "less ")
}


def judged(cause, effect, matches=MATCHES, reference=REFERENCE):
    return signed_verdicts([(cause, effect)], matches, reference)[cause, effect]


@pytest.mark.parametrize(
    ("cause", "effect", "outcome"),
    [
        ("emissions", "warming", "supported"),
        ("less emissions", "less warming", "supported"),
        ("emissions", "less warming", "wrong_sign"),
        ("less emissions", "warming", "wrong_sign"),
        ("warming", "ice", "wrong_sign"),
        ("emissions", "less ice", "supported"),
        ("emissions", "sea level", "supported"),  # two negative edges
        ("less emissions", "sea level", "wrong_sign"),
        ("warming", "emissions", "reversed"),
        ("prey", "predators", "feedback"),
        ("predators", "less prey", "feedback"),
        ("predators", "prey", "wrong_sign"),
        ("grass", "ticks", "supported"),  # the negative loop on the way is no second path
        ("dams", "less floods", "negative_polarity"),
        ("dams", "less damage", "negative_polarity"),
        ("damage", "dams", "negative_polarity"),
        ("tax", "revenue", "conflicting"),
        ("coffee", "mood", "conflicting"),
        ("music", "mood", "unknown_sign"),
        ("tax", "warming", "no_path"),
        ("prey", "less prey", "same_event"),
        ("volcanoes", "warming", "unmatched"),
    ],
)
def test_verdicts(cause, effect, outcome):
    judgement = judged(cause, effect)
    assert (judgement.reason or judgement.verdict) == outcome
    assert (judgement.verdict == "not_verifiable") == (judgement.reason is not None)


def test_supported_links_become_reversed():
    verdicts = signed_verdicts(permutations(MATCHES, 2), MATCHES, REFERENCE)
    turned = {link: verdicts[link[::-1]].verdict for link, found in verdicts.items() if found.verdict == "supported"}
    assert len(turned) == 28  # 14 pairs of events with a one-way path of one sign, each said of more and of less
    assert set(turned.values()) == {"reversed"}


def test_a_conflict_shows_both_paths():
    assert [(path.events, path.sign_agrees) for path in judged("tax", "revenue").evidence] == [
        (("tax", "revenue"), True),
        (("tax", "trade", "revenue"), False),
    ]


def test_a_close_match_outweighs_a_loose_one_and_equals_conflict():
    def outcome(score):
        return judged("x", "revenue", {**MATCHES, "x": [Match("trade", 1.0), Match("other", score)]}, reference)

    reference = SignedReference([("trade", "revenue", 1), ("other", "revenue", -1)])
    assert (outcome(0.8).verdict, outcome(0.99).reason) == ("supported", "conflicting")


def test_an_event_that_both_ends_match_goes_to_the_closer():
    matches = {"a": [Match("emissions", 1.0), Match("warming", 0.8)], "b": [Match("warming", 1.0)]}
    assert judged("a", "b", matches).verdict == "supported"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.dictionaries(st.tuples(*[st.sampled_from("abcdef")] * 2), st.sampled_from([1, -1, "conflicting"])))
def test_the_signs_are_those_of_all_simple_paths(signs):
    reference, graph = SignedReference((*edge, sign) for edge, sign in signs.items()), networkx.DiGraph(list(signs))
    found = reference.paths(permutations(graph, 2))
    for ends in permutations(graph, 2):
        paths = ([signs[edge] for edge in pairwise(path)] for path in networkx.all_simple_paths(graph, *ends))
        expected = {"conflicting" if "conflicting" in path else prod(path) for path in paths}
        assert {path.sign for path in found.get(ends, ())} == expected
        assert all(networkx.is_simple_path(graph, list(path.events)) for path in found.get(ends, ()))


def test_a_search_that_runs_out_gives_no_verdict(monkeypatch):
    monkeypatch.setattr(signed_paths, "MAX_SEARCH_STEPS", 1)
    assert judged("grass", "ticks").reason == "conflicting"


def test_key_events():
    pair = Pair("emissions", "sea level")
    keys = key_events(pair, MATCHES, REFERENCE)
    edges = [("Emissions", "less ice"), ("less ice", "sea level"), ("Emissions", "warming")]  # warming is a dead end
    assert captured(keys, pair, edges, MATCHES) == {"ice": "less ice", "warming": None}
    assert key_events(Pair("grass", "prey"), MATCHES, REFERENCE) == []  # predators come after the effect
    assert key_events(Pair("volcanoes", "ice"), MATCHES, REFERENCE) == []
