-- One row per sampled tweet. Which copy of a tweet counts depends on the copies' content alone:
-- labels come first, then the fullest text, and a GPS position before a box.
-- So merging within each file and then across them gives what one merge of all the copies would.
WITH given AS MATERIALIZED ($copies),

repeated AS (
    SELECT
        tweet_id,
        max((labels IS NOT NULL, NOT ends_with(text, '…'), strlen(text), text, labels)) AS fullest,
        min(posted_at) AS posted_at,
        max((position_source, latitude, longitude)) FILTER (position_source IS NOT NULL) AS position,
        max(place) AS place,
        -- Bluesky and Mastodon give a repost the id of the original, which is no repost.
        CASE WHEN contains(tweet_id, ':') THEN bool_and(is_retweet) ELSE bool_or(is_retweet) END AS is_retweet
    FROM given
    WHERE copies > 1
    GROUP BY tweet_id
),

-- Grouping texts is slow and takes memory, so tweets that came once go round it.
merged AS (
    SELECT tweet_id, text, posted_at, latitude, longitude, position_source, place, is_retweet, labels
    FROM given
    WHERE copies = 1
    UNION ALL
    SELECT tweet_id, fullest[4], posted_at, position[2], position[3], position[1], place, is_retweet, fullest[5]
    FROM repeated
)

SELECT *, labels IS NOT NULL AS labelled FROM merged ORDER BY $tweet_order
