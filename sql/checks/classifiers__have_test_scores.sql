-- Every model that was trained here was scored on tweets that it never saw. A reader may be tuned on too few to test.
SELECT classifier_id
FROM classifiers
ANTI JOIN (SELECT classifier_id FROM classifier_scores WHERE split = 'test') USING (classifier_id)
WHERE NOT was_saved AND model <> 'reader'
