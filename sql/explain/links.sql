-- One row per edge of the graph $2 in the experiment $1.
SELECT cause, effect, support, origin
FROM graph_edges
WHERE experiment = $1 AND graph_id = $2
ORDER BY chains, cause, effect
