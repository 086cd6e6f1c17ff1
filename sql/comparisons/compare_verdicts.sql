-- One row per verdict that flipped. A link's own verdict moves only with the reference or the matcher;
-- a new model shows in the verdict on the whole graph.
WITH verdicts AS (
    SELECT run_id, graph_id, reference, matcher, 'link' AS level, cause, effect, verdict
    FROM history.link_verdicts
    UNION ALL
    SELECT
        run_id,
        graph_id,
        reference,
        matcher,
        'graph',
        NULL,
        NULL,
        CASE
            WHEN bool_or(NOT is_valid) THEN 'invalid'
            WHEN bool_or(is_valid) THEN 'valid'
            ELSE 'not_verifiable'
        END
    FROM history.link_verdicts
    GROUP BY run_id, graph_id, reference, matcher
)

SELECT
    graphs.* EXCLUDE (pair, graph_id_a, graph_id),
    y.reference,
    y.matcher,
    y.level,
    y.cause,
    y.effect,
    x.verdict AS verdict_a,
    y.verdict AS verdict_b
FROM compare_graphs($a, $b) AS graphs
JOIN verdicts AS y ON y.run_id = graphs.run_id AND y.graph_id = graphs.graph_id
JOIN verdicts AS x
    ON x.run_id = graphs.run_id_a AND x.graph_id = graphs.graph_id_a
    AND x.reference = y.reference AND x.matcher = y.matcher
    AND x.cause IS NOT DISTINCT FROM y.cause AND x.effect IS NOT DISTINCT FROM y.effect
WHERE x.verdict != y.verdict
