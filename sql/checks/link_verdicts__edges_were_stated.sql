-- Verdicts on edges that no model stated.
SELECT graph_id, cause, effect
FROM link_verdicts
ANTI JOIN (FROM graph_edges WHERE origin = 'model') USING (graph_id, cause, effect)
