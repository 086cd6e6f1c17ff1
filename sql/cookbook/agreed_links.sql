-- Which links do the most models agree on?
-- One row per pair and link. A model counts once, however many methods and crowds it took part in.
WITH statements AS (
    SELECT experiment, dataset, pair_id, lower(cause) AS cause, lower(effect) AS effect, unnest(models) AS stated_by
    FROM graph_edges
)

SELECT
    experiment,
    pairs.cause || ' → ' || pairs.effect AS pair,
    statements.cause,
    statements.effect,
    count(DISTINCT stated_by) AS models
FROM statements
JOIN pairs USING (experiment, dataset, pair_id)
GROUP BY ALL
HAVING count(DISTINCT stated_by) > 1
ORDER BY models DESC, experiment, pair, statements.cause, statements.effect
LIMIT 25
