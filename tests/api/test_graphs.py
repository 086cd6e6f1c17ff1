import asyncio
import subprocess
import sys

import pytest

from knockon import api
from tests.fakes.llm_server import Fault

REPLY = "drought <step> crop failure <step> famine <chain> drought <step> dry wells <step> famine"


@pytest.fixture
def model(llm):
    llm.answer = lambda _: REPLY
    return {"name": "org/a", "url": llm.url, "revision": "1"}


def test_the_public_surface_is_the_declared_one():
    assert sorted(api.__all__) == [
        *("Chain", "Edge", "Event", "Finding", "Graph", "InputError", "KnockonError", "Link", "Metrics", "Post"),
        *("ReferencePath", "Repair", "Results", "Statement"),
        *("build_graph", "measure", "read", "run", "to_networkx", "verify"),
    ]


def test_a_graph_is_built_and_measured_inside_a_running_event_loop(model):
    async def cell():
        return api.build_graph("drought", "famine", model)

    graph = asyncio.run(cell())
    metrics = api.measure(graph)
    assert (metrics.nodes, metrics.edges, metrics.longest_path) == (4, 4, 2)
    assert api.to_networkx(graph)["drought"]["dry wells"] == {"support": 1, "models": ("org/a",), "origin": "model"}


def test_a_list_of_models_is_a_crowd(model):
    graph = api.build_graph("drought", "famine", [model, {**model, "name": "org/b"}], min_agreement=2)
    assert {edge.models for edge in graph.edges} == {("org/a", "org/b")}


def test_explain_and_the_api_share_the_workspaces_replies(model, llm, bare_project):
    api.build_graph("drought", "famine", model, home=bare_project.home)
    bare_project.serve("a", llm)
    outcome = bare_project.knockon("explain", "drought", "famine", "--experiment", bare_project.save())
    assert outcome.out.startswith("drought\n├── crop failure\n│   └── famine\n└── dry wells\n    └── famine\n")
    assert len(llm.requests) == 1


def test_failures_and_mistakes(model, llm):
    with pytest.raises(api.InputError, match="Did you mean 'iterations'"):
        api.build_graph("drought", "famine", model, iteration=3)
    llm.answer = lambda _: None
    with pytest.warns(UserWarning, match="revision"):
        graph = api.build_graph("drought", "famine", {**model, "revision": None})
    assert (graph.edges, bool(graph.failure)) == ((), True)
    with pytest.raises(api.KnockonError, match="no graph to measure"):
        api.measure(graph)
    llm.fault = lambda _: Fault(400, "content filter")
    with pytest.raises(api.KnockonError, match="content filter"):
        api.build_graph("drought", "famine", model)


def test_a_model_may_be_a_path_but_nothing_else(tmp_path):
    with pytest.raises(api.InputError, match="holds no model"):
        api.build_graph("drought", "famine", tmp_path)
    with pytest.raises(api.InputError, match="A model is an id, a folder"):
        api.build_graph("drought", "famine", [3])


def test_it_needs_no_orchestration(model):
    script = f"from knockon import api; import sys; api.build_graph('drought', 'famine', {model}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {"prefect", "distributed", "duckdb"} & set(modules.split()) == set()
