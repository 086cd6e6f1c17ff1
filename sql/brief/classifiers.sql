-- One row per trained model that scored the corpus. Of one classifier's models, the full one with the first seed leads.
SELECT classifier, classifier_id, model, was_saved, training_corpora
FROM classifiers
WHERE experiment = $experiment
    AND classifier_id IN (
        SELECT classifier_id FROM event_types WHERE experiment = $experiment AND corpus = $corpus
        UNION
        SELECT classifier_id FROM cascade_posts WHERE experiment = $experiment AND corpus = $corpus
    )
ORDER BY variant != 'full', seed, classifier_id
