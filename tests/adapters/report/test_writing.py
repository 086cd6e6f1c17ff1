"""What the report's file holds, and when it is written."""

import base64
import gzip
import json
import re
from pathlib import Path

import numpy as np
import pytest

from knockon.adapters.lake.atomic import write_text
from knockon.adapters.report import explorer, results
from knockon.adapters.report.coasts import map_around
from knockon.adapters.report.paths import data_docs_path, report_path
from knockon.adapters.report.writing import write_report
from knockon.cli.main import main
from knockon.data_contracts.errors import KnockonError
from knockon.flows.ledger import Run
from tests.adapters.report.sample import MARKUP, runs
from tests.fakes.results import rows, workspace_with
from tests.project import PAIRS


def sections(file):
    return re.findall(r'<section id="(\w+)"', file.read_text("utf-8"))


def block(file, name):
    packed = re.search(f'id="block-{name}">([^<]*)', file.read_text("utf-8"))
    return json.loads(gzip.decompress(base64.b64decode(packed[1])))


def test_a_mean_has_a_t_interval_and_one_graph_has_none(report):
    ash, elm = (row for row in block(report, "leaderboard") if row["measure"] == "Longest path")
    # Paths of 3 and 1 have a standard error of 1, and t with one degree of freedom is 12.706.
    assert (ash["estimate"], ash["low"], ash["high"]) == pytest.approx((2, -10.706, 14.706), abs=1e-3)
    assert (elm["estimate"], elm["low"]) == (2, None)


def test_pairs_past_the_limit_are_left_out_and_counted(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(explorer, "MAX_EDGES", 10)
    file = write_report(workspace, "study", tmp_path / "small.html")
    assert [(pair["pair_id"], pair["pairs"]) for pair in block(file, "pairs")["pairs"]] == [("p1", 3), ("p2", 3)]
    assert len(block(file, "pair-0")) == 5
    assert "block-pair-2" not in file.read_text("utf-8")


def test_a_first_run_that_failed_has_its_error_and_nothing_else(tmp_path):
    file = write_report(workspace_with(tmp_path, {"runs": runs("failed", None, MARKUP)}))
    text = file.read_text("utf-8")
    assert sections(file) == ["run"]
    assert "&lt;img src=x" in text and "<img" not in text and 'id="block-' not in text


def test_a_run_that_got_as_far_as_tweets_shows_its_warnings_and_leads_to_its_data_docs(tmp_path):
    warned = rows("success warning observed", (True, True, MARKUP), (True, False, "fine"))
    tables = {
        "runs": runs("incomplete", error="no labels"),
        "tweets": rows("tweet_id", ["1"]),
        "quality_checks": warned,
    }
    workspace = workspace_with(tmp_path / "a home", tables)
    write_text(data_docs_path(workspace, "study"), "")
    file = write_report(workspace, target=tmp_path / "report.html")
    text = file.read_text("utf-8")
    assert sections(file) == ["run"] and "<b>1</b>post" in text and "no labels" in text
    assert "The checks gave 1 warning." in text and "&lt;img src=x" in text
    assert 'href="a%20home/reports/checks/study.html"' in text


def test_the_command(workspace, tmp_path, capsys):
    home = ["--home", str(workspace.root)]
    assert main(["report", *home]) == 0
    file = Path(capsys.readouterr().out.strip())
    assert file == workspace.reports / "twin.html"
    assert sections(file) == ["explorer", "leaderboard", "classifiers", "papers", "run"]

    for arguments, message in [
        ([*home, "--experiment", "stud"], "no experiment named 'stud'"),
        ([*home, "--to", str(tmp_path)], "is a folder"),
        (["--home", str(tmp_path)], "has no results yet"),
    ]:
        assert main(["report", *arguments]) == 2
        assert message in capsys.readouterr().err


def test_each_name_has_a_file_of_its_own_in_the_reports_folder(workspace):
    names = ["study", "Study", "../study", "a/b", "a:b", "洪水", "干旱", "é" * 100]
    paths = [report_path(workspace, name) for name in names]
    assert len({path.name.lower() for path in paths}) == len(names)
    assert all(path.parent == workspace.reports and re.fullmatch(r"\w[\w-]*\.html", path.name) for path in paths)


def test_the_map_has_land_and_sea_where_they_are():
    land = map_around([{"latitude": 29.76, "longitude": -95.36, "reports": 1}])["sheets"][-1]["land"]
    points = np.array(land.replace("M", " nan nan ").split(), float).reshape(-1, 2)

    def is_land(x, y):
        # A ray from a point inside crosses the outlines an odd number of times.
        (x0, y0), (x1, y1) = points[:-1].T, points[1:].T
        with np.errstate(all="ignore"):
            return np.sum(((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))) % 2 == 1

    assert is_land(-95.36, 29.76) and is_land(-98.5, 33.0)
    assert not is_land(-94.0, 28.0) and not is_land(-94.85, 29.6)


def test_every_run_leaves_a_report_and_survives_a_fault_in_it(project, monkeypatch):
    file = project.home / "reports" / "study.html"
    project.record_chains("m", {pair: [[pair[0], "damage", pair[1]]] for pair in PAIRS})
    project.settings["graphs"] = [{"models": ["m"]}]
    project.settings["pairs"]["mine"]["limit"] = 3
    assert f"The report is {file}" in project.run().out
    assert sections(file) == ["explorer", "leaderboard", "papers", "run"]

    project.record_chains("m", {pair: [[pair[0], "damage", "loss", pair[1]]] for pair in PAIRS})
    project.settings["pairs"]["mine"]["limit"] = 4
    project.run()
    changes = file.read_text("utf-8").partition('<section id="changes"')[2].partition("</section>")[0]
    cells = " ".join(re.findall("<td[^>]*>([^<]*)", changes))
    assert "pairs.mine.limit 3 4" in cells and "m chains clean 3 6 3 3" in cells and "graph_edges 6 12" in cells

    def fault(*arguments):
        raise KnockonError("no ink")

    # Neither an unchanged run nor a failed one gathers the results again.
    monkeypatch.setattr(results, "gather_results", fault)
    assert "no ink" not in project.run().err
    assert "unchanged since run-000002" in file.read_text("utf-8")
    with monkeypatch.context() as patch:
        patch.setattr(Run, "check_sources", fault)
        assert f"The report is {file}" in project.run(expect=1).out
    assert "The results below are those of run-000002" in file.read_text("utf-8")

    (file.parent / ".study.json").write_text("{")
    outcome = project.run()
    assert "report was not written: no ink" in outcome.err and "The report is" not in outcome.out
    assert project.value("SELECT status FROM runs ORDER BY run_id DESC LIMIT 1") == "succeeded"
