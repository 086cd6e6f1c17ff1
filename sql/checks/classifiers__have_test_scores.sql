-- Every trained model was scored on tweets that it never saw.
SELECT classifier_id
FROM classifiers
ANTI JOIN (SELECT classifier_id FROM classifier_scores WHERE split = 'test') USING (classifier_id)
