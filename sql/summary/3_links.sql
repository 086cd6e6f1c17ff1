-- Causal links in tweets
-- One row per classifier and scored corpus of the experiment $1.
SELECT
    classifiers.classifier,
    corpus,
    count(*) AS "pairs scored",
    count(*) FILTER (is_causal) AS links,
    count(DISTINCT tweet_id) FILTER (is_causal) AS "in tweets"
FROM causal_links
JOIN classifiers USING (experiment, classifier_id)
WHERE experiment = $1
GROUP BY ALL
ORDER BY ALL
