-- Pairs with a graph on one side only
-- One row per such pair, which the metrics and the edges leave out.
SELECT dataset, pair_id, pair, if(graph_id IS NULL, 'A', 'B') AS "graph in"
FROM compared_graphs
WHERE run_id = $1 AND setup_id = $2 AND (graph_id IS NULL) != (graph_id_a IS NULL)
ORDER BY ALL
