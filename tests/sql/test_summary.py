from knockon.adapters.lake.records import RunRecord, now
from knockon.adapters.warehouse.summary import closing_line, summarise, troubles
from tests.fakes.results import rows, workspace_with


def test_a_cross_validated_classifiers_scores_name_their_folds(tmp_path):
    tables = {
        "classifiers": rows("classifier_id fold", ("a", 2), ("b", 1), classifier="cast", seed=0),
        "classifier_scores": rows("classifier_id f1", ("a", 0.25), ("b", 0.5), corpus="news", split="test"),
    }
    scores = summarise(workspace_with(tmp_path, tables), "study")["Classifiers"].named_rows()
    assert [(row["fold"], row["f1"]) for row in scores] == [(1, 0.5), (2, 0.25)]


def test_a_long_list_of_failures_counts_the_rest_and_hides_no_failed_model(tmp_path):
    names = "setup_id model reason will_retry"
    scattered = [("s", "shaky", f"fault {number:02}", True) for number in range(24)]
    hopeless = [(f"s{number}", f"dead {number}", f"refused {number}", False) for number in range(3)]
    tables = {
        "pair_failures": rows(names, *scattered, *hopeless, dataset="mine", method="chains"),
        "graph_metrics": rows("setup_id model", ("s", "shaky"), dataset="mine", stale=False),
    }
    workspace = workspace_with(tmp_path, tables)
    summary, status = summarise(workspace, "study"), troubles(workspace)
    assert summary["Pairs with no graph"].rows[-1][0] == "and 17 more"
    assert status["Pairs with no graph (all are in pair_failures)"].rows[-1][0] == "and 7 more"
    for answers in (summary, status):
        failed = [(row["model"], row["commonest reason"]) for row in answers["Models with no new graph"].named_rows()]
        assert failed == [(f"dead {number}", f"refused {number}") for number in range(3)]


def test_a_list_that_just_fits_has_no_more(tmp_path):
    failures = rows("reason", *((f"fault {number}",) for number in range(10)), model="shaky", will_retry=True)
    answers = summarise(workspace_with(tmp_path, {"pair_failures": failures}), "study")
    assert [row["models"] for row in answers["Pairs with no graph"].named_rows()] == ["shaky"] * 10


def test_the_closing_line_says_what_failed_in_an_incomplete_run():
    given = {"number": 1, "experiment": "study", "started_at": now(), "settings": "{}", "versions": {}}
    record = RunRecord(**given, status="incomplete", results_run_id="run-000001", error="labels: the budget ran out")
    assert closing_line(record).endswith("\nlabels: the budget ran out")
    assert "no reply" not in closing_line(record)
