-- Failed checks
-- One row per check that failed in an experiment's last run.
SELECT experiment, table_name AS "table", check_name AS "check", observed
FROM quality_checks
WHERE NOT success AND run_id IN (SELECT max(run_id) FROM runs GROUP BY experiment)
ORDER BY ALL
