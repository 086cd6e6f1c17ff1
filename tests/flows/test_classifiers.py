"""An LLM as a classifier, comparing results on posts, and running it all from Python."""

import json
import re

import pytest

from knockon import api
from knockon.examples import EXAMPLE

TWEETS = EXAMPLE.parent / "data" / "tweets.jsonl"
RECORDS = [json.loads(line) for line in TWEETS.read_text("utf-8").splitlines()]


def oracle(body):
    """Knows the labels, and finds no link in other texts."""
    question = body["messages"][-1]["content"]
    text = re.sub(r" \[\d+\]", "", question.partition("\nEvents: ")[0])
    record = next((one for one in RECORDS if one["tweet_text"] == text), None)
    events = sorted(record["events"], key=lambda event: event["span"]) if record else []
    links = [(pair["CAUSE"], pair["EFFECT"]) for pair in record["causal_relation"]["pairs"]] if record else []
    if "\nEvents: " in question:
        numbers = {event["id"]: number for number, event in enumerate(events, 1)}
        return json.dumps({"links": [[numbers[end] for end in link] for link in links]})
    words = {event["id"]: event["trigger"] for event in events}
    return json.dumps({"events": [*words.values()], "links": [[words[end] for end in link] for link in links]})


def first_causes_second(body):
    if "\nEvents: " not in (question := body["messages"][-1]["content"]):
        return '{"events": [], "links": []}'
    return '{"links": [[1, 99]]}' if len(question) % 7 == 0 else '{"links": [[1, 2]]}'


def test_an_llm_is_scored_costed_and_compared(project, llm):
    project.serve("big", llm)
    (project.folder / "new.csv").write_text("text\nThe flood closed the road\nThe storm caused a power outage\n")
    project.settings |= {
        "pairs": {},
        "corpora": {"labelled": {"path": str(TWEETS)}, "new": {"path": "new.csv"}},
        "classifiers": {
            "asked": {"llm": "big", "train": "labelled", "score": "new"},
            "prior": {"model": "word_prior", "train": "labelled"},
        },
    }
    llm.answer = oracle
    first = api.run(project.save(), home=project.home)
    scores = first["score_summary"].filter(classifier="asked").row(0, named=True)
    assert (first.status, scores["model"], scores["f1"], scores["f1_low"]) == ("succeeded", "llm", 1, 1)
    assert first["score_differences"].filter(classifier="asked", versus="prior", metric="f1")["difference"].item() > 0
    raw = first["raw_text_scores"].filter(classifier="asked", finding="links").row(0, named=True)
    assert raw["found_by"] == "llm" and 0.5 < raw["f1_low"] <= raw["f1"] <= raw["f1_high"]
    costs = {row["task"]: row for row in first["classifier_costs"].to_dicts()}
    assert (costs["triggers"]["tweets"], costs["scoring"]["calls"]) == (scores["tweets"], 2)
    assert sum(row["calls"] for row in costs.values()) == len(llm.requests) and costs["raw text"]["prompt_tokens"] > 0
    assert "A: prior in run-000001   B: asked in run-000001" in project.knockon("compare", "prior", "asked").out
    assert "no weights" in project.knockon("export", "classifier", "asked", "--to", project.folder / "copy").err

    llm.answer = first_causes_second
    project.settings["models"]["big"]["revision"] = "2"
    with (project.folder / "new.csv").open("a") as file:
        file.write("Flooding has closed the bridge road tonight\n")
    assert "gave no usable answer" in project.run().err
    assert project.value("SELECT unusable FROM classifier_costs WHERE task = 'triggers'") > 0
    f1 = project.value("SELECT f1 FROM score_summary WHERE classifier = 'asked'")
    printed = project.knockon("compare", "previous", "latest").out
    gap, low, high = map(float, re.search(r"^f1 +1\S* +\S+ +(\S+) +(\S+) to (\S+)", printed, re.M).groups())
    assert gap == pytest.approx(f1 - 1, abs=6e-4) and low < gap < high < 0
    assert "and with B on 0" in printed and any(record["tweet_text"][:30] in printed for record in RECORDS)
    assert re.search(r"new +road_closure +1 +2 +\+1", printed) and re.search(r"new +asked +\w+ → \w+ +0 +1", printed)
    assert re.search(r"B: prior in run-000002 .*\nNo differences", printed)
    # A run's results stay its own.
    assert first["score_summary"].filter(classifier="asked")["f1"].item() == 1


def test_a_run_from_python_that_fails_raises_its_error(project):
    project.settings["graphs"] = [{"models": ["nobody"]}]
    with pytest.raises(api.InputError, match="no model or crowd is named 'nobody'"):
        api.run(project.save(), home=project.home)
    del project.settings["graphs"]
    project.write_csv("pairs.csv", [("a", "b")], header=("one", "one"))
    with pytest.raises(api.InputError, match=r"pairs\.csv"):
        api.run(project.save(), home=project.home)
