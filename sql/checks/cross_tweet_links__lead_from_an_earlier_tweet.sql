-- Both events are in the tweets that the link names, and the cause's tweet is the earlier.
WITH timed AS (
    SELECT corpus, tweet_id, event_id, posted_at
    FROM events
    JOIN tweets USING (corpus, tweet_id)
)

SELECT links.classifier_id, links.corpus, cause_event_id, effect_event_id
FROM cross_tweet_links AS links
LEFT JOIN timed AS causes
    ON causes.corpus = links.corpus AND causes.tweet_id = cause_tweet_id AND causes.event_id = cause_event_id
LEFT JOIN timed AS effects
    ON effects.corpus = links.corpus AND effects.tweet_id = effect_tweet_id AND effects.event_id = effect_event_id
WHERE (causes.posted_at < effects.posted_at) IS NOT TRUE
