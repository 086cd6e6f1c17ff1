-- What caused it (posts that state each link)
-- The ten most stated links, other than to help, for each classifier and scored corpus of the experiment $1.
SELECT
    classifier,
    corpus,
    concat_ws(' ', cause, cause_name) AS cause,
    effect,
    tweets AS posts,
    forecasts,
    strftime(first_seen, '%Y-%m-%d %H:%M') AS "first seen (UTC)",
    top_places[1] AS "most in"
FROM cascade_summary
WHERE experiment = $1 AND tweets > 0 AND effect NOT IN ('aid', 'rescue', 'recovery', 'shelter', 'warning')
QUALIFY row_number() OVER (PARTITION BY classifier_id, corpus ORDER BY tweets DESC, cause, cause_name, effect) <= 10
ORDER BY classifier, corpus, tweets DESC, cause, effect
