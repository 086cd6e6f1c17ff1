-- One row for each of the $3 most important posts in `claims`, with its text. The rest have none, and share a row
-- where they have the same findings, place, window and day, which keeps every count exact.
WITH weighed AS (
    -- Each finding's most probable posts come first, so that the cut falls on the commonest and least grave.
    SELECT claims.*,
        row_number() OVER (PARTITION BY finding, standing ORDER BY probability DESC, tweet_id)
        / CASE
            WHEN sort <> 'type' THEN 2
            WHEN event_group IN ('lifeline', 'secondary') THEN 20
            WHEN event_group IN ('people', 'damage') THEN 5
            ELSE 1
        END
        / if(standing = 'reported', 3, 1) / if(figure IS NULL, 1, 3) AS turn
    FROM claims
    LEFT JOIN (SELECT event_type, event_group FROM impact_summary WHERE experiment = $1 AND corpus = $2)
        ON effect = event_type
),

by_post AS (
    SELECT tweet_id, min(turn) AS turn, coalesce(max(posts), 1) AS posts, min(posted_at) AS posted_at,
        min(window_start) AS window_start, min(place) AS place,
        list_sort(list((finding, standing))) AS claims,
        list_sort(list((finding, thing, figure, unit)) FILTER (thing IS NOT NULL AND standing = 'reported')) AS things
    FROM weighed
    GROUP BY tweet_id
),

ranked AS (
    SELECT by_post.* EXCLUDE (posted_at), coalesce(own.posted_at, by_post.posted_at) AS posted_at, text, url,
        text IS NOT NULL AND row_number() OVER (ORDER BY text IS NULL, turn, tweet_id) <= $3 AS is_quoted
    FROM by_post
    LEFT JOIN (FROM tweets WHERE experiment = $1 AND corpus = $2) AS own USING (tweet_id)
)

SELECT floor(epoch(posted_at))::BIGINT AS second, place, posts, claims, text, url, things
FROM (
    SELECT turn, tweet_id, posted_at, place, posts, claims, text, url, things FROM ranked WHERE is_quoted
    UNION ALL BY NAME
    SELECT min(tweet_id) AS tweet_id, min(posted_at) AS posted_at, place, sum(posts)::BIGINT AS posts, claims
    FROM ranked
    WHERE NOT is_quoted
    GROUP BY place, claims, window_start, posted_at::DATE
)
ORDER BY turn, posted_at, tweet_id
