-- Failed checks
-- One row per check that failed in the last run of the experiment $1.
SELECT table_name AS "Table", check_name AS "Check", observed AS "Found"
FROM quality_checks
WHERE NOT success AND run_id = (SELECT max(run_id) FROM runs WHERE experiment = $1)
ORDER BY ALL
