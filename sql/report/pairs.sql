-- One row per pair of the experiment $1 that was asked about, those with the most judged links first, as far as $2
-- edges and $3 pairs go.
CREATE TEMP TABLE shown_pairs AS
WITH sizes AS (
    SELECT dataset, pair_id, sum(edges)::BIGINT AS edges
    FROM (
        SELECT experiment, dataset, pair_id, edges FROM graph_metrics
        UNION ALL
        SELECT experiment, dataset, pair_id, 0 FROM pair_failures
    )
    WHERE experiment = $1
    GROUP BY ALL
),

judged AS (
    SELECT dataset, pair_id,
        count(DISTINCT (lower(cause), lower(effect))) FILTER (is_valid) AS supported,
        count(DISTINCT (lower(cause), lower(effect))) FILTER (NOT is_valid) AS contradicted,
        list(DISTINCT verdict ORDER BY verdict) AS verdicts
    FROM link_verdicts
    WHERE experiment = $1 AND is_valid IS NOT NULL
    GROUP BY ALL
)

SELECT row_number() OVER ranked - 1 AS pair, dataset, pair_id, cause, effect, polarity, edges,
    coalesce(verdicts, []) AS verdicts,
    coalesce(supported, 0) AS supported, coalesce(contradicted, 0) AS contradicted, count(*) OVER () AS pairs
FROM pairs
JOIN sizes USING (dataset, pair_id)
LEFT JOIN judged USING (dataset, pair_id)
WHERE experiment = $1
WINDOW ranked AS (
    ORDER BY judged.supported + judged.contradicted DESC NULLS LAST, edges = 0, dataset, cause, effect, pair_id
)
QUALIFY row_number() OVER ranked = 1 OR (sum(edges) OVER ranked <= $2 AND row_number() OVER ranked <= $3)
