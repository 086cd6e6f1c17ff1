-- Models with no new graph
-- One row per model and method of the experiment $1 that failed on every pair of a data set. It is never cut short.
SELECT model, method, count(*) AS pairs, mode(reason ORDER BY reason) AS "commonest reason"
FROM pair_failures
ANTI JOIN (FROM graph_metrics WHERE NOT stale) USING (experiment, setup_id, dataset)
WHERE experiment = $1
GROUP BY model, method
ORDER BY model, method
