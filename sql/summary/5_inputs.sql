-- Inputs
-- One row per source of the experiment $1. Recorded chains show only where rows were rejected.
SELECT source, rows_read AS rows, kept, sampled_out AS "left out", duplicates, rejected
FROM source_rows
WHERE experiment = $1 AND (source NOT LIKE 'models.%' OR rejected > 0)
ORDER BY source
