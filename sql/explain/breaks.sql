-- One row per chain of the graph $2 in the experiment $1 that a reference breaks.
SELECT DISTINCT chain, reference, first_break, break_cause, break_effect
FROM chain_verdicts
WHERE experiment = $1 AND graph_id = $2 AND first_break IS NOT NULL
ORDER BY ALL
