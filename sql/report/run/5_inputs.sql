-- Inputs
-- One row per source of the experiment $1. Recorded chains show only where rows were rejected.
SELECT
    source AS "Source",
    rows_read AS "Rows",
    kept AS "Kept",
    sampled_out AS "Left out",
    duplicates AS "Duplicates",
    rejected AS "Rejected"
FROM source_rows
WHERE experiment = $1 AND (source NOT LIKE 'models.%' OR rejected > 0)
ORDER BY source
