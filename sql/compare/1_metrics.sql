-- Metrics
-- One row per data set and metric of the set-up $2 in the run $1, unless nothing at all has moved.
SELECT
    dataset,
    metric,
    pairs,
    round(mean_a, 3) AS "A",
    round(mean_b, 3) AS "B",
    printf('%+.3f', difference) AS "B − A",
    printf('%+.3f to %+.3f', low, high) AS "95% interval",
    round(seed_noise, 3) AS "seed noise"
FROM compared_metrics
WHERE run_id = $1 AND setup_id = $2
    AND EXISTS (FROM compared_edges WHERE run_id = $1 AND setup_id = $2 AND change != 'kept')
ORDER BY dataset, list_position(['nodes', 'edges', 'density', 'longest_path', 'connectivity'], metric)
