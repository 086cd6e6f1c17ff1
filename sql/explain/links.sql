-- One row per edge of the graph $2 in the experiment $1, with what the references say of it.
WITH verdicts AS (
    SELECT cause, effect, string_agg(DISTINCT verdict || ' in ' || reference, ', ') AS verdicts
    FROM link_verdicts
    WHERE experiment = $1 AND graph_id = $2 AND verdict != 'not_verifiable'
    GROUP BY cause, effect
)

SELECT cause, effect, support, origin, verdicts
FROM graph_edges
LEFT JOIN verdicts USING (cause, effect)
WHERE experiment = $1 AND graph_id = $2
ORDER BY chains, cause, effect
