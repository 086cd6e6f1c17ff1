-- One row per sampled tweet. Which copy of a tweet counts depends on the copies' content alone:
-- labels come first, then the fullest text, and a GPS position before a box.
-- So merging within each file and then across them gives what one merge of all the copies would.
WITH picked AS MATERIALIZED ($copies),

repeated AS (
    SELECT
        tweet_id,
        max((labels IS NOT NULL, NOT ends_with(text, '…'), strlen(text), text, labels)) AS wording,
        min(posted_at) AS posted_at,
        max((position_source, latitude, longitude)) FILTER (position_source IS NOT NULL) AS position,
        max(place) AS place,
        bool_or(is_retweet) AS is_retweet
    FROM picked
    WHERE copies > 1
    GROUP BY tweet_id
),

-- Grouping texts is slow and takes memory, so tweets that came once go round it.
merged AS (
    SELECT tweet_id, text, posted_at, latitude, longitude, position_source, place, is_retweet, labels
    FROM picked
    WHERE copies = 1
    UNION ALL
    SELECT tweet_id, wording[4], posted_at, position[2], position[3], position[1], place, is_retweet, wording[5]
    FROM repeated
)

SELECT *, labels IS NOT NULL AS labelled FROM merged ORDER BY $tweet_order
