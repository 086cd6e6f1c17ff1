-- Pairs with no graph
-- One row per reason in the experiment $1, those that the next run tries again first.
SELECT
    reason AS "Reason",
    string_agg(DISTINCT model, ', ' ORDER BY model) AS "Models",
    CASE WHEN will_retry THEN 'yes' END AS "To retry",
    count(*) AS "Graphs missing"
FROM pair_failures
WHERE experiment = $1
GROUP BY will_retry, reason
ORDER BY will_retry DESC, count(*) DESC, reason
