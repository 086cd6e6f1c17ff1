-- One row per shown pair of the experiment $1, with the links of all its graphs as JSON. A link is
-- [cause, effect, set-up, support, models, origin, verdicts], and a verdict [reference, matcher, verdict, reason].
-- Like links stand together, which compresses well.
WITH verdicts AS (
    SELECT graph_id, cause, effect,
        list([reference, matcher, verdict, reason] ORDER BY reference, matcher DESC) AS verdicts
    FROM link_verdicts
    SEMI JOIN shown_pairs USING (dataset, pair_id)
    WHERE experiment = $1
    GROUP BY ALL
)

SELECT pair, '[' || string_agg(
    json_array(edges.cause, edges.effect, setup, support, models, origin, coalesce(verdicts.verdicts, [])),
    ',' ORDER BY edges.cause, edges.effect, setup
) || ']'
FROM graph_edges AS edges
LEFT JOIN verdicts USING (graph_id, cause, effect)
JOIN shown_setups USING (setup_id)
JOIN shown_pairs USING (dataset, pair_id)
WHERE experiment = $1
GROUP BY pair
ORDER BY pair
