-- Top cascades (tweets that report each, with a retweeted text counted once)
-- The five most reported causes and effects for each classifier and scored corpus of the experiment $1.
SELECT
    classifier,
    corpus,
    row_number() OVER ranking || ' of ' || count(*) OVER (PARTITION BY classifier_id, corpus) AS rank,
    cause,
    effect,
    tweets,
    forecasts,
    strftime(first_seen, '%Y-%m-%d %H:%M') AS "first seen (UTC)",
    top_places[1] AS "most in"
FROM cascade_summary
WHERE experiment = $1 AND tweets > 0
WINDOW ranking AS (PARTITION BY classifier_id, corpus ORDER BY tweets DESC, cause, effect)
QUALIFY row_number() OVER ranking <= 5
ORDER BY classifier, corpus, tweets DESC, cause, effect
