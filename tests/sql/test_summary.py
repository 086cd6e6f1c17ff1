from knockon.adapters.warehouse.summary import summarise
from tests.fakes.results import rows, workspace_with


def test_a_cross_validated_classifiers_scores_name_their_folds(tmp_path):
    tables = {
        "classifiers": rows("classifier_id fold", ("a", 2), ("b", 1), classifier="cast", seed=0),
        "classifier_scores": rows("classifier_id f1", ("a", 0.25), ("b", 0.5), corpus="news", split="test"),
    }
    scores = summarise(workspace_with(tmp_path, tables), "study")["Classifiers"].named_rows()
    assert [(row["fold"], row["f1"]) for row in scores] == [(1, 0.5), (2, 0.25)]
