-- Which intermediate events explain the most pairs?
-- One row per event. A pair's own cause and effect are no steps.
WITH steps AS (
    SELECT experiment, dataset, pair_id, lower(unnest([cause, effect])) AS event
    FROM graph_edges
)

SELECT experiment, event, count(DISTINCT (lower(cause), lower(effect))) AS pairs
FROM steps
JOIN pairs USING (experiment, dataset, pair_id)
WHERE event NOT IN (lower(cause), lower(effect))
GROUP BY ALL
ORDER BY pairs DESC, experiment, event
LIMIT 25
