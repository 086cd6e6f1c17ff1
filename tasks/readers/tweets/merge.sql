-- One row per sampled tweet. Which copy of a tweet counts depends on the copies' content alone:
-- labels come first, then the fullest text, and a GPS position before a box.
WITH copies AS (
    SELECT * FROM usable SEMI JOIN sampled USING ($key)
),

merged AS (
    SELECT
        tweet_id,
        max((labels IS NOT NULL, NOT ends_with(text, '…'), strlen(text), text, labels)) AS wording,
        min(posted_at) AS posted_at,
        max((position_source, latitude, longitude)) FILTER (position_source IS NOT NULL) AS position,
        max(place) AS place,
        bool_or(is_retweet) AS is_retweet
    FROM copies
    GROUP BY tweet_id
)

SELECT
    tweet_id,
    -- Labels count characters in the text as it stands.
    CASE WHEN wording[1] THEN wording[4] ELSE unescaped(ltrim(wording[4], ' ')) END AS text,
    posted_at,
    position[2] AS latitude,
    position[3] AS longitude,
    position[1] AS position_source,
    place,
    is_retweet,
    wording[1] AS labelled,
    wording[5] AS labels
FROM merged
