-- One row per scored corpus of the experiment $1, the one with the latest posts first.
WITH scored AS (
    SELECT corpus, 1 AS sample_every, false AS is_tallied FROM corpus_coverage WHERE experiment = $1
    UNION
    SELECT corpus, 1, false FROM impact_summary WHERE experiment = $1
    UNION
    -- Version 0.1.0 counted no implied links, and kept no row for each post.
    SELECT corpus, sample_every, implied IS NULL FROM cascades WHERE experiment = $1
),

sizes AS (
    SELECT corpus, count(*) AS posts, min(posted_at) AS first_post, max(posted_at) AS last_post,
        quantile_disc(posted_at, 0.05) AS most_from, quantile_disc(posted_at, 0.95) AS most_to
    FROM tweets
    WHERE experiment = $1
    GROUP BY corpus
),

storms AS (
    SELECT corpus, storm
    FROM impact_posts
    WHERE experiment = $1 AND NOT elsewhere
    GROUP BY corpus, storm
    QUALIFY storm IS NOT NULL AND count(*) >= 0.2 * sum(count(*)) OVER (PARTITION BY corpus)
        AND row_number() OVER (PARTITION BY corpus ORDER BY storm IS NULL, count(*) DESC, storm) = 1
)

SELECT corpus, storm, coalesce(posts, 0) AS posts, first_post, last_post, most_from, most_to,
    max(sample_every) AS sample_every, bool_or(is_tallied) AS is_tallied
FROM scored
LEFT JOIN sizes USING (corpus)
LEFT JOIN storms USING (corpus)
GROUP BY ALL
ORDER BY most_to DESC, corpus
