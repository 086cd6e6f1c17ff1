"""A damaged file or a full disk is named, loses nothing that can be made again, and never passes for a success."""

import os
import subprocess

import pytest

from tests.project import PAIRS


@pytest.fixture
def study(project, llm):
    project.serve("a", llm)
    project.settings["graphs"] = [{"models": ["a"]}]
    return project


def cut(files):
    for file in files:
        os.truncate(file, file.stat().st_size // 2)
    return files[0].name


def test_damaged_files_are_named_and_made_again(study, llm):
    study.run()
    study.run()
    before = study.results(without=["run_id"])
    llm.reset()

    name = cut([*study.home.glob("calls/*.parquet")])
    pruning = study.knockon("prune", "--keep", 5, "--replies")
    assert (pruning.status, name in pruning.err) == (0, True)
    assert "is unchanged" in study.run().out

    (study.home / "runs/run-000001/record.json").write_text("")
    status = study.knockon("status")
    assert (status.status, "run-000001/record.json is damaged" in status.err) == (0, True)
    assert "is unchanged since run-000001" in study.run().out

    name = cut([*study.home.glob("lake/graph_tables/*/graph_edges.parquet")])
    assert [work["stage"] for work in study.plan()] == ["graph_tables"]
    cut([*study.home.glob("lake/memos/*/*.parquet")])
    assert name in study.run().err
    assert study.results(without=["run_id"]) == before
    assert llm.requests == []
    assert study.plan() == []


@pytest.fixture
def small_disk(study):
    study.home.mkdir()
    mounting = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", study.home], capture_output=True)
    if mounting.returncode:
        pytest.skip("a small file system cannot be mounted here")
    yield study.home
    subprocess.run(["umount", "--lazy", study.home], check=True)


def fill(disk, leaving):
    with (disk / "filler").open("ab") as file:
        space = os.statvfs(disk)
        file.write(bytes(space.f_bavail * space.f_frsize - leaving))


def test_on_a_full_disk_status_and_sql_agree_and_prune_frees_room(study, llm, small_disk):
    for revision in "12":
        study.serve("a", llm, revision=revision)
        study.run()
    study.write_csv("pairs.csv", [*PAIRS, ("frost", "burst pipes")])
    # Room for the results, but not for the database that would show them.
    fill(small_disk, leaving=(study.home / "knockon.duckdb").stat().st_size // 2)
    assert "full" in study.run(expect=1).err
    assert "run-000003 of study failed" in study.knockon("status").out
    assert "run-000002" in study.knockon("sql", "SELECT DISTINCT run_id FROM graph_edges").out

    fill(small_disk, leaving=0)
    pruning = study.knockon("prune", "--keep", 1)
    assert pruning.status == 0, pruning.err
    assert os.statvfs(small_disk).f_bavail > 0
    assert study.sql("SELECT DISTINCT run_id FROM history.graph_edges") == [("run-000002",)]
