-- Warnings
-- One row per check that warned in the last run of the experiment $1, or in the run whose results it found unchanged.
SELECT table_name AS "Table", check_name AS "Check", observed AS "Found"
FROM quality_checks
WHERE warning AND run_id = (SELECT max_by(coalesce(results_run_id, run_id), run_id) FROM runs WHERE experiment = $1)
ORDER BY ALL
