-- One row: how the files' days fit together. A tweet belongs to the day of its earliest copy.
WITH copies AS MATERIALIZED (
    SELECT tweet_id, day_of(posted_at) AS day, labelled, file_index AS part FROM $parts
),

tweets AS MATERIALIZED (
    SELECT tweet_id, min(day) AS day, min(day) <> max(day) AS is_stray, bool_or(labelled) AS labelled
    FROM copies
    GROUP BY tweet_id
),

-- Copies that disagree on the day. Each of their days must see them all.
strays AS (
    FROM copies WHERE tweet_id IN (SELECT tweet_id FROM tweets WHERE is_stray)
),

crossings AS (
    SELECT DISTINCT claimed.day, strays.part
    FROM (SELECT DISTINCT tweet_id, day FROM strays) AS claimed JOIN strays USING (tweet_id)
)

SELECT
    (SELECT count(*) FROM tweets),
    ARRAY(SELECT DISTINCT day FROM tweets ORDER BY 1),
    ARRAY(SELECT (day, part) FROM crossings),
    ARRAY(SELECT DISTINCT part FROM copies WHERE tweet_id IN (SELECT tweet_id FROM tweets WHERE labelled) ORDER BY 1)
