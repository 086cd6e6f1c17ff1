-- What happened (posts that report each, with a retweeted text counted once)
-- Every reported lifeline and secondary hazard of each scored corpus of the experiment $1, and its ten other harms
-- with the most reports.
SELECT
    corpus,
    event_type AS "type",
    tweets AS posts,
    trend,
    CASE WHEN seen_after_gap THEN 'by ' ELSE '' END || strftime(first_seen, '%Y-%m-%d %H:%M') AS "since (UTC)",
    top_places[1] AS "most in",
    array_to_string([thing FOR thing IN top_things IF length(thing) <= 30][:2], '; ') AS what
FROM impact_summary
WHERE experiment = $1 AND tweets > 0
    AND (event_group NOT IN ('hazard', 'response') OR event_type IN ('evacuation', 'explosion'))
QUALIFY row_number() OVER (
    PARTITION BY corpus, event_group IN ('lifeline', 'secondary', 'hazard') ORDER BY tweets DESC, event_type
) <= 10 OR event_group IN ('lifeline', 'secondary', 'hazard')
ORDER BY corpus, event_group <> 'lifeline', event_group <> 'secondary', tweets DESC, event_type
