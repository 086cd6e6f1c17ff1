-- A difference is the one classifier's score less the other's.
SELECT corpus, classifier, versus, metric, difference
FROM score_differences
LEFT JOIN score_intervals AS one USING (corpus, classifier, variant, metric)
LEFT JOIN (
    SELECT corpus, classifier AS versus, variant AS versus_variant, metric, estimate FROM score_intervals
) AS other USING (corpus, versus, versus_variant, metric)
WHERE difference IS NOT NULL AND (abs(difference - (one.estimate - other.estimate)) < 1e-9) IS NOT TRUE
