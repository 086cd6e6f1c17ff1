-- One row per trained model and corpus that it scored, the one to review first.
SELECT experiment, corpus, classifier, classifier_id
FROM (SELECT DISTINCT experiment, corpus, classifier_id FROM causal_links)
JOIN classifiers USING (experiment, classifier_id)
ORDER BY variant != 'full', seed, classifier_id
