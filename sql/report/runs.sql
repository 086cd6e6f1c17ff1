-- One row per run of the experiment $1, the latest first: at most 15.
SELECT run_id, started_at, finished_at, status, results_run_id, error, new_calls, new_tokens
FROM runs
WHERE experiment = $1
ORDER BY run_id DESC
LIMIT 15
