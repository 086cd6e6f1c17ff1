"""Write, audit, publish: what a workspace shows after good and bad runs."""

import json
import subprocess
import sys

import polars as pl
import pytest

from knockon.data_contracts.tables.catalog import TABLES, VIEWS
from knockon.flows.ledger import Run
from tests.project import PAIRS

CHAINS = {(cause, effect): [[cause, "damage", effect], [cause, "stress", effect]] for cause, effect in PAIRS}
LONGER = {(cause, effect): [[cause, "damage", "shortage", effect]] for cause, effect in PAIRS}


@pytest.fixture
def study(project):
    project.record_chains("m", CHAINS)
    project.settings["graphs"] = [{"models": ["m"]}]
    project.run()
    return project


def failed_checks(project):
    return project.sql("SELECT table_name, check_name FROM quality_checks WHERE NOT success ORDER BY ALL")


def test_planted_violations_fail_the_run_and_leave_earlier_results(study, monkeypatch):
    before = study.results()
    old = set(study.home.glob("lake/graph_tables/*"))
    audit = Run.audit

    def plant_then_audit(run):
        [folder] = set(study.home.glob("lake/graph_tables/*")) - old
        metrics = pl.read_parquet(folder / "graph_metrics.parquet", glob=False)
        pl.concat([metrics, metrics.head(1).with_columns(density=-1.0)]).write_parquet(folder / "graph_metrics.parquet")
        audit(run)

    monkeypatch.setattr(Run, "audit", plant_then_audit)
    study.record_chains("m", LONGER)
    assert "density is at least 0: 1 of 5 rows break it, such as -1.0" in study.run(expect=1).err
    assert failed_checks(study) == [
        ("graph_metrics", "(graph_id) is unique"),
        ("graph_metrics", "density is at least 0"),
        ("graph_metrics", "each pair has a graph or a reason"),
    ]
    after = study.results()
    assert {name for name in before if before[name] != after[name]} == {"source_rows"}
    assert study.sql("SELECT status, results_run_id FROM runs ORDER BY run_id") == [
        ("succeeded", "run-000001"),
        ("failed", None),
    ]
    assert "density is at least 0" in study.knockon("status").out


def test_too_many_rejected_rows_fail_the_run_until_the_limit_is_raised(study):
    study.write_csv("pairs.csv", [*PAIRS, *((f"cause {n}", "") for n in range(11))])
    assert "11 of 15 rows were rejected, the first at pairs.csv, line 6" in study.run(expect=1).err
    assert failed_checks(study) == [("rejected_rows", "few rows of pairs.mine are rejected")]
    assert study.value("SELECT count(*) FROM rejected_rows") == 11
    assert study.value("SELECT count(*) FROM pairs WHERE run_id = 'run-000001'") == len(PAIRS)

    study.settings["pairs"]["mine"]["max_rejected_rows"] = 11
    study.run()
    assert study.sql("SELECT run_id, count(*) FROM rejected_rows GROUP BY 1") == [("run-000003", 11)]


def test_experiments_share_a_workspace_that_can_be_moved_and_rebuilt(study):
    study.settings["name"] = "it's; DROP TABLE pairs"
    assert "Starting Prefect" not in study.run().err
    assert study.sql("SELECT experiment, count(*) FROM graph_metrics GROUP BY 1 ORDER BY 1") == [
        ("it's; DROP TABLE pairs", len(PAIRS)),
        ("study", len(PAIRS)),
    ]
    before = study.results()
    study.home = study.home.rename(study.folder / "a=b")
    (study.home / "knockon.duckdb").unlink()
    for lost in ("memos/graphs-*/*.parquet", "graph_tables/*/graph_edges.parquet"):
        next(study.home.glob(f"lake/{lost}")).unlink()
    assert "is unchanged" in study.run().out
    assert study.results() == before

    uncommented = "SELECT table_name, column_name FROM duckdb_columns() WHERE comment IS NULL AND NOT internal"
    assert study.sql(f"{uncommented} AND schema_name != 'store'") == []
    for schema in ("main", "history"):
        for table in (*TABLES.values(), *VIEWS.values()):
            described = [row[:2] for row in study.sql(f"DESCRIBE {schema}.{table.name}")]
            run_columns = [("experiment", "VARCHAR"), ("run_id", "VARCHAR")]
            assert described == [*run_columns, *((c.name, c.sql_type) for c in table.columns)]


NOTEBOOK = """
import duckdb, os, sys
os.chmod(sys.argv[1], 0o644)
connection = duckdb.connect(sys.argv[1])
print(flush=True)
input()
connection.execute("CREATE TABLE mine AS SELECT 1; DELETE FROM pairs")
print(flush=True)
input()
"""


def test_a_notebook_that_holds_the_database_open_blocks_nothing(study):
    command = [sys.executable, "-c", NOTEBOOK, study.home / "knockon.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as notebook:
        try:
            notebook.stdout.readline()
            assert study.knockon("sql", "SELECT max(nodes) AS n FROM graph_metrics").status == 0
            study.record_chains("m", LONGER)
            study.run()
            assert study.value("SELECT max(longest_path) FROM graph_metrics") == 3

            print(file=notebook.stdin, flush=True)
            notebook.stdout.readline()
            answer = study.knockon("sql", "SELECT count(*) AS n FROM pairs", "--format", "json")
            assert json.loads(answer.out) == [{"n": len(PAIRS)}]
        finally:
            notebook.kill()
    study.run()
    assert study.value("SELECT count(*) FROM pairs") == len(PAIRS)
    assert study.sql("SELECT longest_path_mean FROM history.structure_summary ORDER BY run_id") == [(2,), (3,)]


def test_pruning_keeps_the_last_results_whole(project, llm):
    project.settings["graphs"] = [{"models": ["a"]}]
    for revision in ("1", "2"):
        project.serve("a", llm, revision=revision)
        project.run()
    before = project.results()

    assert "Would remove the results of 1 runs" in project.knockon("prune", "--keep", 1, "--dry-run").out
    assert project.value("SELECT count(DISTINCT run_id) FROM history.graph_edges") == 2
    assert "and 0 LLM replies" in project.knockon("prune", "--keep", 1).out
    assert project.sql("SELECT DISTINCT run_id FROM history.graph_edges") == [("run-000002",)]
    assert project.results() == before
    assert project.plan() == []

    project.serve("a", llm, revision="1")
    assert sum(work["calls"] for work in project.plan()) == 0
    assert f"and {len(PAIRS)} LLM replies" in project.knockon("prune", "--keep", 1, "--replies").out
    assert sum(work["calls"] for work in project.plan()) == len(PAIRS)
    assert project.knockon("prune", "--keep", 0).status == 2
