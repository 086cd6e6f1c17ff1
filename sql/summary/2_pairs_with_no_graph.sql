-- Pairs with no graph
-- One row per reason in the experiment $1, those that the next run tries again first.
SELECT
    string_agg(DISTINCT model, ', ' ORDER BY model) AS models,
    count(*) AS pairs,
    if(will_retry, 'yes', NULL) AS "to retry",
    reason
FROM pair_failures
WHERE experiment = $1
GROUP BY will_retry, reason
ORDER BY will_retry DESC, pairs DESC, reason
LIMIT 10
