-- On which held-out tweets is a classifier most sure, and wrong?
-- One row per misjudged pair of events, in a corpus that is labelled and under `score`.
SELECT experiment, classifier, corpus, cause, effect, probability, labelled_causal, text
FROM causal_links
JOIN tweet_splits USING (experiment, classifier, corpus, tweet_id)
JOIN tweets USING (experiment, corpus, tweet_id)
WHERE split = 'test' AND is_causal <> labelled_causal
ORDER BY abs(probability - labelled_causal::INTEGER) DESC, experiment, classifier, corpus, cause_event_id
LIMIT 25
