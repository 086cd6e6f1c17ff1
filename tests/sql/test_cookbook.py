import json

import pytest

from knockon.adapters.warehouse.query import ask, reading
from knockon.adapters.warehouse.statements import sql_files
from knockon.cli.main import main
from tests.fakes.results import RUN, TWIN, workspace_with
from tests.fakes.study import GRAPHS, TWEETS, at

QUERIES = sql_files("cookbook")
BOOK = ("book", "fuzzy")
STORM = ("cast", "storm")
ANSWERS = {
    "agreed_links": [("rain → outage", "rain", "flood", 2)],
    "best_classifier": [
        ("storm", "cast", 0.8, 0.75, 0.85, None),
        ("storm", "bert", 0.79, 0.7, 0.84, False),
        ("storm", "svm", 0.6, 0.5, 0.7, True),
    ],
    "common_steps": [("flood", 2), ("wet cables", 1)],
    "confident_mistakes": [(*STORM, "Rain", "outage", 0.25, True, "Rain, then an outage")],
    "contradicted_links": [(*BOOK, "thaw", "flood", "invalid", ["ash"], ["Floods melt ice."])],
    "deepest_graphs": [
        ("rain", "outage", "elm", "chains", 3, 4, "g2"),
        ("rain", "outage", "ash", "chains", 2, 3, "g1"),
        ("thaw", "flood damage", "ash", "chains", 2, 3, "g3"),
    ],
    "depth_by_run": [
        ("mine", "ash", "chains", "clean", "run-1", at(0), 2, 2.0),
        ("mine", "both", "chains", "clean", "run-1", at(0), 1, None),
        ("mine", "elm", "chains", "clean", "run-1", at(0), 1, 3.0),
    ],
    "early_warnings": [(*STORM, "rain", "flood", at(1), 6.0, 2, 5)],
    "knock_on_effects": [(*STORM, "Ayr", "rain", "flood", "outage", 2)],
    "missed_steps": [(*BOOK, "rain", "outage", "cable damage", 1, 2)],
    # Wilson's low ends for 2 of 3 and for 1 of 1.
    "model_accuracy": [
        ("mine", *BOOK, "ash", "chains", "clean", 3, 1.0, 2 / 3, pytest.approx(0.2077, abs=1e-4)),
        ("mine", *BOOK, "elm", "chains", "clean", 1, 1 / 3, 1.0, pytest.approx(0.2065, abs=1e-4)),
    ],
    "rejections": [("corpora.storm", "storm.csv", "no text", 2, 4), ("corpora.storm", "storm.csv", "no id", 1, 2)],
    "repairs": [("ash", "chains", "renamed", "debris", 3, 2), ("ash", "chains", "added", "anchor", 1, 1)],
    "reply_costs": [("ash", 4, 50, 50, 2.0, 0.25)],
    "space_and_time": [
        ("storm", "bare", "no_space_time", -0.1, -0.15, -0.05, "worse without"),
        ("storm", "timeless", "no_time", 0.01, -0.02, 0.04, "no clear difference"),
    ],
    "top_cascades": [
        (*STORM, "rain", "flood", 5, at(7), ["Ayr"], "Rain flooded Ayr"),
        (*STORM, "flood", "outage", 3, at(13), ["Ayr", "Ely"], "Floods cut power"),
        (*STORM, "flood", "closure", 1, at(2), ["Ayr"], "Flood shut the road"),
    ],
}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return workspace_with(tmp_path_factory.mktemp("home"), GRAPHS | TWEETS, [RUN, TWIN])


@pytest.mark.parametrize("name", QUERIES)
def test_each_query_gives_its_known_answer(workspace, name):
    with reading(workspace) as database:
        found = ask(database, QUERIES[name]).rows
    assert [tuple(row) for experiment, *row in found if experiment == "study"] == ANSWERS[name]
    assert len(found) == 2 * len(ANSWERS[name])


def test_the_command_lists_shows_and_runs(workspace, capsys):
    def cookbook(*arguments, status=0):
        assert main(["cookbook", *arguments, "--home", str(workspace.root)]) == status
        return "".join(capsys.readouterr())

    assert [row["name"] for row in json.loads(cookbook("--format", "json"))] == list(QUERIES)
    assert cookbook("repairs", "--sql") == QUERIES["repairs"]
    assert cookbook("common_steps", "--format", "csv").splitlines()[:2] == ["experiment,event,pairs", "study,flood,2"]
    assert "Did you mean 'repairs'?" in cookbook("repair", status=2)
