-- Trained models
-- One row per classifier of the experiment $1.
SELECT
    classifier AS "Classifier",
    model AS "Method",
    encoder AS "Encoder",
    training_corpora AS "Trained on",
    device AS "Device",
    count(DISTINCT seed) AS "Seeds",
    nullif(count(DISTINCT fold), 0) AS "Folds",
    max(training_pairs) AS "Training pairs"
FROM classifiers
WHERE experiment = $1
GROUP BY ALL
ORDER BY ALL
