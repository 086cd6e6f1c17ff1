-- Pairs with no graph (all are in pair_failures)
-- One row per experiment, model and reason.
SELECT experiment, model, count(*) AS pairs, if(will_retry, 'yes', NULL) AS "to retry", reason
FROM pair_failures
GROUP BY experiment, model, will_retry, reason
ORDER BY will_retry DESC, pairs DESC, experiment, model, reason
LIMIT 20
