"""`knockon read`: from files to findings and a brief, with no experiment file."""

import pytest

from knockon.adapters.lake.own_experiments import reading_experiment
from knockon.adapters.lake.workspace import Workspace
from knockon.data_contracts.errors import InputError

POSTS = [
    "Flooding has closed Highway 36 in Lyons, CO",
    "2,000 customers are without power in Longmont, CO",
    "Schwere Überschwemmungen haben heute mehrere Straßen in der Stadt gesperrt",
]


def test_it_prints_the_findings_and_never_takes_over_other_results(project, scheduler, monkeypatch):
    monkeypatch.setenv("KNOCKON_SCHEDULER", scheduler)
    rows = [(str(number), text, f"2020-09-12 1{number}:00") for number, text in enumerate(POSTS)]
    project.write_csv("big flood.csv", rows, ("id", "text", "time"))
    posts, workspace = project.folder / "big flood.csv", Workspace.at(project.home)
    ran = project.knockon("read", posts, "--region", "Colorado")
    assert ran.status == 0
    assert all(words in ran.out for words in ("power_outage", "road_closure", "not measured", "de 1"))
    assert project.sql("SELECT corpus, place FROM impacts WHERE event_type = 'power_outage'") == [
        ("big-flood", "Longmont, CO, US")
    ]
    assert project.knockon("brief", "big-flood", "--to", project.folder / "brief.md").status == 0
    assert "2,000 customers" in (project.folder / "brief.md").read_text()

    namesake = project.folder / "other" / posts.name
    namesake.parent.mkdir()
    namesake.touch()
    assert reading_experiment(workspace, [namesake], None, {}).stem == "big-flood-2"
    own = reading_experiment(workspace, [posts], None, {"sample_every": 1, "region": ["Colorado"]})
    assert own.stem == "big-flood"


@pytest.mark.parametrize(
    ("path", "name", "message"),
    [("absent", None, "no file or folder"), (".", None, "holds the workspace"), ("a.csv", "../x", "--name takes")],
)
def test_bad_arguments_are_refused(tmp_path, path, name, message):
    (tmp_path / "a.csv").touch()
    with pytest.raises(InputError, match=message):
        reading_experiment(Workspace(tmp_path / "home"), [tmp_path / path], name, {})
