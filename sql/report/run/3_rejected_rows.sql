-- Rejected rows
-- One row per file of the experiment $1 and reason.
SELECT source AS "Source", file AS "File", reason AS "Reason", count(*) AS "Rows", min(line) AS "First line"
FROM rejected_rows
WHERE experiment = $1
GROUP BY source, file, reason
ORDER BY count(*) DESC, source, min(line)
