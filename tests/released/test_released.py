"""What the first release stored opens, whole."""

import json
import multiprocessing
import os
import shutil
from pathlib import Path

import duckdb
import polars as pl
import pytest

from knockon.adapters.lake import workspace as workspaces
from knockon.adapters.lake.fingerprint import fingerprint
from knockon.adapters.lake.records import read_records
from knockon.adapters.warehouse.query import reading
from knockon.data_contracts.experiment.experiment import Experiment
from knockon.tasks.posts.files import Excerpt
from tests.fakes.planned import Planned
from tests.released.archive import settings_of, unpack
from tests.released.make import answer

SCHEMAS = "table_schema IN ('main', 'history') AND table_name NOT LIKE 'changed_%'"


def released_rows(folder):
    """Every row of `main` and `history` in the release's own database, by the query that gives them."""
    copy = shutil.copyfile(folder / "workspace/knockon.duckdb", folder / "released.duckdb")
    with duckdb.connect(copy, read_only=True) as database:
        columns = "string_agg('\"' || column_name || '\"' ORDER BY ordinal_position)"
        query = f"SELECT 'SELECT ' || {columns} || ' FROM ' || table_schema || '.' || table_name"
        query += f" FROM information_schema.columns WHERE {SCHEMAS} GROUP BY table_schema, table_name"
        return {query: rows_of(database, query) for (query,) in database.sql(query).fetchall()}


def rows_of(database, query):
    # A view's sums depend, in their last digits, on the order of the rows.
    rows = database.sql(query).fetchall()
    return sorted(repr([round(value, 9) if isinstance(value, float) else value for value in row]) for row in rows)


def assert_whole(workspace, released, only=""):
    with reading(workspace) as database:
        for query, rows in released.items():
            if only in query:
                assert rows_of(database, f"{query} WHERE run_id <= 'run-000003'") == rows, query


def test_every_row_is_there_before_any_run(tmp_path):
    workspace = unpack(tmp_path)
    released = released_rows(tmp_path)
    assert sum(map(len, released.values())) > 5000
    assert_whole(workspace, released)


def upgrade_and_die(root):
    workspaces.write_text = lambda *_: os._exit(9)
    with workspaces.Workspace(root).locked():
        pass


def test_a_kill_in_the_upgrade_loses_nothing(tmp_path):
    workspace = unpack(tmp_path)
    released = released_rows(tmp_path)
    dying = multiprocessing.get_context("fork").Process(target=upgrade_and_die, args=[workspace.root])
    dying.start()
    dying.join()
    assert (dying.exitcode, (workspace.root / "warehouse").exists()) == (9, False)
    with workspace.locked():
        assert json.loads((workspace.root / "workspace.json").read_text()) == {"format": 2}
    assert_whole(workspace, released)


def keys_by_stage(home):
    """If these move, every user's results of that stage are computed again: that takes a raised `version`."""
    stages = {}
    for folder in read_records(workspaces.Workspace(home))[-1].folders:
        _, stage, key = folder.split("/")
        stages.setdefault(key.partition("-")[0] + " memos" if stage == "memos" else stage, []).append(key)
    found = {stage: fingerprint(sorted(keys))[:12] for stage, keys in stages.items()}
    (home / "fingerprints.json").write_text(json.dumps(found, indent=1) + "\n")  # to copy from, where that is meant
    return found


@pytest.fixture
def upgraded(project, llm):
    def use(experiment):
        project.settings = settings_of(project.folder, experiment, llm.url) | {"compute": project.settings["compute"]}
        return project

    llm.answer = answer
    project.home = unpack(project.folder).root
    return use


def test_the_same_experiment_asks_for_no_reply_again(upgraded, llm):
    study = upgraded("study")
    released = released_rows(study.folder)
    tables = ["graph_edges", "graph_metrics", "link_verdicts", "label_requests", "tweets", "tweet_labels"]
    changing = ["run_id", "graph_id", "classifier_id", "stale", "language", "url", "source_file", "author"]
    changing += ["platform", "statements", "documents"]
    # The bridge has new questions, since the reader names other cascades.
    del study.settings["pairs"]["found"]

    def results():
        kept = f"COLUMNS(lambda name: name NOT IN {changing})"
        found = {name: "dataset = 'mine'" if name.startswith(("graph", "link")) else "true" for name in tables}
        return {name: study.sql(f"SELECT {kept} FROM {name} WHERE {rows} ORDER BY ALL") for name, rows in found.items()}

    before = results()
    assert sum(work["calls"] for work in study.plan() if work["stage"] == "graphs") == 0
    study.run()
    assert llm.requests == []
    assert results() == before
    assert_whole(workspaces.Workspace(study.home), released, only=" FROM history.")

    assert keys_by_stage(study.home) == json.loads(Path(__file__).with_name("fingerprints.json").read_text())

    # Its one reply that a stopped server broke off is asked again.
    llm.answer = lambda body: answer(body | {"model": "mended"})
    assert study.value("SELECT count(*) FROM chains WHERE event = 'rural pov'") == 1
    upgraded("aborted").run()
    assert len(llm.requests) == 1
    assert study.value("SELECT count(*) FROM chains WHERE event = 'rural pov'") == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["words", "cast"])
def test_a_saved_classifier_scores_the_same_events_and_places_as_it_did(tmp_path, name):
    workspace = unpack(tmp_path)
    with reading(workspace) as database:
        for table in ("tweets", "events", "place_mentions", "time_mentions"):
            database.sql(f"FROM {table} WHERE corpus = 'flood'").pl().write_parquet(tmp_path / f"{table}.parquet")
    pl.DataFrame(schema={"cause_event_id": str, "effect_event_id": str}).write_parquet(tmp_path / "links.parquet")
    settings = {
        "name": "saved",
        "corpora": {"flood": {"path": "flood"}},
        "classifiers": {name: {"saved": f"saved/{name}", "score": "flood"}},
    }
    planned = Planned(Experiment.model_validate(settings, context={"folder": tmp_path}), workspace)
    [scoring] = planned.run("saved_classifiers").of("scoring")
    scoring.work(scoring.plain_arguments[0], Excerpt((tmp_path,), (tmp_path,), (tmp_path,)), tmp_path)
    links = pl.read_parquet(tmp_path / "causal_links.parquet").sort("cause_event_id", "effect_event_id")
    expected = json.loads((tmp_path / f"saved/{name}.json").read_text())
    # The release's encoder computed in bf16, which not every processor has.
    within = 0.02 if name == "cast" else 1e-4
    assert links.select(*expected[0]).to_dicts() == [pytest.approx(link, abs=within) for link in expected]
