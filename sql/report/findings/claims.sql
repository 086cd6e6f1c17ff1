-- One row per post of the corpus $2 of the experiment $1 and finding that it stands behind: a type, a link, or one
-- of each classifier's $3 most reported chains. `standing` is what the post says of it, or the chain's step.
CREATE OR REPLACE TEMP TABLE claims AS
WITH links AS (
    FROM cascade_posts WHERE experiment = $1 AND corpus = $2
),

chains AS (
    SELECT classifier_id, path, place, count(*) OVER (PARTITION BY classifier_id) AS chains
    FROM cascade_chains
    WHERE experiment = $1 AND corpus = $2
    QUALIFY row_number() OVER (PARTITION BY classifier_id ORDER BY tweets DESC, stated_whole DESC, path, place) <= $3
),

-- Version 0.1.0 has only counts and a few of their posts. The others go in as one row, with no text.
tallies AS (
    SELECT *, 'tally ' || row_number() OVER (ORDER BY classifier_id, cause, effect, window_start, place) AS tally
    FROM cascades
    WHERE experiment = $1 AND corpus = $2 AND implied IS NULL
),

tallied AS (
    SELECT *, unnest(example_tweet_ids) AS tweet_id, 'reported' AS standing, 1 AS posts FROM tallies
    UNION ALL
    SELECT *, tally, 'reported', tweets - len(example_tweet_ids) FROM tallies
    UNION ALL
    SELECT *, tally || ' forecast', 'expected', forecasts FROM tallies
),

together AS (
    SELECT 'type' AS sort, event_type AS effect, tweet_id, status AS standing, probability, posted_at, window_start,
        place, place_kind, latitude, longitude, thing, figure, unit
    FROM impact_posts
    WHERE experiment = $1 AND corpus = $2 AND NOT elsewhere
    UNION ALL BY NAME
    SELECT 'link' AS sort, classifier_id, cause, cause_name, effect, tweet_id,
        CASE WHEN is_forecast THEN 'expected' WHEN basis = 'stated' THEN 'reported' ELSE basis END AS standing,
        probability, posted_at, window_start, place, place_kind, latitude, longitude
    FROM links
    UNION ALL BY NAME
    SELECT DISTINCT 'link' AS sort, classifier_id, cause, cause_name, effect, cause_tweet_id AS tweet_id,
        'earlier' AS standing
    FROM links
    WHERE basis = 'across'
    UNION ALL BY NAME
    SELECT 'chain' AS sort, chains.classifier_id, chains.path, chains.place AS chain_place, chains.chains,
        unnest(tweet_ids) AS tweet_id, step::TEXT AS standing
    FROM chains
    JOIN cascade_chain_steps AS steps
        ON (steps.classifier_id, steps.path) = (chains.classifier_id, chains.path)
        AND steps.place IS NOT DISTINCT FROM chains.place
    WHERE experiment = $1 AND corpus = $2
    UNION ALL BY NAME
    SELECT 'link' AS sort, classifier_id, cause, effect, tweet_id, standing, posts, mean_probability AS probability,
        coalesce(if(standing = 'reported', first_seen, first_forecast), window_start) AS posted_at,
        window_start, place, latitude, longitude
    FROM tallied
    WHERE posts > 0
)

SELECT *, dense_rank() OVER (ORDER BY sort, classifier_id, cause, cause_name, effect, path, chain_place) - 1 AS finding
FROM together
