import asyncio
import socket
from contextlib import nullcontext

import pytest

from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.llm.backend import ModelUnavailable
from knockon.adapters.llm.calls import CallStore
from knockon.adapters.llm.connect import connect
from knockon.adapters.llm.identities import Identities
from knockon.adapters.llm.served import backend
from knockon.models.llm import Reply
from tests.adapters.llm.test_calls import call, write
from tests.fakes.access import ask, question, questions, served
from tests.fakes.llm_server import Fault

pytestmark = pytest.mark.usefixtures("impatient")
SWAPS = [
    ("served_model", "tiny", "huge"),
    ("served_model", "tiny-2024-05-13", "tiny-2024-08-06"),
    ("served_model", "tiny", "tiny-2507"),
    ("root", "/runs/a/final", "/runs/b/final"),
    ("models", ["tiny"], ["huge"]),
    ("models", ["a.gguf"], ["b.gguf"]),
]


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def store(workspace):
    return CallStore(workspace.calls)


def identity_in_a_run(workspace, server, **keys):
    return Identities(workspace, asks_servers=True).of(served(server.url, **keys).spec)


@pytest.mark.parametrize(("shown_by", "before", "after"), SWAPS)
def test_a_swap_stops_the_model_until_it_has_a_new_revision(
    server, store, workspace, monkeypatch, shown_by, before, after
):
    monkeypatch.setattr(server, "_refusal", lambda _: None)
    setattr(server, shown_by, before)
    [first] = ask(served(server.url), store, [question()])
    assert identity_in_a_run(workspace, server) == served(server.url).identity

    setattr(server, shown_by, after)
    with nullcontext() if shown_by == "served_model" else pytest.raises(ModelUnavailable, match="new `revision`"):
        identity_in_a_run(workspace, server)
    stored, *failures = ask(served(server.url), store, [question(), *questions(3)])
    assert stored == first
    assert all(isinstance(failure, ModelUnavailable) for failure in failures)
    assert store.spent_by("run")[0] == 1

    assert isinstance(ask(served(server.url, revision="2"), store, [question()])[0], Reply)
    identity_in_a_run(workspace, server, revision="2")
    setattr(server, shown_by, before)
    identity_in_a_run(workspace, server)


def test_a_dated_name_is_no_swap(server, store, workspace):
    for number, server.served_model in enumerate(["tiny-2024-08-06", "tiny", "Tiny-2024-08-06"]):
        assert isinstance(ask(served(server.url), store, [question(seed=number)])[0], Reply)
        identity_in_a_run(workspace, server)


@pytest.mark.parametrize("shown_by", ["served_model", "root"])
def test_a_swap_in_mid_run_stores_no_reply_of_the_new_model(server, store, shown_by):
    server.answer, server.latency = lambda _: "old", 0.01

    async def run():
        async with connect({"m": served(server.url, max_concurrency=2)}, store, "run") as models:
            asking = asyncio.gather(*map(models["m"].generate, questions(200)), return_exceptions=True)
            while len(server.requests) < 6:
                await asyncio.sleep(0.005)
            await asyncio.to_thread(server.stop)
            server.answer = lambda _: "new"
            setattr(server, shown_by, "huge")
            await asyncio.to_thread(server.start)
            return await asking

    assert "'huge'" in str(asyncio.run(run())[-1])
    store.compact()
    assert set(store.scan().collect()["reply"]) == {"old"}


def test_a_reply_that_comes_after_another_request_noticed_the_swap_is_not_stored(server, store):
    server.root = "tiny"
    ask(served(server.url), store, [question()])

    def swap_at_the_first_request(_):
        is_first = server.root == "tiny"
        server.root, server.latency = "huge", 1
        return Fault(drop=True) if is_first else None

    server.fault = swap_at_the_first_request
    outcomes = ask(served(server.url, max_concurrency=2), store, questions(2))
    assert all("now lists 'huge'" in str(outcome) for outcome in outcomes)
    assert (len(server.requests), store.spent_by("run")[0]) == (3, 1)


def test_replies_that_are_mixed_already_are_refused(server, store, workspace):
    made = [call(name, model=served(server.url).identity.key, served_model=name) for name in ("tiny", "huge")]
    write(store, *made)
    with pytest.raises(ModelUnavailable, match="several models"):
        identity_in_a_run(workspace, server)


def test_a_server_is_looked_at_once_a_run_and_never_by_a_plan(server, store, workspace):
    spec, server.root = served(server.url).spec, "/weights/tiny"
    ask(served(server.url), store, [question()])
    server.reset()
    server.root = "/weights/huge"
    Identities(workspace).of(spec)
    assert server.headers == []
    identities = Identities(workspace, asks_servers=True)
    for _ in range(3):
        with pytest.raises(ModelUnavailable):
            identities.of(spec)
    assert (len(server.headers), server.probes, server.requests) == (1, [], [])


def test_a_server_that_is_silent_or_down_fails_no_run(server, store, workspace, monkeypatch):
    monkeypatch.setattr(backend, "LOOK_SECONDS", 0.2)
    model = served(server.url)
    ask(model, store, [question()])
    server.stop()
    assert identity_in_a_run(workspace, server) == model.identity
    with socket.create_server(("127.0.0.1", 0)) as silent:
        spec = served(f"http://127.0.0.1:{silent.getsockname()[1]}/v1").spec
        assert Identities(workspace, asks_servers=True).of(spec) == model.identity
