-- Ablations on the test split, as in the CaST paper's Table II. F1 is the causal class's, and brackets hold 95% bootstrap intervals.
SELECT
    corpus AS "Corpus",
    classifier AS "Classifier",
    CASE variant WHEN 'full' THEN 'nothing' ELSE replace(variant[4:], '_', ' and ') END AS "Without",
    seeds AS "Seeds",
    figure(accuracy, 3) AS "Accuracy",
    figure("precision", 3) AS "Precision",
    figure(recall, 3) AS "Recall",
    with_interval(f1, f1_low, f1_high) AS "F1",
    figure(macro_f1, 3) AS "Macro F1",
    figure(auc, 3) AS "AUC",
    CASE WHEN variant <> 'full' THEN with_interval(f1_difference, f1_difference_low, f1_difference_high) END
        AS "F1 less the full model's"
FROM ablation_study
WHERE experiment = $1
