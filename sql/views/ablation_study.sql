-- One row per ablated classifier and tested corpus, and one for the full classifier: the CaST paper's Table II.
SELECT *
FROM score_summary AS scores
WHERE variant <> 'full' OR EXISTS (
    SELECT 1
    FROM score_differences AS ablated
    WHERE ablated.is_reference
        AND ablated.variant <> 'full'
        AND ablated.run_id = scores.run_id
        AND ablated.corpus = scores.corpus
        AND ablated.versus = scores.classifier
)
ORDER BY
    experiment,
    run_id,
    corpus,
    model,
    list_position(['no_space_time', 'no_time', 'no_space', 'full'], variant),
    classifier
