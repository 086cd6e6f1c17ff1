-- Checks
-- One row per experiment, for the last run that had anything to check.
SELECT experiment, run_id AS run, count(*) FILTER (success) AS passed, count(*) FILTER (NOT success) AS failed
FROM quality_checks
GROUP BY experiment, run_id
QUALIFY run_id = max(run_id) OVER (PARTITION BY experiment)
ORDER BY experiment
