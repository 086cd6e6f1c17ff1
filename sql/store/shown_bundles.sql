-- One row per bundle that `main` shows: each experiment's last results, and every run's checks.
-- Of the input tables, $1, it shows those of a run that has failed since, as they may be why it failed.
WITH standing AS (
    SELECT experiment, max(run_id) AS last_run_id, arg_max(results_run_id, run_id) AS run_id
    FROM runs
    WHERE results_run_id IS NOT NULL
    GROUP BY experiment
),

failed_since AS (
    SELECT experiment, table_name, max(parts.run_id) AS run_id
    FROM store.run_parts AS parts
    LEFT JOIN standing USING (experiment)
    WHERE list_contains($1, table_name) AND parts.run_id > coalesce(last_run_id, '')
    GROUP BY experiment, table_name
)

SELECT bundles.*
FROM store.run_bundles AS bundles
LEFT JOIN standing USING (experiment)
LEFT JOIN failed_since USING (experiment, table_name)
WHERE table_name = 'quality_checks' OR bundles.run_id = coalesce(failed_since.run_id, standing.run_id)
