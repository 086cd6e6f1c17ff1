-- One row per id that stands for different posts. Sorted, a cut copy's wording comes just before the whole one's.
WITH worded AS (
    SELECT DISTINCT without_suffix(tweet_id) AS tweet_id, wording(text) AS words
    FROM ($copies)
    WHERE without_suffix(tweet_id) IN (
        SELECT without_suffix(tweet_id) FROM ($copies)
        GROUP BY ALL
        HAVING count(*) > 1 AND NOT bool_and(is_issued(tweet_id, posted_at))
    )
)

SELECT DISTINCT tweet_id
FROM (SELECT *, lead(words) OVER (PARTITION BY tweet_id ORDER BY words) AS next FROM worded)
WHERE NOT starts_with(next, words)
