import random
import shutil
import signal
import subprocess
import sys

import duckdb
import polars as pl
import pytest

from knockon.adapters.lake.records import read_records
from knockon.adapters.lake.workspace import Workspace
from knockon.adapters.progress import listening
from knockon.adapters.warehouse.seal import is_sealed
from knockon.data_contracts.errors import KnockonError
from tests.fakes.runs import cut, day, files_of, garble, publish, shown, sql

FAILED = {"status": "failed", "results_run_id": None}
TWO_COLUMNS = {"tweet_id": pl.String, "text": pl.String}


@pytest.fixture(scope="module")
def two_runs(tmp_path_factory):
    workspace = Workspace.at(tmp_path_factory.mktemp("two runs"))
    publish(workspace, "a", "b")
    publish(workspace, "b", "c")
    return workspace.root


@pytest.fixture
def workspace(two_runs, tmp_path):
    return Workspace.at(shutil.copytree(two_runs, tmp_path / "it's [1]"))


@pytest.fixture
def said():
    with listening((messages := []).append):
        yield messages


def test_each_run_shows_whole_from_rows_that_are_stored_once(workspace):
    publish(workspace, "a", experiment="other")
    publish(workspace, results_run_id="run-000002")

    assert shown(workspace) == {2: "bc", 3: "a"}
    assert shown(workspace, "history") == {1: "ab", 2: "bc", 3: "a"}
    holding = "SELECT schema_name, estimated_size FROM duckdb_tables() WHERE table_name = 'tweets'"
    assert sql(workspace, holding) == [("store", 3)]
    assert list(workspace.root.rglob("*.duckdb")) == [workspace.database]


def test_parts_that_replace_others_share_their_rows(tmp_path):
    workspace, chance, days, expected = Workspace.at(tmp_path), random.Random(0), {}, {}
    for night in range(1, 7):
        for name in chance.sample("wxyz", 2):
            ids = chance.choices("abcdefgh", k=chance.randrange(12))
            texts = [None if tweet_id < "c" else "text" for tweet_id in ids]
            days[name] = (
                ids,
                day(workspace, f"{name}{night}", rows=pl.DataFrame([ids, texts], TWO_COLUMNS, orient="col")),
            )
        publish(workspace, *(part for _, part in days.values()))
        expected[night] = "".join(sorted(tweet_id for ids, _ in days.values() for tweet_id in ids))
        assert shown(workspace) == {night: expected[night]}
    assert shown(workspace, "history") == expected

    [(stored,)] = sql(workspace, "SELECT count(*) FROM store.tweets")
    ids = [tweet_id for ids, _ in days.values() for tweet_id in ids]
    texts = [None if tweet_id < "c" else "text" for tweet_id in ids]
    workspace.database.unlink()
    publish(workspace, day(workspace, "merged", rows={"tweet_id": [*ids, "z"], "text": [*texts, "new"]}))
    assert shown(workspace, "history") == expected | {7: f"{expected[6]}z"}
    assert sql(workspace, "SELECT count(*) FROM store.tweets") == [(stored + 1,)]


def test_a_failed_runs_input_tables_show_until_a_run_succeeds(workspace):
    publish(workspace, day(workspace, "x", "rejected_rows", {"reason": ["no text"]}), **FAILED)
    assert sql(workspace, "SELECT run_id, reason FROM rejected_rows") == [("run-000003", "no text")]
    assert shown(workspace) == {2: "bc"}

    publish(workspace, results_run_id="run-000002")
    assert sql(workspace, "FROM rejected_rows") == []


def test_a_run_reads_no_file_of_the_runs_before_it(workspace, said):
    for path in (*workspace.runs.glob("*/*.gz"), *workspace.lake.root.rglob("*.parquet")):
        path.unlink()
    publish(workspace, "d")
    assert shown(workspace, "history") == {1: "ab", 2: "bc", 3: "d"}
    assert said == []


def test_a_reader_sees_a_new_run_while_an_old_connection_is_open(workspace):
    with duckdb.connect(workspace.database, read_only=True) as notebook:
        publish(workspace, "d")
        assert shown(workspace) == {3: "d"}
        assert notebook.sql("SELECT count(*) FROM tweets").fetchall() == [(2,)]


NOTEBOOK = """
import duckdb, os, sys
os.chmod(sys.argv[1], 0o644)
connection = duckdb.connect(sys.argv[1])
connection.execute(sys.argv[2])
print(flush=True)
input()
"""


@pytest.mark.parametrize("writes", ["SELECT 1", "DELETE FROM store.tweets", "DELETE FROM store.tweets; CHECKPOINT"])
def test_a_notebooks_lock_or_write_reaches_no_reader_and_no_run(workspace, writes):
    command = [sys.executable, "-c", NOTEBOOK, workspace.database, writes]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as notebook:
        try:
            assert notebook.stdout.readline()
            before = files_of(workspace.root)
            assert shown(workspace) == {2: "bc"}
            assert files_of(workspace.root) == before
            publish(workspace, "c", "d")
        finally:
            notebook.kill()
    assert is_sealed(workspace)
    assert shown(workspace, "history") == {1: "ab", 2: "bc", 3: "cd"}


@pytest.mark.parametrize("name", ["knockon.duckdb", "seal.json", "workspace.json", "runs/run-000002/record.json"])
def test_no_row_is_lost_with_a_file_that_can_be_restored(workspace, name):
    garble(workspace.root / name)
    assert shown(Workspace.at(workspace.root)) == {2: "bc"}
    publish(workspace, "d", experiment="other")
    assert shown(workspace) == {2: "bc", 3: "d"}
    assert is_sealed(workspace)


def test_a_rebuild_names_an_old_runs_damaged_file_and_takes_it_in_once_it_is_made_again(workspace, said):
    file = workspace.root / day(workspace, "a").path
    cut(file)
    workspace.database.unlink()
    publish(workspace, "c")
    assert shown(workspace, "history") == {1: "b", 2: "bc", 3: "c"}
    assert said[0].startswith(f"The results of run-000001 lack rows: {file} has ")
    assert len(list(file.parent.glob(".damaged/tweets.parquet.*"))) == 1

    publish(workspace, "a")
    assert shown(workspace, "history") == {1: "ab", 2: "bc", 3: "c", 4: "a"}


def test_a_run_does_not_publish_a_garbled_file_and_the_next_one_heals(workspace):
    file = workspace.root / day(workspace, "d").path
    garble(file)
    with pytest.raises(KnockonError, match=r"tweets\.parquet has changed since it was written"):
        publish(workspace, "d")
    assert shown(workspace) == {2: "bc"}
    assert len(read_records(workspace)) == 2

    publish(workspace, "d")
    assert shown(workspace) == {3: "d"}


KILLED_AT_A_RENAME = """
import os, sys
from knockon.adapters.lake.workspace import Workspace
from tests.fakes.runs import day, publish

workspace, renames = Workspace.at(sys.argv[1]), iter(range(int(sys.argv[2])))
part = day(workspace, "d")

def die(event, _):
    if event == "os.rename" and next(renames, None) is None:
        os.kill(os.getpid(), int(sys.argv[3]))

sys.addaudithook(die)
publish(workspace, part)
"""


@pytest.mark.slow
def test_the_records_and_the_database_agree_after_a_kill_at_any_step(two_runs, tmp_path):
    outcomes = []
    for step in range(100):
        workspace = Workspace.at(shutil.copytree(two_runs, tmp_path / str(step)))
        how = (signal.SIGTERM, signal.SIGKILL)[step % 2]
        ended = subprocess.run([sys.executable, "-c", KILLED_AT_A_RENAME, workspace.root, str(step), str(int(how))])
        if ended.returncode == 0:
            break
        assert ended.returncode == -how
        last = read_records(workspace)[-1].number
        outcomes.append(last)
        assert shown(workspace) == {last: {2: "bc", 3: "d"}[last]}
        with duckdb.connect(workspace.database, read_only=True) as notebook:
            assert notebook.sql("SELECT count(*) FROM runs").fetchall() >= [(last,)]

        publish(workspace, "e")
        assert shown(workspace) == {last + 1: "e"}
        assert not list(workspace.root.rglob(".partial-*"))
    assert set(outcomes) == {2, 3}


@pytest.mark.slow
def test_nights_leave_a_file_little_larger_than_one_built_at_once(tmp_path):
    workspace, chance, parts = Workspace.at(tmp_path), random.Random(0), []
    for night in range(8):
        texts = [chance.randbytes(60).hex() for _ in range(20_000)]
        parts.append(day(workspace, str(night), rows={"text": texts}))
        publish(workspace, *parts)
    grown = workspace.database.stat().st_size
    workspace.database.unlink()
    publish(workspace, *parts)
    assert grown <= 1.2 * workspace.database.stat().st_size
