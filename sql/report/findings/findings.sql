-- One row per finding in `claims`, in order of their numbers. A type has its group and trend in the corpus $2.
WITH found AS (
    SELECT finding, sort, classifier_id, cause, cause_name, effect, path, chain_place, chains,
        coalesce(sum(coalesce(posts, 1)) FILTER (standing = 'reported'), 0)::BIGINT AS reports
    FROM claims
    GROUP BY ALL
)

SELECT found.*, event_group, trend, trend_hours, trend_low, trend_high, seen_after_gap, authors, elsewhere
FROM found
LEFT JOIN (FROM impact_summary WHERE experiment = $1 AND corpus = $2) ON effect = event_type
ORDER BY finding
