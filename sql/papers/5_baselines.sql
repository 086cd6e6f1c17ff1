-- Classifiers on the test split, as in the CaST paper's Table I. F1 is the causal class's, and brackets hold 95% bootstrap intervals.
SELECT
    corpus AS "Corpus",
    classifier AS "Classifier",
    seeds AS "Seeds",
    figure(accuracy, 3) AS "Accuracy",
    figure("precision", 3) AS "Precision",
    figure(recall, 3) AS "Recall",
    with_interval(f1, f1_low, f1_high) AS "F1",
    figure(macro_f1, 3) AS "Macro F1",
    figure(undirected_f1, 3) AS "Undirected F1",
    figure(auc, 3) AS "AUC",
    versus AS "Versus",
    with_interval(f1_difference, f1_difference_low, f1_difference_high) AS "F1 difference"
FROM baseline_comparison
WHERE experiment = $1
