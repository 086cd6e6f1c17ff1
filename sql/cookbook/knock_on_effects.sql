-- Where did one effect go on to cause another?
-- One row per place and chain of two links, the second still reported after the first began. No tweet need state both.
WITH links AS (
    SELECT
        experiment, classifier, corpus, place, cause, effect,
        sum(tweets)::BIGINT AS tweets,
        min(window_start) AS first_window,
        max(window_start) AS last_window
    FROM cascades
    WHERE tweets > 0 AND place IS NOT NULL
    GROUP BY ALL
)

SELECT
    experiment, classifier, corpus, place, earlier.cause,
    earlier.effect AS step,
    later.effect,
    least(earlier.tweets, later.tweets) AS weaker_link_tweets
FROM links AS earlier
JOIN links AS later USING (experiment, classifier, corpus, place)
WHERE later.cause = earlier.effect AND later.effect <> earlier.cause AND later.last_window >= earlier.first_window
ORDER BY weaker_link_tweets DESC, experiment, classifier, corpus, place, earlier.cause, step, later.effect
LIMIT 25
