-- What happened (posts that report each, with a retweeted text counted once)
-- The reported lifelines, harms and secondary hazards of each scored corpus of the experiment $1: up to 24 a corpus.
SELECT
    corpus,
    event_type AS "type",
    tweets AS posts,
    trend,
    CASE WHEN seen_after_gap THEN 'by ' ELSE '' END || strftime(first_seen, '%Y-%m-%d %H:%M') AS "since (UTC)",
    top_places[1] AS "most in",
    array_to_string(top_things[:2], '; ') AS what
FROM impact_summary
WHERE experiment = $1 AND tweets > 0
    AND (event_group NOT IN ('hazard', 'response') OR event_type IN ('evacuation', 'explosion'))
QUALIFY row_number() OVER (
    PARTITION BY corpus ORDER BY event_group NOT IN ('lifeline', 'secondary') AND tweets < 5, tweets DESC, event_type
) <= 24
ORDER BY corpus, event_group <> 'lifeline', event_group <> 'secondary', tweets DESC, event_type
