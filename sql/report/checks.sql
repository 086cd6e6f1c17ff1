-- One row: the checks of the last run of the experiment $1 that had any.
SELECT run_id, count(*) FILTER (success) AS passed, count(*) FILTER (NOT success) AS failed
FROM quality_checks
WHERE experiment = $1
GROUP BY run_id
ORDER BY run_id DESC
LIMIT 1
