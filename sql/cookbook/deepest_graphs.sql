-- Which graphs have the longest mechanisms?
-- One row per acyclic graph. `knockon export graphs --graph ID` writes one out.
SELECT experiment, cause, effect, model, method, longest_path, nodes, graph_id
FROM graph_metrics
JOIN pairs USING (experiment, dataset, pair_id)
WHERE NOT has_cycle
ORDER BY longest_path DESC, nodes DESC, experiment, graph_id
LIMIT 25
