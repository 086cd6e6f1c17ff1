-- One row per tweet of $tweet_ids: its text, all its events and the links that stand between them.
WITH found AS (
    SELECT
        events.tweet_id,
        list((event_id, span_start, span_end, event_type, coalesce(status, 'reported'), thing)) AS events
    FROM events
    JOIN event_types USING (experiment, corpus, event_id)
    WHERE experiment = $experiment AND classifier_id = $classifier_id AND corpus = $corpus
        AND events.tweet_id IN (SELECT unnest($tweet_ids::VARCHAR[]))
    GROUP BY ALL
),

linked AS (
    SELECT tweet_id, list((cause_event_id, effect_event_id)) AS links
    FROM causal_links
    SEMI JOIN found USING (tweet_id)
    WHERE experiment = $experiment AND classifier_id = $classifier_id AND corpus = $corpus
        AND coalesce(labelled_causal, is_causal)
    GROUP BY ALL
)

SELECT tweet_id, text, events, links
FROM tweets
JOIN found USING (tweet_id)
LEFT JOIN linked USING (tweet_id)
WHERE experiment = $experiment AND corpus = $corpus
