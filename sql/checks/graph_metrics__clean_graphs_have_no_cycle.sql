-- Clean graphs with a cycle, or with no intermediate event.
SELECT graph_id, nodes, has_cycle
FROM graph_metrics
WHERE mode = 'clean' AND (has_cycle OR nodes < 3)
