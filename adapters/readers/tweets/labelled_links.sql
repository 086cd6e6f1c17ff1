-- One row per labelled causal link of a kept tweet.
SELECT tweet_id, link.*
FROM (
    SELECT tweet_id, posted_at, unnest(json_transform(
        labels -> 'links', '[{"cause_label_id": "VARCHAR", "effect_label_id": "VARCHAR"}]'
    )) AS link
    FROM corpus
    WHERE labelled
)
ORDER BY $tweet_order, link.cause_label_id, link.effect_label_id
