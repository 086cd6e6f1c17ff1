-- Why were input rows rejected, and where should I look first?
-- One row per file and reason.
SELECT experiment, source, file, reason, count(*) AS rejected, min(line) AS first_line
FROM rejected_rows
GROUP BY ALL
ORDER BY rejected DESC, experiment, source, file, reason
LIMIT 25
