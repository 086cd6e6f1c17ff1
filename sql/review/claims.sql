-- A random sample of reports and stated links. Each kind, or each kind of each type in $types, has an equal share of the
-- rows while it lasts. They take turns, so that a sheet that is answered only part of the way down is still random.
WITH claims AS (
    SELECT tweet_id, NULL AS cause, event_type, [event_id] AS event_ids
    FROM impact_posts
    WHERE experiment = $experiment AND corpus = $corpus AND status = 'reported' AND NOT elsewhere
    UNION ALL
    SELECT tweet_id, cause, effect, [cause_event_id, effect_event_id]
    FROM cascade_posts
    WHERE experiment = $experiment AND classifier_id = $classifier_id AND corpus = $corpus
        AND basis = 'stated' AND NOT is_forecast
),

-- A corrected post has lost its wrong claims, and would flatter the precision.
unchecked AS (
    SELECT * FROM claims
    WHERE tweet_id NOT IN (
        SELECT tweet_id FROM tweet_labels
        WHERE experiment = $experiment AND corpus = $corpus AND labelled_by = 'correction'
    )
    QUALIFY row_number() OVER (PARTITION BY tweet_id, cause, event_type ORDER BY event_ids) = 1
),

shuffled AS (
    SELECT *, md5(concat_ws('/', $seed::VARCHAR, tweet_id, cause, event_type)) AS lot
    FROM unchecked
    WHERE len($types::VARCHAR[]) = 0 OR list_contains($types::VARCHAR[], event_type)
)

SELECT tweet_id, event_ids, event_type
FROM shuffled
ORDER BY
    row_number() OVER (PARTITION BY cause IS NULL, if(len($types::VARCHAR[]) > 0, event_type, NULL) ORDER BY lot),
    lot
LIMIT $claims
