-- Posts in languages that the reader was not measured on
-- One row per such corpus of the experiment $1. docs/measurements.md has the scores of the other languages.
WITH counts AS (
    SELECT corpus, language, count(*) AS posts, sum(count(*)) OVER (PARTITION BY corpus) AS all_posts
    FROM tweets
    WHERE experiment = $1
    GROUP BY corpus, language
)

SELECT
    corpus,
    sum(posts)::BIGINT AS posts,
    any_value(all_posts)::BIGINT AS "of",
    array_to_string(list(language || ' ' || posts ORDER BY posts DESC, language)[:5], ', ') AS "mostly"
FROM counts
WHERE language NOT IN ('en', 'es', 'it', 'ar')
GROUP BY corpus
ORDER BY corpus
