"""Files as people collect them, through `knockon run`."""

import json

import pytest

from tests.fakes.platforms import SECONDS


def test_every_refused_file_is_named(project):
    for name in ("a.csv", "b.csv", "c.csv"):
        project.write_csv(name, [("1", "rain")], ("id", "words"))
    project.settings = {
        "compute": project.settings["compute"],
        "corpora": {"one": {"path": ["a.csv", "b.csv"]}, "two": {"path": "c.csv"}},
        "pairs": {"mine": {"path": "c.csv"}},
    }
    outcome = project.knockon("run", project.save())
    assert outcome.status == 2
    assert [outcome.err.count(f"{name}: no column") for name in ("a.csv", "b.csv", "c.csv")] == [1, 1, 2]


def test_a_log_with_no_ids_or_times_and_a_long_article_give_links_and_a_brief(project, scheduler, monkeypatch):
    monkeypatch.setenv("KNOCKON_SCHEDULER", scheduler)
    calls = [[f"Flooding has closed Highway {number} near the farm"] for number in range(30, 36)]
    project.write_csv("calls.csv", calls, ["message"])
    body = "Heavy rain caused flooding in the town. " * 120 + "The storm knocked out power to 2,000 customers."
    article = {"id": "a1", "subreddit": "town", "title": "Diary", "selftext": body, "created_utc": SECONDS}
    (project.folder / "diary.jsonl").write_text(json.dumps(article))
    for name in ("calls.csv", "diary.jsonl"):
        assert project.knockon("read", project.folder / name).status == 0
    cascades = project.sql("SELECT corpus, cause, effect, tweets FROM cascades")
    assert {("calls", "flood", "road_closure", 6), ("diary", "storm", "power_outage", 1)} <= set(cascades)
    for name, quoted in (("calls", "Highway 3"), ("diary", "2,000 customers")):
        assert project.knockon("brief", name, "--to", project.folder / f"{name}.md").status == 0
        brief = (project.folder / f"{name}.md").read_text()
        assert quoted in brief
        assert brief.count("Heavy rain caused") < 20


def expectations(shared_data):
    for folder in (shared_data / "exports", shared_data / "platforms"):
        for line in (folder / "expected.jsonl").read_text().splitlines():
            expected = json.loads(line)
            yield expected | {"path": str(folder / expected["file"]), "name": expected["file"].replace(".", "-")}


@pytest.mark.opt_in
def test_real_exports_give_their_expected_values(project, shared_data):
    files = [file for file in expectations(shared_data) if file["posts"]]
    sections = {"corpus": "corpora", "pairs": "pairs", "reference": "reference"}
    del project.settings["pairs"]
    for file in files:
        section = project.settings.setdefault(sections[file.get("kind", "corpus")], {})
        section[file["name"]] = {"path": file["path"], "columns": file.get("columns") or {}}
    project.run()
    for file in files:
        if file.get("kind", "corpus") != "corpus":
            table = "pairs WHERE dataset" if file["kind"] == "pairs" else "reference_statements WHERE reference"
            rows = project.sql(f"SELECT cause || effect, polarity FROM {table} = ?", file["name"])
            signs = {sign for text, sign in rows if file["sample_text_contains"] in text}
            assert (len(rows), file.get("sample_polarity", min(signs)) in signs) == (file["posts"], True), file
            continue
        span = "strftime(min(posted_at), '%Y-%m-%dT%XZ'), strftime(max(posted_at), '%Y-%m-%dT%XZ')"
        found = project.sql(f"SELECT count(*), {span} FROM tweets WHERE corpus = ?", file["name"])
        assert found == [(file["posts"], file["first"], file["last"])], file
        (place, latitude, longitude), *_ = project.sql(
            "SELECT place, round(latitude, 4), round(longitude, 4) FROM tweets"
            " WHERE corpus = ? AND ends_with(tweet_id, ?) AND contains(text, ?)",
            *(file["name"], file["sample_id"] or "", file["sample_text_contains"]),
        )
        sample = {"sample_place": place, "sample_latitude": latitude, "sample_longitude": longitude}
        assert sample == {key: file.get(key, value) for key, value in sample.items()}, file
