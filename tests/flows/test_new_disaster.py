"""From raw tweets and no labels, through cascades, to graphs; and what a user does next."""

import csv
import json

from tests.fakes.answers import plausible_answer

TWEETS = [
    "Flooding closed the bridge in Boulder, CO",
    "Roads closed by flooding near Longmont, CO this morning",
    "The earthquake damaged the old church",
]


def restating(body):
    if "response_format" not in body:
        return plausible_answer(body)
    is_flood = "bridge" in body["messages"][-1]["content"] or "Roads" in body["messages"][-1]["content"]
    cause, effect = ("river flooding", "road closures") if is_flood else ("earthquakes", "building damage")
    return json.dumps({"cause": cause, "effect": effect})


def test_one_run_goes_from_raw_tweets_to_graphs_and_its_classifier_can_be_corrected_and_kept(project, llm):
    rows = [(str(number), text, f"2013-09-12 1{number}:00") for number, text in enumerate(TWEETS)]
    project.write_csv("tweets.csv", rows, ("id", "text", "time"))

    def while_the_file_changes(body):
        project.write_csv("tweets.csv", rows[:1], ("id", "text", "time"))
        return restating(body)

    llm.answer = while_the_file_changes
    project.serve("big", llm)
    project.settings |= {
        "corpora": {"storm": {"path": "tweets.csv"}},
        "classifiers": {"words": {"score": "storm"}},
        "pairs": {"found": {"cascades": "storm", "model": "big", "limit": 2}},
        "graphs": [{"models": ["big"]}],
    }
    assert {work["stage"]: work["calls"] for work in project.plan()}["cascade_pairs"] == 2
    project.run()
    assert project.sql("SELECT cause, effect, tweets FROM cascade_summary ORDER BY tweets DESC") == [
        ("flood", "road_closure", 2),
        ("earthquake", "building_damage", 1),
    ]
    assert project.sql("SELECT cause, effect FROM pairs JOIN graph_metrics USING (dataset, pair_id) ORDER BY ALL") == [
        ("earthquakes", "building damage"),
        ("river flooding", "road closures"),
    ]
    assert project.sql("SELECT method, calls FROM token_use ORDER BY ALL") == [("bridge", 2), ("chains", 2)]
    llm.answer = restating
    project.write_csv("tweets.csv", rows, ("id", "text", "time"))
    assert project.plan() == []

    sheet = project.folder / "review.csv"
    assert project.knockon("review", "storm", "--to", sheet).status == 0
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        asked = list(csv.DictReader(file))
    project.write_csv(sheet.name, [(row | {"causal": "no"}).values() for row in asked], asked[0].keys())
    assert project.knockon("export", "classifier", "words", "--to", project.folder / "kept").status == 0

    links = project.sql("SELECT cause_event_id, effect_event_id, is_causal FROM causal_links ORDER BY ALL")
    project.settings["classifiers"] = {"words": {"saved": "kept", "score": "storm"}}
    project.settings["corpora"]["storm"]["corrections"] = sheet.name
    project.run()
    assert project.sql("SELECT cause_event_id, effect_event_id, is_causal FROM causal_links ORDER BY ALL") == links
    assert project.sql("SELECT DISTINCT labelled_causal FROM causal_links") == [(False,)]
    assert project.sql("SELECT was_saved, training_corpora FROM classifiers") == [(True, "CrisisLex, IDRISI, written")]
