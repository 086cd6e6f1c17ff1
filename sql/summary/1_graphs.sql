-- Graphs
-- One row per set-up and data set of the experiment $1. Verdicts are summed over references, and are the
-- semantic matcher's where both ran.
WITH verdicts AS (
    SELECT setup_id, dataset, sum(valid) AS valid, sum(invalid) AS invalid
    FROM (
        FROM validity_summary
        WHERE experiment = $1
        QUALIFY matcher = max(matcher) OVER (PARTITION BY setup_id, dataset)
    )
    GROUP BY ALL
),

kept AS (
    SELECT setup_id, dataset, count(*) AS stale_graphs FROM graph_metrics WHERE experiment = $1 AND stale GROUP BY ALL
)

SELECT
    dataset AS pairs,
    summary.model,
    concat_ws(' ', summary.method, iterations, nullif(crowd, 'post_hoc')) AS method,
    summary.mode,
    if(count(DISTINCT seed) OVER () > 1, seed, NULL) AS seed,
    graphs,
    stale_graphs AS stale,
    round(density_mean, 3) AS density,
    round(longest_path_mean, 2) AS path,
    round(connectivity_mean, 3) AS "conn.",
    valid,
    invalid
FROM structure_summary AS summary
JOIN setups USING (experiment, setup_id)
LEFT JOIN kept USING (setup_id, dataset)
LEFT JOIN verdicts USING (setup_id, dataset)
WHERE experiment = $1
ORDER BY dataset, summary.method, crowd NULLS FIRST, summary.model, summary.mode, iterations, setups.seed
