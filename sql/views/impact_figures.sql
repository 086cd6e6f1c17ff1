-- One row per corpus, type, unit and day: the range of the figures that posts state.
WITH stated AS (
    SELECT
        *,
        date_trunc('day', posted_at)::TIMESTAMP AS day,
        count(*) OVER (PARTITION BY run_id, corpus, event_type, unit, date_trunc('day', posted_at), figure) AS uses
    FROM impact_posts
    WHERE status = 'reported' AND NOT elsewhere AND figure IS NOT NULL AND unit IS NOT NULL
)

SELECT
    experiment,
    run_id,
    corpus,
    event_type,
    event_group,
    unit,
    day,
    min(figure) AS low,
    max(figure) AS high,
    first(figure ORDER BY uses DESC, figure DESC) AS most_stated,
    count(*) AS tweets,
    list(tweet_id ORDER BY figure DESC, posted_at, tweet_id) AS tweet_ids
FROM stated
GROUP BY experiment, run_id, corpus, event_type, event_group, unit, day
