-- Edges gained and lost
-- One row per pair whose edges differ, those that differ most first, below a row for all pairs.
WITH counts AS (
    SELECT
        dataset,
        pair_id,
        pair,
        count(*) FILTER (change = 'gained') AS gained,
        count(*) FILTER (change = 'lost') AS lost,
        count(*) FILTER (change = 'kept') AS kept
    FROM compared_edges
    JOIN compared_graphs USING (run_id, setup_id, dataset, pair_id)
    WHERE run_id = $1 AND setup_id = $2
    GROUP BY GROUPING SETS ((), (dataset, pair_id, pair))
)

SELECT dataset, pair_id, coalesce(pair, 'all pairs') AS pair, gained, lost, kept
FROM counts
WHERE gained + lost > 0
ORDER BY gained + lost DESC, dataset NULLS FIRST, pair_id
