-- One row per run of the experiment $1 whose results are kept, the latest first: at most two.
SELECT run_id, started_at, settings, versions
FROM runs
WHERE experiment = $1 AND results_run_id = run_id AND NOT pruned
ORDER BY run_id DESC
LIMIT 2
