-- One row per table: the parts that the experiment $1 had before the run $2, and that run has no longer.
WITH earlier AS (
    SELECT table_name, max(run_id) AS run_id
    FROM store.run_parts
    WHERE experiment = $1 AND run_id < $2
    GROUP BY table_name
)

SELECT table_name, list(part_id)
FROM store.run_parts
JOIN earlier USING (table_name, run_id)
WHERE part_id NOT IN (SELECT part_id FROM store.run_parts WHERE run_id = $2)
GROUP BY table_name
