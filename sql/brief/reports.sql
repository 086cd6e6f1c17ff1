-- One row per post and type that counts, the most probable first.
-- Of the types in $counted_only, whose counts alone are shown, the most probable posts are enough.
SELECT event_type, status, tweet_id, text, tweets.posted_at, url, author, language, probability, trigger, thing, figure,
    unit, found.place, place_kind, site
FROM (
    FROM impact_posts
    WHERE experiment = $experiment AND corpus = $corpus AND NOT elsewhere
    QUALIFY NOT list_contains($counted_only, event_type)
        OR row_number() OVER (PARTITION BY event_type, status ORDER BY probability DESC, tweet_id) <= 100
) AS found
JOIN tweets USING (experiment, corpus, tweet_id)
LEFT JOIN events USING (experiment, corpus, tweet_id, event_id)
ORDER BY probability DESC, tweet_id, event_type
