-- One row per hole or change of source, in order of time.
SELECT kind, gap_start, gap_end
FROM collection_gaps
WHERE experiment = $experiment AND corpus = $corpus
ORDER BY gap_start, kind
