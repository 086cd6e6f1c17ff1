-- Rejected rows (all are in rejected_rows)
-- One row per file and reason.
SELECT experiment, source, file, count(*) AS rows, min(line) AS "first line", reason
FROM rejected_rows
GROUP BY experiment, source, file, reason
ORDER BY rows DESC, experiment, source, "first line"
LIMIT 20
