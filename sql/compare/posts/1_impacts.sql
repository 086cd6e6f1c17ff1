-- Impacts
-- One row per type whose reports differ between the runs $a and $b, in the corpora that both scored.
WITH counts AS (
    SELECT corpus, event_type,
        coalesce(sum(tweets) FILTER (run_id = $a), 0)::BIGINT AS a,
        coalesce(sum(tweets) FILTER (run_id = $b), 0)::BIGINT AS b,
        max(trend) FILTER (run_id = $a) AS trend_a,
        max(trend) FILTER (run_id = $b) AS trend_b
    FROM history.impact_summary
    WHERE run_id IN ($a, $b) AND corpus IN (
        SELECT corpus FROM history.corpus_coverage WHERE run_id = $a AND coalesce(classifier = $name_a, true)
        INTERSECT
        SELECT corpus FROM history.corpus_coverage WHERE run_id = $b AND coalesce(classifier = $name_b, true)
    )
    GROUP BY ALL
)

SELECT corpus, event_type AS type, a AS "A", b AS "B", printf('%+d', b - a) AS "B − A",
    CASE WHEN trend_a != trend_b THEN trend_a || ' → ' || trend_b END AS trend
FROM counts
WHERE a != b OR trend_a != trend_b
ORDER BY abs(b - a) DESC, corpus, event_type
