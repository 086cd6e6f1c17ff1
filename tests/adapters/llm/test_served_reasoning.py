"""Whatever a served model thinks, its graphs are those of its answers."""

import asyncio

import pytest

from knockon.adapters.llm.connect import connect
from knockon.data_contracts.experiment.methods import MethodSettings
from knockon.models.graphs.graph import Pair
from knockon.models.graphs.methods import draft
from tests.fakes.access import ask, question, questions, served
from tests.fakes.llm_server import FakeServer
from tests.models.test_reasoning import MARKS

# It starts as an answer would, holds the default stop string, and is longer than a step of a search.
THOUGHT = "drought -> tidal moons -> migration\n\nCause: drought. " + "That seems far-fetched. " * 10


def drafted(server, store, **settings):
    async def run():
        async with connect({"m": served(server.url, omit="logit_bias")}, store, "run") as models:
            method = MethodSettings(**settings)
            return await draft(Pair("drought", "migration"), {"m": models["m"].generate}, method, 1)

    return asyncio.run(run())


@pytest.mark.parametrize("method", ["end_to_end", "chains", "mcts"])
@pytest.mark.parametrize(("opening", "closing"), MARKS)
def test_reasoning_changes_no_graph(server, store, tmp_path, method, opening, closing):
    settings = {"method": method, **({"iterations": 2} if method == "mcts" else {})}
    expected = drafted(server, type(store)(tmp_path / "plain"), **settings)
    server.reasoning = opening + THOUGHT + closing
    found = drafted(server, store, **settings)
    assert [chain.events for chain in found.chains] == [chain.events for chain in expected.chains] != []
    server.reset()
    assert drafted(server, store, **settings) == found
    assert server.headers == []


@pytest.mark.parametrize("method", ["end_to_end", "chains", "mcts"])
@pytest.mark.parametrize("tells_stops", [True, False])
def test_unmarked_reasoning_that_is_cut_off_gives_no_graph(store, method, tells_stops):
    with FakeServer(reasoning=f"{THOUGHT}</think>", tells_stops=tells_stops) as server:
        found = drafted(server, store, method=method, max_tokens=60)
    assert (found.chains, found.problem) == ((), "cut off")
    store.compact()
    assert all(THOUGHT.startswith(thought) for thought in store.scan().collect()["reasoning"])


def test_a_plain_model_keeps_its_cut_off_answers_and_stop_strings_after_one_trial(server, store):
    server.answer = lambda _: {"content": "mud -> silt", "finish_reason": "length"}
    replies = ask(served(server.url, max_concurrency=2), store, questions(9, stop=("#",)))
    assert {reply.text for reply in replies} == {"mud -> silt"}
    assert [body["stop"] for body in server.requests] == [["#"]] * 9
    assert len(server.probes) == 1


@pytest.mark.parametrize("apart", [{"reasoning": "Hm"}, {"content": [{"thinking": [{"text": "Hm"}]}]}])
def test_a_stop_string_in_reasoning_that_comes_apart_is_not_the_end(server, store, apart):
    server.tells_stops = False
    server.answer = lambda body: apart if "stop" in body else {"content": "mud#silt", "reasoning": "Hm#m"}
    [reply] = ask(served(server.url), store, [question(stop=("#",))])
    assert reply.text == "mud"
    store.compact()
    assert store.scan().select("prompt_tokens", "adjustments").collect().rows() == [(2 * 7, "no stop")]
