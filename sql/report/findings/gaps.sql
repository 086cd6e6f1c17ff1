-- One row per hole in the corpus $2 of the experiment $1, or change of its sources.
SELECT kind, gap_start, gap_end, floor(epoch(gap_start))::BIGINT AS "start", floor(epoch(gap_end))::BIGINT AS "end"
FROM collection_gaps
WHERE experiment = $1 AND corpus = $2
ORDER BY gap_start, kind
