-- What is causing what, where and since when?
-- One row per classifier, corpus, cause and effect. Counts are of the sampled tweets.
SELECT
    experiment, classifier, corpus, concat_ws(' ', cause, cause_name) AS cause, effect, tweets, first_seen, top_places,
    examples[1] AS example
FROM cascade_summary
WHERE tweets > 0
ORDER BY tweets DESC, experiment, classifier, corpus, cause, effect
LIMIT 25
