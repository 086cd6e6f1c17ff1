-- One row per trained model that scored the corpus $2 of the experiment $1. Full models with the first seed lead.
SELECT classifier_id, classifier, model, was_saved, training_corpora, seed,
    classifier_id IN (
        SELECT classifier_id FROM corpus_coverage WHERE experiment = $1 AND corpus = $2 AND was_tested
    ) AS was_tested
FROM classifiers
WHERE experiment = $1
    AND classifier_id IN (
        SELECT classifier_id FROM corpus_coverage WHERE experiment = $1 AND corpus = $2
        UNION
        SELECT classifier_id FROM cascades WHERE experiment = $1 AND corpus = $2
    )
ORDER BY variant <> 'full', model <> 'reader', classifier, seed, classifier_id
