-- Gaps in the collection (counts there say nothing of the disaster)
-- One row per hole or change of source in the experiment $1.
SELECT
    corpus,
    kind,
    strftime(gap_start, '%Y-%m-%d %H:%M') AS "from (UTC)",
    strftime(nullif(gap_end, gap_start), '%Y-%m-%d %H:%M') AS "to",
    source
FROM collection_gaps
WHERE experiment = $1
ORDER BY corpus, gap_start, kind, source
LIMIT 10
