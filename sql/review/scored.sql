-- One row per trained model and corpus in which it has events, the one to review first.
SELECT experiment, corpus, classifiers.classifier, classifier_id
FROM (SELECT DISTINCT experiment, corpus, classifier_id FROM event_types)
JOIN classifiers USING (experiment, classifier_id)
ORDER BY variant != 'full', seed, classifier_id
