-- Do space and time help the classifier?
-- One row per tested corpus and ablation, against its full model on the same resamples.
SELECT
    experiment, corpus, classifier, variant, f1_difference, f1_difference_low, f1_difference_high,
    CASE
        WHEN f1_difference_high < 0 THEN 'worse without'
        WHEN f1_difference_low > 0 THEN 'better without'
        ELSE 'no clear difference'
    END AS finding
FROM ablation_study
WHERE variant <> 'full' AND versus IS NOT NULL
ORDER BY experiment, corpus, classifier
