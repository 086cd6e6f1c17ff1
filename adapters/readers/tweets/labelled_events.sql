-- One row per labelled event of a kept tweet.
SELECT tweet_id, event.*
FROM (
    SELECT tweet_id, posted_at, unnest(json_transform(labels -> 'events', '[{
        "label_id": "VARCHAR", "trigger": "VARCHAR",
        "span_start": "BIGINT", "span_end": "BIGINT", "arguments": "VARCHAR",
        "event_type": "VARCHAR", "status": "VARCHAR", "thing_start": "BIGINT", "thing_end": "BIGINT"
    }]')) AS event
    FROM corpus
    WHERE labelled
)
ORDER BY $tweet_order, event.span_start, event.label_id
