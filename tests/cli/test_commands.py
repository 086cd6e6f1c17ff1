import csv
import io
import json
import os
import pty
import shutil
import subprocess
import sys

import pytest

from knockon.adapters.readers.experiment_file import read_experiment
from knockon.cli.main import main

AWKWARD = ["=1+1", "[bold red]x[/] \x1b[2J", 'a,"b"\nc', "'; DROP TABLE pairs; --"]


@pytest.fixture(scope="module")
def empty_workspace(tmp_path_factory):
    """An experiment with no sections has nothing to compute, and still makes a database."""
    folder = tmp_path_factory.mktemp("empty")
    (folder / "study.toml").write_text("")
    assert main(["run", str(folder / "study.toml"), "--home", str(folder / "home")]) == 0
    return folder / "home"


@pytest.fixture
def empty_results(bare_project, empty_workspace):
    bare_project.settings = {}
    bare_project.save()
    shutil.copytree(empty_workspace, bare_project.home)
    return bare_project


def test_sql_keeps_text_as_text_in_every_format(empty_results):
    values = ", ".join("'" + text.replace("'", "''") + "'" for text in AWKWARD)
    query = f"SELECT unnest([{values}]) AS text, -1.5 AS number"

    as_json = json.loads(empty_results.knockon("sql", query, "--format", "json").out)
    assert as_json == [{"text": text, "number": -1.5} for text in AWKWARD]
    as_csv = list(csv.reader(io.StringIO(empty_results.knockon("sql", query, "--format", "csv").out)))
    assert as_csv[1:] == [[text, "-1.5"] for text in ["'=1+1", *AWKWARD[1:]]]
    listed = empty_results.knockon("sql", "SELECT ['Łódź', chr(155)] AS places", "--format", "csv").out
    assert list(csv.reader(io.StringIO(listed)))[1] == ['["Łódź", "\\u009b"]']
    table = empty_results.knockon("sql", query).out
    assert "[bold red]x[/] \\x1b[2J" in table
    assert "\x1b" not in table


@pytest.mark.parametrize(
    ("query", "message"),
    [("DELETE FROM runs", "read-only"), ("FROM graph_edge", "graph_edges"), ("SELEC 1", "syntax"), (" ", "empty")],
)
def test_a_bad_query_gets_a_message(empty_results, query, message):
    outcome = empty_results.knockon("sql", query)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


@pytest.mark.parametrize("command", [["sql", "SELECT 1"], ["status"], ["prune", "--keep", "1"], ["run", "no.toml"]])
def test_a_command_with_nothing_to_work_on_says_so_and_creates_nothing(bare_project, command):
    outcome = bare_project.knockon(*command)
    assert outcome.status == 2
    assert outcome.err.startswith("error: ")
    assert not bare_project.home.exists()


def test_a_missing_column_is_bad_input_and_is_recorded(bare_project):
    bare_project.write_csv("pairs.csv", [("a", "b")], header=("cause", "colour"))
    assert "effect" in bare_project.run(expect=2).err
    assert "pairs.csv" in bare_project.knockon("status").out


def test_init_writes_an_experiment_and_overwrites_nothing(bare_project):
    folder = bare_project.folder / "new"
    assert bare_project.knockon("init", folder).status == 0
    assert read_experiment(folder / "experiment.toml").pairs
    (folder / "experiment.toml").write_text("mine")
    assert bare_project.knockon("init", folder).status == 2
    assert (folder / "experiment.toml").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "spared"),
    [(["sql", "SELECT 1"], {"polars", "pydantic"}), (["run", "study.toml"], set())],
)
def test_quick_commands_import_no_heavy_library(empty_results, arguments, spared):
    script = "import sys; from knockon.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, *arguments, "--home", empty_results.home]
    printed = subprocess.run(command, cwd=empty_results.folder, capture_output=True, text=True, check=True).stdout
    heavy = {"prefect", "distributed", "torch", "transformers", "great_expectations", "openai", "pandas", *spared}
    assert heavy & set(printed.splitlines()[-1].split()) == set()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Usage"),
        (["export"], "graphs"),
        (["rnu"], '"run"'),
        (["sql"], "QUERY"),
        (["sql", "SELECT 1", "--format", "xml"], "json"),
        (["explain", "rain", "--verbose"], "no such option"),
        (["fetch"], "NAMES"),
        (["prune", "--keep", "few"], "--keep"),
        (["prune", "--ke", "1"], "--ke"),
        (["schedule", "a.toml"], "--cron"),
        (["schedule", "a.toml", "--cron", "0 2 * * *", "--every", "5"], "either"),
        (["explain", "a", "b", "--experiment", "a.toml", "--url", "x"], "not both"),
    ],
)
def test_bad_usage_exits_with_2(bare_project, arguments, message):
    outcome = bare_project.knockon(*arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


@pytest.mark.parametrize("place", range(4))
def test_home_may_stand_anywhere_and_a_query_may_open_with_a_comment(empty_results, capsys, place):
    words = ["sql", "--format=json", "-- a=b, or --home\nSELECT -1 AS n"]
    words[place:place] = ["--home", str(empty_results.home)]
    assert main(words) == 0
    assert json.loads(capsys.readouterr().out) == [{"n": -1}]


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_sql_passes_no_escape_code_to_a_terminal(empty_results, form):
    text = "'x' || chr(27) || ']0;title' || chr(7) || chr(155)"
    query = f"SELECT {text} AS \"\x1b]0;name\", [{text}] AS list, {{'key': {text}}} AS struct"
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "knockon.cli", "sql", query, "--format", form, "--home", empty_results.home]
    subprocess.run(command, stdout=terminal, check=True, env=os.environ | {"COLUMNS": "200"})
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    assert shown.count("]0;title") == 3
    assert not any(code in shown for code in ("\x1b]", "\x07", "\x9b"))


@pytest.mark.parametrize(("path", "message"), [("~no-such-user/x.csv", "no user"), ("loop/x.csv", "loop")])
@pytest.mark.parametrize(
    "command",
    [
        "status --home={}",
        "run {}",
        "plan {}",
        "schedule {} --every 60",
        "init {}",
        "explain a b --experiment {}",
        "report --to {}",
        "review storm --to {}",
        "export query SELECT --to {}",
        "export graphs --to {}",
    ],
)
def test_a_path_that_leads_nowhere_gets_a_message(tmp_path, monkeypatch, capsys, command, path, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "loop").symlink_to("loop")
    assert main(command.format(path).split()) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["loop"]


def test_a_tilde_is_the_users_home_and_an_empty_home_is_the_default(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("KNOCKON_HOME", str(tmp_path / "usual"))
    assert main(["init", "~/mine"]) == 0
    assert (tmp_path / "mine" / "experiment.toml").exists()
    assert main(["status", "--home", ""]) == 2
    assert "usual has no runs" in capsys.readouterr().err
