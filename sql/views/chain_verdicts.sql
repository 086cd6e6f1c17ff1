-- One row per chain, reference and matcher. A link that the graph dropped, or that no model stated, has no verdict.
WITH links AS (
    SELECT tail.experiment, tail.run_id, tail.graph_id, tail.chain, tail.position,
        tail.event AS cause,
        head.event AS effect
    FROM chains AS tail
    JOIN chains AS head
        ON head.run_id = tail.run_id AND head.graph_id = tail.graph_id AND head.chain = tail.chain
        AND head.position = tail.position + 1
),

checked_graphs AS (
    SELECT DISTINCT run_id, graph_id, setup_id, dataset, method, model, mode, pair_id, reference, matcher
    FROM link_verdicts
),

verdicts AS (
    SELECT run_id, graph_id, reference, matcher, cause, effect, verdict, is_valid
    FROM link_verdicts
)

SELECT experiment, run_id, graph_id, setup_id, dataset, method, model, mode, pair_id, chain, reference, matcher,
    count(*) AS links,
    count(*) FILTER (is_valid) AS valid,
    count(*) FILTER (NOT is_valid) AS invalid,
    min(position) FILTER (is_valid IS NULL) AS first_unverified,
    min(position) FILTER (NOT is_valid) AS first_break,
    arg_min(cause, position) FILTER (NOT is_valid) AS break_cause,
    arg_min(effect, position) FILTER (NOT is_valid) AS break_effect,
    arg_min(verdict, position) FILTER (NOT is_valid) AS break_verdict
FROM links
JOIN checked_graphs USING (run_id, graph_id)
LEFT JOIN verdicts USING (run_id, graph_id, reference, matcher, cause, effect)
GROUP BY ALL
