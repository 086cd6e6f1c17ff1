import pytest

from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.llm.calls import CallStore
from knockon.adapters.llm.identities import Identities
from knockon.data_contracts.tables.graphs import LLM_CALLS
from tests.fakes.access import ask, questions, served

DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "overwritten": lambda content: content[:4] + b"\xff" * 60 + content[64:],
}


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def store(workspace):
    return CallStore(workspace.calls)


def files_in(workspace):
    return {path: path.read_bytes() for path in workspace.root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("writer", ["run", "prune"])
def test_of_a_damaged_file_only_unpublished_replies_are_paid_for_again(
    server, store, workspace, warned, damage, writer
):
    model, other = served(server.url), served(server.url, revision="2")
    replies = ask(model, store, questions(6))
    ask(other, store, questions(2))
    store.compact()
    published = (
        store.scan().collect().filter(call_id=replies[0].call_id).vstack(store.scan(other.identity.key).collect())
    )
    folder = workspace.lake.folder("calls", "key")
    folder.mkdir(parents=True)
    published.select(LLM_CALLS.schema(without=("model",)).names()).write_parquet(folder / "llm_calls.parquet")
    [path] = store.files(model.identity.key)
    path.write_bytes(damaged := DAMAGE[damage](path.read_bytes()))

    before = files_in(workspace)
    known = store.replies(model.identity.key)
    assert [known.get(reply.call_id) for reply in replies] == [replies[0], *[None] * 5]
    assert str(path) in warned[0]
    assert files_in(workspace) == before

    if writer == "run":
        store.spent_by("run")
        store.compact(model.identity.key)
    else:
        assert store.keep_only(published["call_id"]) == 0
    assert not path.exists()
    assert damaged in files_in(workspace).values()
    (folder / "llm_calls.parquet").unlink()
    server.reset()
    warned.clear()
    assert ask(model, store, questions(6)) == replies
    assert (len(server.requests), warned) == (5, [])
    assert store.spent_by("run")[0] == 8


def test_a_damaged_list_of_withdrawals_is_set_aside(server, store, warned):
    model = served(server.url)
    store.withdraw(model.identity.key, [ask(model, store, questions(1))[0].call_id])
    [path] = store.withdrawals()
    path.write_bytes(b"PAR1")
    assert store.spent_by("run")[0] == 1
    assert str(path) in warned[0]
    assert not path.exists()


@pytest.mark.parametrize("content", [b"", b'{"a@main": {"name"', b"[1]", b"\xff"])
def test_damaged_identities_are_named_and_only_a_writer_sets_them_aside(workspace, warned, content):
    workspace.identities.write_bytes(content)
    identities = Identities(workspace)
    assert str(workspace.identities) in warned[0]
    assert files_in(workspace) == {workspace.identities: content}
    identities.save()
    assert sorted(files_in(workspace).values()) == sorted([content, b"{}"])
