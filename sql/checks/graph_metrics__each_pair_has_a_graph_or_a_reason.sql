-- Pairs of a set-up's data set that do not have exactly one outcome. A stale graph is an earlier run's outcome.
WITH outcomes AS (
    SELECT setup_id, dataset, pair_id FROM graph_metrics WHERE NOT stale
    UNION ALL
    SELECT setup_id, dataset, pair_id FROM pair_failures
),

expected AS (
    SELECT setup_id, dataset, pair_id
    FROM (SELECT DISTINCT setup_id, dataset FROM outcomes)
    JOIN pairs USING (dataset)
)

(FROM expected EXCEPT ALL FROM outcomes)
UNION ALL
(FROM outcomes EXCEPT ALL FROM expected)
