-- One row per corpus and experiment that has it, the one that ran last first.
SELECT
    corpus,
    experiment,
    run_id,
    posts,
    undated,
    first_post,
    last_post,
    texts,
    settings
FROM (
    SELECT corpus, experiment, max(run_id) AS run_id, count(*) AS posts, count(*) - count(posted_at) AS undated,
        min(posted_at) AS first_post, max(posted_at) AS last_post
    FROM tweets
    GROUP BY corpus, experiment
)
LEFT JOIN (SELECT corpus, experiment, sum(tweets)::BIGINT AS texts FROM collection_windows GROUP BY ALL)
    USING (corpus, experiment)
LEFT JOIN (SELECT experiment, run_id, settings FROM runs) USING (experiment, run_id)
ORDER BY run_id DESC, corpus
