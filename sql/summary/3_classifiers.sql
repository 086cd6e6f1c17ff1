-- Classifiers
-- One row per trained model and tested corpus of the experiment $1.
SELECT
    classifiers.classifier,
    seed,
    fold,
    corpus AS "tested on",
    round(accuracy, 3) AS accuracy,
    round("precision", 3) AS "precision",
    round(recall, 3) AS recall,
    round(f1, 3) AS f1,
    round(macro_f1, 3) AS "macro f1",
    round(auc, 3) AS auc
FROM classifier_scores
JOIN classifiers USING (experiment, classifier_id)
WHERE experiment = $1 AND split = 'test'
ORDER BY ALL
