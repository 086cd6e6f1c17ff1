-- One row per compared set-up, data set and metric: the paired difference, with a percentile bootstrap over pairs.
WITH measured AS (
    SELECT
        run_id,
        setup_id,
        dataset,
        pair_id,
        graph_id,
        unnest(['nodes', 'edges', 'density', 'longest_path', 'connectivity', 'has_cycle']) AS metric,
        unnest([nodes, edges, density, longest_path, connectivity, has_cycle::INTEGER]) AS amount
    FROM history.graph_metrics
),

paired AS MATERIALIZED (
    SELECT
        graphs.* EXCLUDE (pair, graph_id_a, graph_id),
        x.metric,
        x.amount AS amount_a,
        y.amount AS amount_b,
        dense_rank() OVER (ORDER BY graphs.run_id, graphs.setup_id, graphs.dataset, x.metric) AS comparison,
        row_number() OVER (
            PARTITION BY graphs.run_id, graphs.setup_id, graphs.dataset, x.metric ORDER BY graphs.pair_id
        ) - 1 AS place
    FROM compare_graphs($a, $b) AS graphs
    JOIN measured AS x ON x.run_id = graphs.run_id_a AND x.graph_id = graphs.graph_id_a
    JOIN measured AS y ON y.run_id = graphs.run_id AND y.graph_id = graphs.graph_id AND y.metric = x.metric
    WHERE x.amount IS NOT NULL AND y.amount IS NOT NULL
),

means AS MATERIALIZED (
    SELECT
        * EXCLUDE (pair_id, amount_a, amount_b, place),
        count(*) AS pairs,
        avg(amount_a) AS mean_a,
        avg(amount_b) AS mean_b,
        avg(amount_b - amount_a) AS difference,
        min(amount_b - amount_a) < max(amount_b - amount_a) AS varies
    FROM paired
    GROUP BY ALL
),

-- A hash stands in for random numbers, so that the interval is the same each time it is asked for.
draws AS (
    SELECT comparison, resample, (hash(resample * pairs + place) % pairs::UBIGINT)::BIGINT AS place
    FROM paired
    JOIN (SELECT comparison, pairs FROM means WHERE varies) USING (comparison)
    CROSS JOIN range(2000) AS resamples (resample)
),

resampled AS (
    SELECT comparison, avg(amount_b - amount_a) AS difference
    FROM draws
    JOIN paired USING (comparison, place)
    GROUP BY comparison, resample
),

intervals AS (
    SELECT comparison, quantile_cont(difference, 0.025) AS low, quantile_cont(difference, 0.975) AS high
    FROM resampled
    GROUP BY comparison
),

other_seeds AS (
    SELECT run_id, own.setup_id, other.setup_id AS other_setup_id
    FROM history.setups AS own
    JOIN history.setups AS other USING (run_id, model, method, mode, min_agreement, prompt_hash, settings)
    WHERE own.seed != other.seed AND own.crowd IS NOT DISTINCT FROM other.crowd
),

either_side AS (
    SELECT comparison, run_id, setup_id, dataset, pair_id, metric, amount_b AS own_amount FROM paired
    UNION
    SELECT comparison, run_id_a, setup_id_a, dataset, pair_id, metric, amount_a FROM paired
),

seed_differences AS (
    SELECT comparison, abs(avg(m.amount - own_amount)) AS difference
    FROM either_side AS own
    JOIN other_seeds USING (run_id, setup_id)
    JOIN measured AS m
        ON m.run_id = own.run_id AND m.setup_id = other_setup_id
        AND m.dataset = own.dataset AND m.pair_id = own.pair_id AND m.metric = own.metric
    GROUP BY comparison, own.run_id, own.setup_id, other_setup_id
),

noise AS (
    SELECT comparison, avg(difference) AS seed_noise FROM seed_differences GROUP BY comparison
)

SELECT
    means.* EXCLUDE (comparison, varies),
    CASE WHEN pairs > 1 THEN coalesce(low, difference) END AS low,
    CASE WHEN pairs > 1 THEN coalesce(high, difference) END AS high,
    seed_noise
FROM means
LEFT JOIN intervals USING (comparison)
LEFT JOIN noise USING (comparison)
