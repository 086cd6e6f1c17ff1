-- One row per compared set-up and pair that both sides were given, under the same id and in the same words.
WITH outcomes AS (
    SELECT run_id, setup_id, dataset, pair_id, graph_id FROM history.graph_metrics WHERE NOT stale
    UNION ALL
    SELECT run_id, setup_id, dataset, pair_id, NULL FROM history.pair_failures
),

worded AS (
    SELECT outcomes.*, cause || ' → ' || effect AS pair
    FROM outcomes
    JOIN history.pairs USING (run_id, dataset, pair_id)
)

SELECT
    sides.experiment,
    sides.run_id,
    sides.setup_id,
    sides.model,
    sides.run_id_a,
    sides.setup_id_a,
    sides.model_a,
    y.dataset,
    y.pair_id,
    y.pair,
    x.graph_id AS graph_id_a,
    y.graph_id
FROM compare_setups($a, $b) AS sides
JOIN worded AS y ON y.run_id = sides.run_id AND y.setup_id = sides.setup_id
JOIN worded AS x
    ON x.run_id = sides.run_id_a AND x.setup_id = sides.setup_id_a
    AND x.dataset = y.dataset AND x.pair_id = y.pair_id AND x.pair = y.pair
