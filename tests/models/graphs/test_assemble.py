import re
import subprocess
import sys

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.models.graphs.assemble import assemble
from knockon.models.graphs.graph import Chain, Draft, Edge, Pair, Repair
from tests.models.graphs.definition import assert_meets_the_definition

PAIR = Pair("drought", "famine")


def chain(text, model="m", finished=True):
    events = tuple(text.split("|"))
    return Chain(events, (model,) * (len(events) - 1), (f"{model}1",) * (len(events) - 1), finished)


def graph_of(*chains, method="chains", mode="clean", min_agreement=1, pair=PAIR):
    chains = tuple(chain(c) if isinstance(c, str) else c for c in chains)
    return assemble(pair, [Draft(chains)], method, mode, min_agreement)


def links(graph):
    return {f"{edge.cause}|{edge.effect}" for edge in graph.edges}


def reasons(graph):
    return [repair.reason for repair in graph.repairs]


def test_paper_mode_is_the_plain_union():
    graph = graph_of("Drought |a|a||b", chain("a|a|a", "n"), mode="paper")
    assert links(graph) == {"Drought |a", "a|a", "a|", "|b"}
    assert graph.edges[1] == Edge("a", "a", "model", (0, 1), 3, ("m", "n"), ("m1", "n1"))
    assert graph.repairs == ()


@pytest.mark.parametrize("mode", ["paper", "clean"])
def test_no_links_gives_the_reason(mode):
    assert assemble(PAIR, [Draft(()), Draft((), "refusal")], "chains", mode).failure == "refusal"
    assert graph_of("drought", mode=mode).failure == "no chains"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('drought|"dry soil"|famine<end chain>', "debris"),
        ("drought → dry soil|famine", "debris"),
        ("Here are the chains:\n\ndrought|dry soil|famine\n\nThese chains are simplified.", "debris"),
        ("drought||dry soil|leads to|famine|Note: a guess", "not an event"),
        ("The Drought|dry soil|FAMINE", "spelling"),
        ("droughts|dry soil|famine", "restates the cause"),
        ("drought|dry soil|Famines occur", "restates the effect"),
        ("El Niño|drought|dry soil|famine", "before the cause"),
        ("drought|dry soil|famine|migration", "after the effect"),
        ("drought|heat|drought|dry soil|famine", "returns to the cause"),
        ("drought|dry soil|dry soil|famine", "cycle"),
    ],
)
def test_each_repair_is_made_and_recorded(text, reason):
    graph = graph_of(text)
    assert links(graph) == {"drought|dry soil", "dry soil|famine"}
    assert reason in reasons(graph)
    assert {edge.origin for edge in graph.edges} == {"model"}


@pytest.mark.parametrize("joint", ["famine|drought", "famine\n\n**Chain 2:**\ndrought", "famine|Chain 2:|drought"])
def test_chains_run_together_are_parted(joint):
    graph = graph_of(f"drought|dust|{joint}|thirst|famine")
    assert [c.events[1] for c in graph.chains] == ["dust", "thirst"]
    assert Repair("dropped", "chains run together", "famine -> drought", None) in graph.repairs


def test_a_missing_endpoint_is_anchored_unless_a_model_states_the_link():
    graph = graph_of("dust|thirst", "drought|dust|famine")
    assert [e for e in graph.edges if e.origin == "anchor"] == [Edge("thirst", "famine", "anchor", (), 0, (), ())]
    assert graph.repairs == (Repair("added", "anchor", None, "thirst -> famine"),)


@pytest.mark.parametrize(
    ("faulty", "failure"),
    [
        (chain("drought|dust|thirst", finished=False), "cut off"),
        (chain("drought|dust|a feedback loop that"), "cut off"),
        (chain("famine|dust|drought"), "runs backwards"),
        (chain("famines|dust|droughts"), "runs backwards"),
        (chain("drought|famine"), "no intermediate event"),
    ],
)
def test_why_a_pair_has_no_graph(faulty, failure):
    graph = graph_of(faulty)
    assert (graph.edges, graph.failure) == ((), failure)


def test_an_end_is_never_renamed_or_anchored_to_its_opposite():
    graph = graph_of("drought|dust|decreased rainfall", pair=Pair("drought", "increased rainfall"))
    assert (reasons(graph), graph.failure) == (["opposite endpoint"], "effect not reached")


def test_a_cycle_breaks_at_its_least_supported_edge():
    graph = graph_of("drought|dust|heat|famine", "drought|heat|dust|famine", "drought|sun|heat|dust|famine")
    assert graph.repairs == (Repair("dropped", "cycle", "dust -> heat", None),)


def test_a_looping_model_adds_no_support():
    graph = graph_of(*["drought|dust|famine"] * 5, chain("drought|dust|famine", "n"))
    assert [(edge.chains, edge.models) for edge in graph.edges] == [((0, 1), ("m", "n"))] * 2


def test_agreement_keeps_shared_edges_and_then_the_definition():
    chains = ["drought|dust|heat|famine", "drought|dust|famine", chain("drought|Dust|famine", "n")]
    chains += ["drought|sun|thirst|famine", chain("drought|sun|fire|famine", "n")]
    graph = graph_of(*chains, min_agreement=2)
    assert links(graph) == {"drought|dust", "dust|famine"}
    assert Repair("dropped", "not on a path", "drought -> sun", None) in graph.repairs
    assert links(graph_of(*chains, mode="paper", min_agreement=2)) == {"drought|sun"}
    assert graph_of(*chains, min_agreement=3).failure == "too few members agree"


def test_links_of_an_adjacency_list_are_not_anchored_one_by_one():
    graph = graph_of("droughts|dust", "dust|famine", "dust|coughs", "famine|dust", method="end_to_end")
    assert links(graph) == {"drought|dust", "dust|famine"}
    assert reasons(graph) == ["restates the cause", "after the effect", "not on a path"]


def test_a_list_that_rewords_an_event_stays_joined():
    graph = graph_of("drought|crop damage", "damaged crops|famine", "fewer crops|famine", method="end_to_end")
    assert links(graph) == {"drought|crop damage", "crop damage|famine"}
    assert reasons(graph) == ["restates another event", "not on a path"]


def test_an_adjacency_list_is_anchored_only_at_a_single_finished_end():
    assert "heat|famine" in links(graph_of("drought|dust", "dust|heat", method="end_to_end"))
    assert "dust|famine" in links(graph_of("drought|dust", "drought|famine", method="end_to_end"))
    assert graph_of("drought|dust", "drought|heat", method="end_to_end").failure == "effect not reached"
    assert graph_of(chain("drought|dust", finished=False), method="end_to_end").failure == "cut off"


EVENTS = st.sampled_from(
    ["drought", "Droughts", "famine", "famines", "dust", "Dust", "heat", "sun", "", "Chain 2:", "heat\nsun"]
) | st.text('ab 1.<>-"(:\n', max_size=6)
CHAINS = st.builds(
    lambda events, model, finished: Chain(tuple(events), (model,) * (len(events) - 1), (), finished),
    st.lists(EVENTS, min_size=1, max_size=7),
    st.sampled_from("mn"),
    st.booleans(),
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(CHAINS, max_size=8), st.sampled_from(["chains", "end_to_end", "mcts"]), st.integers(1, 2))
def test_no_chains_make_clean_break_the_definition(chains, method, min_agreement):
    assert_meets_the_definition(graph_of(*chains, method=method, min_agreement=min_agreement))


def test_the_hash_seed_changes_nothing():
    script = """
from knockon.models.graphs.assemble import assemble
from knockon.models.graphs.graph import Chain, Draft, Pair
chains = tuple(Chain(tuple(text), (text[1],) * 4) for text in ["sbcdt", "sdcbt", "cBdeb", "sEbfg"])
print([assemble(Pair("s", "t"), [Draft(chains)], method, "clean") for method in ("chains", "end_to_end")])
"""
    outputs = {subprocess.check_output([sys.executable, "-c", script], env={"PYTHONHASHSEED": s}) for s in "12"}
    assert len(outputs) == 1
    assert b"cycle" in outputs.pop()


DEBRIS = re.compile(
    r"""[<>→↓*\n\t]|\s\s|^[\s"'_,:-]|[\s_,:]$|^\d+[.)]\s"""
    r"|chain \d|causal chain|^(note|here)\b|\b(leads?|leading|contribut\w+) to$",
    re.IGNORECASE,
)


def test_all_recorded_chains_come_out_clean(recorded):
    assert len(recorded) == 18
    answers = [answer for pairs in recorded.values() for answer in pairs.values() if answer[1].chains]
    graphs = [assemble(pair, [draft], "chains", "clean") for pair, draft in answers]
    for graph in graphs:
        assert_meets_the_definition(graph)
        events = set(nx.DiGraph((edge.cause, edge.effect) for edge in graph.edges))
        assert not [event for event in events - {graph.pair.cause, graph.pair.effect} if DEBRIS.search(event)]
    assert sum(graph.failure is None for graph in graphs) >= 0.95 * len(graphs)
    assert {repair.action for graph in graphs for repair in graph.repairs} == {"renamed", "added", "dropped"}
