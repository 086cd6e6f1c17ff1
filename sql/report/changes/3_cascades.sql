-- Cascades that grew or shrank
-- One row per cascade whose reports differ between the runs $1 and $2, the largest change first.
SELECT
    corpus AS "Corpus",
    classifier AS "Classifier",
    concat_ws(' ', cause, cause_name) || ' → ' || effect AS "Cascade",
    coalesce(sum(tweets) FILTER (run_id = $1), 0) AS "Reports before",
    coalesce(sum(tweets) FILTER (run_id = $2), 0) AS "Reports now"
FROM history.cascades
WHERE run_id IN ($1, $2)
GROUP BY corpus, classifier, cause, cause_name, effect
HAVING "Reports before" <> "Reports now"
ORDER BY abs("Reports now" - "Reports before") DESC, corpus, classifier, cause, cause_name, effect
