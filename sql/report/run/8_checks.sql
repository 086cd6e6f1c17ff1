-- Checks by table
-- One row per table that was checked in the last run of the experiment $1 that had checks.
SELECT table_name AS "Table", count(*) FILTER (success) AS "Passed", count(*) FILTER (NOT success) AS "Failed"
FROM quality_checks
WHERE run_id = (SELECT max(run_id) FROM quality_checks WHERE experiment = $1)
GROUP BY table_name
ORDER BY "Failed" DESC, table_name
