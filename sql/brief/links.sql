-- One row per post and link that it states as a fact, the most probable first. Links to $left_out types are not needed.
SELECT cause, cause_name, effect, tweet_id, text, tweets.posted_at, url, author, language, probability, trigger
FROM (
    SELECT *, effect_event_id AS event_id
    FROM cascade_posts
    WHERE experiment = $experiment AND corpus = $corpus AND classifier_id = $classifier_id
        AND basis = 'stated' AND NOT is_forecast AND NOT list_contains($left_out, effect)
)
JOIN tweets USING (experiment, corpus, tweet_id)
LEFT JOIN events USING (experiment, corpus, tweet_id, event_id)
ORDER BY probability DESC, tweet_id, cause, effect
