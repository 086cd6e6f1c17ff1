-- Models with no new graph
-- One row per experiment, model and method that failed on every pair of a data set. It is never cut short.
SELECT experiment, model, method, count(*) AS pairs, mode(reason ORDER BY reason) AS "commonest reason"
FROM pair_failures
ANTI JOIN (FROM graph_metrics WHERE NOT stale) USING (experiment, setup_id, dataset)
GROUP BY experiment, model, method
ORDER BY experiment, model, method
