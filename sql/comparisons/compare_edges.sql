-- One row per edge of the pairs that have a graph on both sides.
WITH paired AS MATERIALIZED (
    SELECT * FROM compare_graphs($a, $b) WHERE graph_id_a IS NOT NULL AND graph_id IS NOT NULL
),

edges AS (
    SELECT paired.*, e.cause, e.effect, false AS in_b
    FROM paired
    JOIN history.graph_edges AS e ON e.run_id = paired.run_id_a AND e.graph_id = paired.graph_id_a
    UNION ALL
    SELECT paired.*, e.cause, e.effect, true
    FROM paired
    JOIN history.graph_edges AS e ON e.run_id = paired.run_id AND e.graph_id = paired.graph_id
)

SELECT
    * EXCLUDE (pair, graph_id_a, graph_id, in_b),
    CASE WHEN count(*) = 2 THEN 'kept' WHEN bool_or(in_b) THEN 'gained' ELSE 'lost' END AS change
FROM edges
GROUP BY ALL
