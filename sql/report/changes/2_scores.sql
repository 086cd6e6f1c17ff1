-- Scores that moved
-- One row per classifier and tested corpus whose F1 differs between the runs $1 and $2.
SELECT
    corpus AS "Corpus",
    classifier AS "Classifier",
    variant AS "Variant",
    figure(a.estimate, 3) AS "F1 before",
    figure(b.estimate, 3) AS "F1 now"
FROM history.score_intervals AS a
JOIN history.score_intervals AS b USING (corpus, classifier, variant, metric)
WHERE a.run_id = $1 AND b.run_id = $2 AND metric = 'f1' AND a.estimate <> b.estimate
ORDER BY ALL
