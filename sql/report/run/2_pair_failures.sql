-- Pairs with no graph
-- One row per pair and reason in the experiment $1, those that the next run tries again first.
SELECT
    cause || ' → ' || effect AS "Pair",
    dataset || ' · ' || pair_id AS "Data set and id",
    string_agg(DISTINCT model, ', ' ORDER BY model) AS "Models",
    string_agg(DISTINCT method || ', ' || mode, '; ' ORDER BY method || ', ' || mode) AS "Method",
    plain_reason(reason, will_retry) AS "Reason"
FROM pair_failures
LEFT JOIN pairs USING (experiment, dataset, pair_id)
WHERE experiment = $1
GROUP BY dataset, pair_id, cause, effect, will_retry, reason
ORDER BY will_retry DESC, dataset, cause, effect, pair_id, reason
