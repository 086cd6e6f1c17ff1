-- One row per corpus, type and thing: which roads, plants and hospitals are reported.
WITH named AS (
    SELECT *, regexp_replace(lower(thing), '^(the|an?|our|my|your|their|all|some|many|several) ', '') AS thing_key
    FROM impact_posts
    WHERE status = 'reported' AND NOT elsewhere AND thing IS NOT NULL AND figure IS NULL
),

spellings AS (
    SELECT *, count(*) OVER (PARTITION BY run_id, corpus, event_type, thing) AS uses FROM named
)

SELECT
    experiment,
    run_id,
    corpus,
    event_type,
    event_group,
    first(thing ORDER BY uses DESC, thing) AS thing,
    count(*) AS tweets,
    min(posted_at) AS first_seen,
    max(posted_at) AS last_seen,
    list(tweet_id ORDER BY posted_at, tweet_id) AS tweet_ids
FROM spellings
GROUP BY experiment, run_id, corpus, event_type, event_group, thing_key
