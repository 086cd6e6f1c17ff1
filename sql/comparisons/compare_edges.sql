-- One row per edge of the pairs that have a graph on both sides.
CREATE MACRO store.paired_graphs(a, b) AS TABLE
    SELECT * FROM compare_graphs(a, b) WHERE graph_id_a IS NOT NULL AND graph_id IS NOT NULL;

CREATE MACRO store.edges_of_both(a, b) AS TABLE
    SELECT paired.*, e.cause, e.effect, false AS in_b
    FROM store.paired_graphs(a, b) AS paired
    JOIN history.graph_edges AS e ON e.run_id = paired.run_id_a AND e.graph_id = paired.graph_id_a
    UNION ALL
    SELECT paired.*, e.cause, e.effect, true
    FROM store.paired_graphs(a, b) AS paired
    JOIN history.graph_edges AS e ON e.run_id = paired.run_id AND e.graph_id = paired.graph_id;

CREATE MACRO main.compare_edges(a, b) AS TABLE
    SELECT
        * EXCLUDE (pair, graph_id_a, graph_id, in_b),
        CASE WHEN count(*) = 2 THEN 'kept' WHEN bool_or(in_b) THEN 'gained' ELSE 'lost' END AS change
    FROM store.edges_of_both(a, b)
    GROUP BY ALL
