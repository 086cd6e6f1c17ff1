-- One row per table whose files differ between the runs $1 and $2.
SELECT DISTINCT table_name
FROM (
    SELECT table_name
    FROM store.run_parts
    WHERE run_id IN ($1, $2) AND table_name <> 'quality_checks'
    GROUP BY table_name, part_id
    HAVING count(DISTINCT run_id) = 1
)
ORDER BY table_name
