"""Both halves through Prefect and Dask, on the example's data, with the smallest real models."""

from knockon.examples import EXAMPLE

DATA = EXAMPLE.parent / "data"


def test_from_files_to_sql_and_then_only_what_changed(project, small_encoder):
    project.settings |= {
        "reference": {"textbook": {"path": str(DATA / "reference.csv")}},
        "models": {"tiny": {"name": "HuggingFaceTB/SmolLM2-135M-Instruct"}},
        "graphs": [{"models": ["tiny"], "mode": "paper", "max_tokens": 24}],
        "corpora": {
            "labelled": {"path": str(DATA / "tweets.jsonl")},
            "flood": {"path": str(DATA / "raw-tweets.csv"), "sample_every": 2, "sample": "chronological"},
        },
        "classifiers": {
            "cast": {
                "train": "labelled",
                "score": ["flood"],
                "encoder": small_encoder,
                "max_epochs": 3,
            }
        },
    }
    printed = project.run().out
    assert "Classifiers" in printed
    assert project.sql("SELECT count(*), min(length(reply)) > 0, min(length(model_revision)) FROM llm_calls") == [
        (4, True, 40)
    ]
    assert project.value("SELECT count(*) FROM graph_edges") > 0
    assert project.value("SELECT count(*) FROM tweets WHERE corpus = 'flood'") == 30
    assert project.sql("SELECT DISTINCT corpus FROM causal_links JOIN classifiers USING (classifier_id)") == [
        ("flood",)
    ]
    assert project.value("SELECT auc FROM classifier_scores WHERE split = 'test'") > 0.5
    assert project.plan() == []

    project.settings["classifiers"]["cast"]["encoder"] = "HuggingFaceTB/SmolLM2-135M-Instruct"
    plan = project.plan()
    assert {work["stage"] for work in plan} >= {"embeddings", "training", "scoring"}
    assert not {work["stage"] for work in plan} & {"tweets", "places", "events", "graphs"}


def test_a_model_that_cannot_be_had_is_named(bare_project):
    bare_project.settings |= {"models": {"m": {"name": "not a model"}}, "graphs": [{"models": ["m"]}]}
    assert "'not a model' is neither a folder nor a Hugging Face id" in bare_project.run(expect=2).err
