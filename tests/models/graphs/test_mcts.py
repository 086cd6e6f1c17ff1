import asyncio
import math
import random
from itertools import pairwise

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knockon.data_contracts.experiment.methods import MethodSettings
from knockon.models.graphs.assemble import assemble
from knockon.models.graphs.graph import Pair
from knockon.models.graphs.mcts import Search
from knockon.models.graphs.search_graph import Node, uct
from knockon.models.llm import Reply
from tests.models.graphs.definition import assert_meets_the_definition

PAIR = Pair("drought", "famine")
END = "end of chain: famine"
WORDS = ["dust", "heat", "thirst", "fires", "locusts", "debt", "war", "erosion", "hoarding", END, END]


class Script:
    """A model with a list of answers for each path, and the end marker once a list runs out."""

    def __init__(self, answers):
        self.answers = {path: list(replies) for path, replies in answers.items()}
        self.requests = []

    async def __call__(self, request):
        path = request.messages[-1].content.rsplit("\n", 1)[-1].replace("; this leads to", " >")
        path = path.removesuffix(" >").removeprefix("drought").removeprefix(" > ")
        self.requests.append((path, request))
        answer = self.answers[path].pop(0) if self.answers.get(path) else END
        return answer if isinstance(answer, Reply) else Reply(answer, call_id=str(len(self.requests)))

    def asked(self, path):
        return [request for at, request in self.requests if at == path]


def search(model, pair=PAIR, seed=1, **options):
    models = model if isinstance(model, dict) else {"m": model}
    found = Search(pair, models, MethodSettings(method="mcts", **{"iterations": 1, **options}), seed)
    draft = asyncio.run(found.run())
    nodes = [found.graph.root]
    for node in nodes:
        nodes += [child for child in node.children if child not in nodes]
    return draft, {node.event: (node.visits, node.reward) for node in nodes}


def chains(draft):
    return [" > ".join(chain.events[1:]) for chain in draft.chains]


def by_seed(requests, delays=None):
    async def generate(request):
        requests.append(request)
        for _ in range(delays.randrange(5) if delays else 0):
            await asyncio.sleep(0)
        return Reply(random.Random(request.seed).choice(WORDS))

    return generate


def test_uct():
    parent = Node("p", visits=5)
    assert uct(parent, Node("c", visits=2, reward=1), 2) == pytest.approx(0.5 + 2 * 0.897061)
    assert uct(parent, Node("c"), 2) == math.inf
    assert uct(Node("p"), Node("c", visits=4, reward=1), 2) == 0.25


WORKED = {
    "": ["dust", "heat"],
    "dust": ["coughs", "erosion"],
    "dust > coughs": ["fever"],
    "heat": [END, "thirst", "fires"],
}


@pytest.mark.parametrize(
    ("iterations", "expected"),
    [
        # dust runs into the rollout limit (reward 0); heat reaches the effect (reward 1).
        (1, {"drought": (2, 1), "dust": (1, 0), "heat": (1, 1), "coughs": (0, 0), "famine": (0, 0)}),
        # UCT: dust 0 + 2·sqrt(ln 2) = 1.67, heat 2.67. heat has one child, and gets thirst as its second.
        (2, {"drought": (3, 2), "dust": (1, 0), "heat": (2, 2), "thirst": (1, 1), "famine": (0, 0)}),
        # dust 2.10, heat 1 + 2·sqrt(ln 3 / 2) = 2.48. Below heat, the unvisited effect wins, and is terminal.
        (3, {"drought": (4, 3), "dust": (1, 0), "heat": (3, 3), "thirst": (1, 1), "famine": (1, 1)}),
        # dust 2.355, heat 2.360. Below heat, a tie goes to the elder child.
        (4, {"drought": (5, 4), "dust": (1, 0), "heat": (4, 4), "thirst": (1, 1), "famine": (2, 2)}),
        # dust 2.54, heat 2.27: exploration wins at last.
        (5, {"drought": (6, 5), "dust": (2, 1), "heat": (4, 4), "erosion": (1, 1), "coughs": (0, 0)}),
    ],
)
def test_a_search_worked_out_on_paper(iterations, expected):
    _, nodes = search(Script(WORKED), iterations=iterations, children=2, rollout_length=2)
    assert {event: nodes[event] for event in expected} == expected


def test_rollouts_join_the_draft_and_each_link_names_its_call():
    draft, _ = search(Script(WORKED), iterations=2, children=2, rollout_length=2)
    assert chains(draft) == ["dust > coughs > fever", "heat > famine", "heat > thirst > famine"]
    assert [chain.finished for chain in draft.chains] == [False, True, True]
    assert [chain.call_ids for chain in draft.chains] == [("1", "3", "5"), ("2", "4"), ("2", "6", "7")]
    first = assemble(PAIR, [draft], "mcts", "clean").edges[0]
    assert (first.effect, first.chains, first.mentions) == ("heat", (0, 1), 1)


@pytest.mark.parametrize(
    ("mode", "spared"), [("paper", ("end of chain:",)), ("clean", ("end of chain:", "famine", "of"))]
)
def test_bans_hold_the_siblings_and_the_path(mode, spared):
    model = Script({"": ["loss of soil", "heat", "debt"], "loss of soil": ["dust", "weeds", "floods"]})
    search(model, iterations=2, mode=mode)
    assert [r.banned for r in model.asked("")] == [(), ("loss of soil",), ("loss of soil", "heat")]
    assert [r.banned for r in model.asked("loss of soil")] == [
        ("loss of soil",),
        ("dust", "loss of soil"),
        ("dust", "weeds", "loss of soil"),
    ]
    assert model.asked("loss of soil > weeds")[0].banned == ("weeds", "loss of soil")
    assert model.asked("loss of soil")[0].spared == spared


def test_a_merged_child_keeps_its_visits_and_rewards():
    model = Script({"": ["heat", "crop failure"], "heat": [END, "Crop failures"]})
    draft, nodes = search(model, iterations=2, children=2)
    assert chains(draft)[-1] == "heat > crop failure > famine"
    assert nodes["crop failure"] == (2, 2)


@pytest.mark.parametrize(("mode", "event"), [("paper", "increased rainfall"), ("clean", "decreased rainfall")])
def test_only_paper_mode_merges_opposites(mode, event):
    draft, _ = search(Script({"": ["increased rainfall", "heat"], "heat": ["decreased rainfall"]}), mode=mode)
    assert draft.chains[1].events[2] == event


def test_a_merge_that_would_close_a_cycle_is_refused_and_asked_again():
    model = Script({"": ["dust", "heat"], "dust": ["heat"], "heat": ["dust", "thirst"]})
    draft, _ = search(model, children=2)
    assert chains(draft) == ["dust > heat > famine", "heat > thirst > famine"]
    assert "dust" in model.asked("heat")[1].messages[-1].content


@pytest.mark.parametrize(("applied", "second"), [(True, "storms of dust"), (False, "heat")])
def test_repeats_are_filtered_where_bans_were_not_applied(applied, second):
    model = Script({"": ["dust storms", Reply("storms of dust", bans_applied=applied), "heat"]})
    assert search(model, children=2)[0].chains[1].events[1] == second


@pytest.mark.parametrize(
    ("answer", "chain"),
    [
        ("Famine.", "dust > famine"),
        ("end of chain", "dust > famine"),
        ("End of chain: final effect", "dust > famine"),
        ("end of chain: lung disease", "dust > lung disease"),
    ],
)
def test_a_chain_ends_only_on_the_effect(answer, chain):
    assert chains(search(Script({"": ["dust"], "dust": [answer]}), children=1, rollout_length=1)[0]) == [chain]


@pytest.mark.parametrize(
    ("answer", "failure"),
    [
        (lambda request: END, "no intermediate event"),
        (lambda request: "drought", "no intermediate event"),
        (lambda request: f"shock {request.seed}", "effect not reached"),
        (lambda request: "I'm sorry, I can't.", "refusal"),
        (lambda request: "", "empty reply"),
    ],
)
def test_a_model_that_never_gives_a_mechanism_gets_no_graph(answer, failure):
    async def generate(request):
        return Reply(answer(request))

    assert assemble(PAIR, [search(generate, iterations=3)[0]], "mcts", "clean").failure == failure


def test_a_cause_without_an_intermediate_event_is_expanded_again():
    draft, _ = search(Script({"": [END, END, END, "dust"]}), iterations=2)
    assert chains(draft) == ["famine", "dust > famine"]


def test_a_reasoning_model_gets_the_whole_token_limit():
    model = Script({"": [Reply("<think>Well", "length"), "<think>Well.</think>dust"]})
    assert chains(search(model, children=1)[0]) == ["dust > famine"]
    assert [request.max_tokens for _, request in model.requests] == [48, 4096, 4096]


def test_scheduling_changes_nothing_and_a_longer_search_starts_the_same():
    short, long, other_seed = [], [], []
    first, _ = search(by_seed(short), iterations=10)
    second, _ = search({"another label": by_seed(long, random.Random(0))}, iterations=20)
    search(by_seed(other_seed), iterations=10, seed=2)
    assert long[: len(short)] == short
    assert len(long) > len(short)
    assert chains(second)[: len(first.chains)] == chains(first)
    assert len({request.seed for request in long + other_seed}) == len(long + other_seed)


def test_a_collaborative_crowd_shares_one_search():
    crowd = {name: by_seed([]) for name in "abc"}
    draft, _ = search(crowd, iterations=40, seed=0)
    assert draft == search(crowd, iterations=40, seed=0)[0]
    assert {model for chain in draft.chains for model in chain.models} == set("abc")
    assert any(len(set(chain.models)) > 1 for chain in draft.chains)


def test_rollouts_run_together_and_a_failure_leaves_no_task_behind():
    async def main():
        children, started = ["dust", "heat", "debt"], []

        async def generate(request):
            if children:
                return Reply(children.pop())
            started.append(request)
            if len(started) == 3:
                raise ConnectionError
            return await asyncio.Future()

        with pytest.raises(ConnectionError):
            await Search(PAIR, {"m": generate}, MethodSettings(method="mcts"), 1).run()
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(main())


TEXTS = st.sampled_from([*WORDS, "Dust", "fire", "more heat", "less heat", "drought", "famines", "<think>", ""])
REPLIES = st.builds(
    Reply, TEXTS | st.text("ab ->:\n", max_size=8), st.sampled_from(["stop", "stop", "length"]), st.booleans()
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.lists(REPLIES, min_size=1, max_size=20),
    st.sampled_from(["clean", "paper"]),
    st.sampled_from([0.3, 0.85]),
)
def test_no_replies_make_the_search_close_a_cycle(replies, mode, threshold):
    async def generate(request):
        return replies[request.seed % len(replies)]

    draft, _ = search(generate, iterations=6, mode=mode, merge_threshold=threshold)
    assert nx.is_directed_acyclic_graph(nx.DiGraph(link for c in draft.chains for link in pairwise(c.events)))
    graph = assemble(PAIR, [draft], "mcts", "clean")
    assert_meets_the_definition(graph)
    assert all(edge.origin == "model" for edge in graph.edges)
